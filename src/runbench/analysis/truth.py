"""The reference that errors are measured from."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from runbench.analysis.cells import Cell
from runbench.analysis.curves import Curve, same_curve
from runbench.analysis.estimate import Estimate, estimate
from runbench.analysis.families import Family
from runbench.records.requests import given_reference, latest_request
from runbench.work.quantities import DEFAULT_QUANTITY as EXPECTATION


@dataclass(frozen=True)
class Truth:
    """Only an estimated one has an uncertainty, which is infinite where the evidence supports none."""

    kind: Literal["given", "exact", "estimated"]
    values: Curve = field(default_factory=dict)
    estimate: Estimate | None = None
    exact_run: Cell | None = None
    exact_method: str = "state vector"

    @property
    def uncertainty(self) -> float:
        return self.estimate.uncertainty if self.estimate else 0.0

    def __str__(self) -> str:
        if self.kind == "given":
            last = self.values[max(self.values)]
            return f"the given value, {last!r}" if len(self.values) == 1 else f"the given values, which end on {last!r}"
        if self.exact_run:
            return f"the exact values of {self.exact_run.series.plain_name} with no truncation"
        if self.estimate is None:
            return f"the exact {self.exact_method}"
        if math.isfinite(self.uncertainty):
            return f"an estimate that is uncertain by {self.uncertainty:.1e}: {self.estimate}"
        return "an estimate of unknown uncertainty"


def truth_of(cells: Sequence[Cell], families: Sequence[Family]) -> Truth:
    """From all runs of one problem. A given value holds only while the latest request gives it."""
    records = [record for cell in cells for record in cell.records]
    latest = latest_request(records)
    if latest and (given := given_reference(latest)):
        return Truth("given", given.values)
    for record in records:
        if record.reference and record.reference.kind == "exact":
            is_pure = not record.noise and record.quantity == EXPECTATION
            return Truth("exact", record.reference.values, exact_method="state vector" if is_pure else "operator")
    exact = list(filter(truncates_nothing, cells))
    if exact and all(same_curve(exact[0].curve, other.curve) for other in exact):
        fullest = max(exact, key=lambda cell: len(cell.curve))
        return Truth("exact", fullest.curve, exact_run=fullest)
    estimated = estimate(families)
    return Truth("estimated", estimated.values, estimated)


def truncates_nothing(cell: Cell) -> bool:
    """Such a run is as exact as the one that passed the correctness check."""
    record = cell.record
    is_uncut = (record.atol == 0 or record.truncated_by is None) and record.cutoff is None and not record.pare
    return is_uncut and cell.complete and bool(cell.curve) and cell.series.may_win and record.gate == "passed"
