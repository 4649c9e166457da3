"""How much quicker a setting between a miss and a pass could be."""

from __future__ import annotations

import math

from runbench.analysis.accuracy import Assessment
from runbench.analysis.cells import Cell
from runbench.analysis.spread import median_of
from runbench.work.truncation import BOND_DIMENSION

FINE = 1.2  # a search ends when a finer one could not move the time by more
_TIME_PER_TERMS = 1.2  # as an exponent; on the high side, so that no bracket seems finer than it is
_TIME_PER_BOND = 2.5
_LATE = 2 / 3  # of the steps: from here on, terms grow with the setting as they do at the end


def slack(assessment: Assessment, reached: Cell) -> float:
    """The factor by which its time may exceed that of the cheapest setting that reaches the target.

    It goes by terms or by the settings, since single times are too noisy. With no looser miss it is infinite.
    """
    if reached.setting.name is None:
        return 1.0
    miss = assessment.tightest_miss(assessment.family_of[reached])
    value = reached.setting.value
    if miss is None:
        return 1.0 if _is_loosest(reached) else math.inf
    if reached.setting.name == BOND_DIMENSION and value == (miss.setting.value or 0) + 1:
        return 1.0
    by_terms = _ratio_of_terms(assessment, miss, reached)
    if by_terms:
        return float(max(1.0, by_terms) ** _TIME_PER_TERMS)
    exponent = _TIME_PER_BOND if reached.setting.name == BOND_DIMENSION else 1.0
    return math.exp(exponent * (reached.setting.tightness - miss.setting.tightness))


def _is_loosest(cell: Cell) -> bool:
    """A bond of one, or a threshold that no term can pass."""
    record = cell.record
    return record.bond_dimension == 1 or bool(record.scales and (record.atol or 0) >= record.scales.observable_norm)


def _ratio_of_terms(assessment: Assessment, miss: Cell, reached: Cell) -> float | None:
    """At the last step of the miss. Peaks are seen more or less often, so only one engine's own compare."""
    if miss.last_step < _LATE * reached.last_step:
        return None
    for cell in assessment.family_of[reached].cells:
        if cell.setting == reached.setting and cell.record.engine == miss.record.engine:
            fewer, more = _most_terms(miss, miss.last_step), _most_terms(cell, miss.last_step)
            if fewer and more:
                return more / fewer
    return None


def _most_terms(cell: Cell, step: int) -> float | None:
    if step not in cell.step_numbers:
        return None
    return median_of(cell.at(step, "peak_terms") or cell.at(step, "terms"))
