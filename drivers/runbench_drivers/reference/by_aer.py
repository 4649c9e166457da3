"""Exact references from Aer's state vector."""

from __future__ import annotations

from collections.abc import Iterator

from runbench_drivers.driver import Settings
from runbench_drivers.engines.statevector import StateVector
from runbench_drivers.problem import Problem
from runbench_drivers.reference.cone_by_cone import ConeByCone
from runbench_drivers.reference.offers import Report
from runbench_drivers.stretches import Stretches

_STRETCHES = 20


def _values(cone: Problem, settings: Settings, report: Report) -> Iterator[float]:
    engine = StateVector(cone, settings._replace(atol=0.0))
    engine.stretches = Stretches(_STRETCHES)
    engine.stretches.on_progress = report
    engine.build()
    for _ in range(cone.steps):
        engine.advance()
        yield engine.value()


# It works in place, so that one copy of the state is all the memory it takes.
BY_AER = ConeByCone(
    method="state vector",
    values_of=_values,
    bits_per_qubit=1,
    copies=1,
    seconds_per_work=1e-9,
    load=StateVector.load,
)
