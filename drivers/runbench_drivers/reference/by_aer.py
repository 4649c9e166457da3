"""Exact references from Aer's state vector."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from runbench_drivers.engines.statevector import StateVector
from runbench_drivers.problem import Problem
from runbench_drivers.reference.cone_by_cone import ConeByCone
from runbench_drivers.stretches import Stretches

_STRETCHES = 20


class AerCones(ConeByCone):
    """In place, so that one copy of the state is all the memory it takes."""

    name = "exact"
    copies = 1
    seconds_per_work = 1e-9

    @classmethod
    def load(cls, threads: int) -> None:
        StateVector.load(threads)

    def values_of(self, cone: Problem, report: Callable[[float], None]) -> Iterator[float]:
        engine = StateVector(cone, self.settings)
        engine.stretches = Stretches(_STRETCHES)
        engine.stretches.on_progress = report
        engine.build()
        for _ in range(cone.steps):
            engine.advance()
            yield engine.value()
