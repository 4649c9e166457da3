"""Steps along an engine's setting, in values that people can quote."""

from __future__ import annotations

import math

from runbench.engines.engine import Engine
from runbench.work.truncation import Setting


def moved(engine: Engine, setting: Setting, factor: float) -> Setting | None:
    """Tighter by a factor above 1, or looser by one below; by one at least, if it is a count. None at either end."""
    assert setting.value
    value = float(f"{setting.value / factor if setting.smaller_is_tighter else setting.value * factor:.2g}")
    if engine.has_whole_setting:
        is_larger = (factor > 1) != setting.smaller_is_tighter
        value = int(max(round(value), setting.value + 1) if is_larger else min(round(value), setting.value - 1))
    if value <= 0 or not math.isfinite(value):
        return None
    result = engine.setting(value)
    return result if (result.tightness - setting.tightness) * (factor - 1) > 0 else None


def between(engine: Engine, looser: Setting, tighter: Setting, share: float = 0.5) -> Setting | None:
    """That share of the way from the one to the other, on a logarithmic scale. None if there is no room."""
    middle = moved(engine, looser, math.exp(share * (tighter.tightness - looser.tightness)))
    if middle and middle.tightness < tighter.tightness:
        return middle
    return None if share == 0.5 else between(engine, looser, tighter)
