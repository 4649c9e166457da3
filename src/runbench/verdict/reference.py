"""What errors are measured from, and how sure it is.

A competitor's word is never the reference. Besides the values that the user gives and those that runbench computes
exactly, only the runs of *witnesses* count. A witness is a driver that ships with runbench and declares itself one.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from runbench.analysis.cells import Cell, Curve
from runbench.records.questions import exact_reference_in
from runbench.verdict.evidence import Estimate, estimate
from runbench.verdict.evidence import same_curve as same_curve
from runbench.verdict.evidence import same_value as same_value
from runbench.verdict.evidence import worst_difference as worst_difference


@dataclass(frozen=True)
class Reference:
    """The values by step. Only an estimate has an uncertainty, which is infinite where the evidence supports none."""

    kind: Literal["given", "exact", "estimated"]
    values: Curve = field(default_factory=dict)
    estimate: Estimate | None = None
    exact_run: Cell | None = None

    @property
    def uncertainty(self) -> float:
        return self.estimate.uncertainty if self.estimate else 0.0

    @property
    def is_known(self) -> bool:
        return bool(self.values) and math.isfinite(self.uncertainty)


def found_reference(every_run: Sequence[Cell]) -> Reference:
    """Return the best reference that one problem's runs hold, leaving aside any that a user gave."""
    if stored := exact_reference_in(record for run in every_run for record in run.records):
        return Reference("exact", stored.values)
    witnessed = [run for run in every_run if is_evidence(run)]
    exact = [run for run in witnessed if not run.setting.value]
    if exact and all(same_curve(exact[0].curve, other.curve) for other in exact):
        fullest = max(exact, key=lambda run: len(run.curve))
        return Reference("exact", fullest.curve, exact_run=fullest)
    estimated = estimate(witnessed)
    return Reference("estimated", estimated.values, estimated)


def is_evidence(run: Cell) -> bool:
    """Return whether a witness finished this run with no cutoff, whose bias no tighter setting would show."""
    record = run.record
    is_witness = record.witness and record.gate == "passed"
    return is_witness and run.complete and bool(run.curve) and record.cutoff is None and not record.pare
