"""Computes the exact values that `accuracy` measures errors from, in a supervised process."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable

from pydantic import FiniteFloat, TypeAdapter

from runbench import units
from runbench.cache import recall, remember
from runbench.engines.abilities import Needs
from runbench.engines.catalog import Catalog
from runbench.records.schema import Progress, Reference
from runbench.supervision.launcher import worker_command
from runbench.supervision.outcome import Limits, Listener
from runbench.supervision.supervisor import run_to_end
from runbench.verification.correctness import Checker
from runbench_drivers import Problem, Settings
from runbench_drivers.protocol import RunJob
from runbench_drivers.reference.light_cones import needs_whole_operator

_BY_AER = "runbench_drivers.reference.by_aer"
_BY_NUMPY = "runbench.exact.numpy_driver"
_PROGRESS_INTERVAL_S = 2.0


class _Announcer(Listener):
    """Says now and then how far the reference has got."""

    def __init__(self, announce: Callable[[str], None]) -> None:
        self.announce = announce
        self._last = time.monotonic()

    def progressed(self, progress: Progress) -> None:
        if time.monotonic() - self._last > _PROGRESS_INTERVAL_S:
            self._last = time.monotonic()
            self.announce(f"  exact reference: {units.percent(progress.share_of_gates)} done")


def exact_reference(
    problem: Problem, limits: Limits, threads: int, checker: Checker, announce: Callable[[str], None]
) -> Reference | None:
    """None where it does not fit in the limits."""
    values = recall("exact", problem, TypeAdapter(list[FiniteFloat]))
    if values is None or len(values) != problem.steps:
        announce("Looking for an exact reference.")
        settings = Settings(0.0, None, "weight", threads, limits.memory_bytes, timeout_s=limits.timeout_s)
        if needs_whole_operator(problem):
            job = RunJob(_BY_NUMPY, "operator", problem, settings)
        else:
            job = RunJob(_quickest_source(checker), None, problem, settings)
        outcome = run_to_end(worker_command(sys.executable), job, limits, listener=_Announcer(announce))
        if outcome.status != "ok":
            announce(f"There is no exact reference: {outcome.detail}.")
            return None
        values = [step.value for step in outcome.steps if step.value is not None]
        remember("exact", problem, values)
    return Reference(kind="exact", values=dict(enumerate(values, start=1)))


def _quickest_source(checker: Checker) -> str:
    """Aer is trusted only once it has passed the correctness check, whose own reference is NumPy's."""
    is_right = any(checker.check(aer, Needs("pauli")).status == "ok" for aer in Catalog().witnesses(truncating=False))
    return _BY_AER if is_right else _BY_NUMPY
