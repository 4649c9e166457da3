"""Exact references from our own state vector, where Aer is absent or fails its check. It runs in a worker."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from runbench.exact.state_vector import WORKING_COPIES, fused_values
from runbench_drivers.problem import Problem
from runbench_drivers.reference.cone_by_cone import ConeByCone


class NumPyCones(ConeByCone):
    """About half as quick as Aer, in four times the memory."""

    name = "exact"
    copies = WORKING_COPIES
    seconds_per_work = 2e-9

    def values_of(self, cone: Problem, report: Callable[[float], None]) -> Iterator[float]:
        return fused_values(cone)
