"""Exact references in NumPy, which run in a worker."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from runbench.exact import pauli_vector
from runbench.exact.state_vector import WORKING_COPIES, fused_values
from runbench_drivers.problem import Problem
from runbench_drivers.reference.cone_by_cone import ConeByCone


class NumPyCones(ConeByCone):
    """For where Aer is absent or fails its check. It is about half as quick, in four times the memory."""

    name = "exact"
    copies = WORKING_COPIES
    seconds_per_work = 2e-9

    def values_of(self, cone: Problem, report: Callable[[float], None]) -> Iterator[float]:
        return fused_values(cone)


class OperatorCones(ConeByCone):
    """For noise and overlaps, which need the whole operator."""

    name = "exact"
    variant = "operator"
    copies = pauli_vector.WORKING_COPIES
    seconds_per_work = 2e-10

    def values_of(self, cone: Problem, report: Callable[[float], None]) -> Iterator[float]:
        return pauli_vector.values(cone, report)
