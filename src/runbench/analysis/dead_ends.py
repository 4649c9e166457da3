"""Whether a rule's misses show that no tighter setting will reach the target."""

from __future__ import annotations

import math

from runbench.analysis.accuracy import Assessment
from runbench.analysis.cells import Cell
from runbench.analysis.curves import Curve, worst_difference
from runbench.analysis.families import Family
from runbench.work.truncation import BOND_DIMENSION, THRESHOLD

_ROUNDING = 1e-15  # of the observable's norm
_PLATEAU = 0.1  # of the excess error
_SPAN = 100  # of the settings on a plateau
_SPAN_OF_BONDS = 4


def is_dead_end(assessment: Assessment, family: Family) -> bool:
    miss = assessment.tightest_miss(family)
    if miss is None or any(map(assessment.reaches, family.cells)):
        return False
    return _has_nothing_left_to_keep(miss) or _has_plateaued(assessment, family, miss)


def _has_nothing_left_to_keep(miss: Cell) -> bool:
    scales = miss.record.scales
    is_down_to_rounding = miss.record.atol and scales and miss.record.atol < _ROUNDING * scales.observable_norm
    return bool(is_down_to_rounding or not miss.setting.value)


def _has_plateaued(assessment: Assessment, family: Family, miss: Cell) -> bool:
    """Misses that agree over a wide span, as under a cutoff or around a loop."""
    excess = assessment.least_error(miss) - assessment.allowed_error
    span = _span_of_plateau(miss, excess)
    if span is None:
        return False
    misses = sorted(filter(assessment.misses, family.cells), key=lambda cell: -cell.setting.tightness)
    steps_to_miss = _up_to_first_miss(assessment, miss).keys()
    for cell in misses:
        first_miss = _up_to_first_miss(assessment, cell)
        if first_miss.keys() != steps_to_miss or worst_difference(first_miss, miss.curve) > _PLATEAU * excess:
            return False
        if miss.setting.tightness - cell.setting.tightness >= math.log(span) - 1e-9:
            return True
    return False


def _span_of_plateau(miss: Cell, excess: float) -> float | None:
    """None where no plateau would be final."""
    if miss.setting.name == THRESHOLD:
        scales = miss.record.scales
        is_fine_enough = (miss.setting.value or 0) <= excess / 100
        if scales is None or scales.unseen_effect > _PLATEAU * excess or not is_fine_enough:
            return None
        return max(_SPAN, 1 / scales.gentlest_turn)
    if miss.record.engine == "mps":  # whose plateaus all end, since a large enough bond is exact
        return None
    return _SPAN_OF_BONDS if miss.setting.name == BOND_DIMENSION else _SPAN


def _up_to_first_miss(assessment: Assessment, cell: Cell) -> Curve:
    curve = {}
    for step, value in sorted(assessment.family_of[cell].curve_of(cell).items()):
        curve[step] = value
        if worst_difference({step: value}, assessment.truth.values) > assessment.allowed_error:
            break
    return curve
