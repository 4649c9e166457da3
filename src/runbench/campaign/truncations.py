"""Which values of its own setting each engine of a sweep gets."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

from runbench.campaign.options import Sweep
from runbench.engines.engine import Engine
from runbench.errors import BadOption, RunbenchWarning, unknown
from runbench.work.truncation import BOND_DIMENSION, PROPAGATION, THRESHOLD, Setting


def listed_settings(sweep: Sweep, engine: Engine) -> list[Setting]:
    """Those that the user named for it, loose before tight."""
    values = _values_by_name(sweep).get(engine.truncation or "", ())
    if engine.has_whole_setting and any(value != int(value) for value in values):
        raise BadOption("truncation", f"{engine.truncation} of {engine.name} is a whole number")
    settings = [engine.setting(int(value) if engine.has_whole_setting else value) for value in values]
    return sorted(settings, key=lambda setting: setting.tightness)


def _values_by_name(sweep: Sweep) -> dict[str, Sequence[float]]:
    values: dict[str, Sequence[float]] = {THRESHOLD: sweep.atol or (), BOND_DIMENSION: sweep.bond_dimension or ()}
    return values | sweep.truncation


def point_out_unused_settings(sweep: Sweep, engines: Sequence[Engine]) -> None:
    """A setting that no engine has is never dropped in silence.

    Where engines are named it only warns, since they may stand in for those that a campaign file was written for.
    """
    known = {engine.truncation for engine in engines if engine.truncation}
    for name in sweep.truncation:
        if name not in known:
            raise BadOption("truncation", f"for these engines, {unknown('setting', name, sorted(known))}")
    if sweep.bond_dimension and BOND_DIMENSION not in known:
        if not sweep.engines:
            raise BadOption(
                "bond_dimension", "the default engines have none; add --engines all, or name a tensor network"
            )
        _warn("--bond-dimension")
    if any(sweep.atol or ()) and THRESHOLD not in known:
        _warn("--atol")
    if any(sweep.cutoff or ()) and all(engine.method != PROPAGATION for engine in engines):
        _warn("--cutoff")


def _warn(flag: str) -> None:
    warnings.warn(f"{flag} has no effect, since none of these engines has that setting", RunbenchWarning, stacklevel=2)
