"""Computes the exact values that `accuracy` measures errors from, in a supervised process."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable

from pydantic import TypeAdapter

from runbench import units
from runbench.cache import recall, remember
from runbench.engines.abilities import Needs
from runbench.engines.catalog import Catalog
from runbench.records.schema import Progress, Reference
from runbench.supervision.launcher import worker_command
from runbench.supervision.outcome import Limits, Listener
from runbench.supervision.supervisor import run_to_end
from runbench.verification.correctness import Checker
from runbench.work.quantities import OPERATOR, STATE_VECTOR, Solver
from runbench_drivers import Problem, Settings
from runbench_drivers.protocol import Done, RunJob

_CHOICE = "runbench.exact.choice"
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
    problem: Problem,
    solver: Solver,
    tolerance: float,
    limits: Limits,
    threads: int,
    checker: Checker,
    announce: Callable[[str], None],
) -> Reference | None:
    """Return the values that `solver` defines, to within a proven `tolerance`, or None if no way fits in the limits."""
    key = (solver.function, problem)
    known = recall("exact", key, TypeAdapter(Reference))
    if known and list(known.values) == list(range(1, problem.steps + 1)) and known.uncertainty <= tolerance:
        return known
    variant = _variant_for(solver, checker)
    if variant is None:
        announce(f"There is no exact reference: the exact {solver.title} is worked out only to check engines.")
        return None
    announce(f"Looking for an exact reference by {solver.title}, propagation or contraction.")
    settings = Settings(tolerance, None, "weight", threads, limits.memory_bytes, timeout_s=limits.timeout_s)
    job = RunJob(_CHOICE, variant, problem, settings)
    outcome = run_to_end(worker_command(sys.executable), job, limits, listener=_Announcer(announce))
    if outcome.status != "ok":
        announce(f"There is no exact reference: {outcome.detail}.")
        return None
    assert isinstance(outcome.result, Done)
    values = {step.step: step.value for step in outcome.steps if step.value is not None}
    bound = outcome.steps[-1].error_bound or 0.0
    found = Reference(
        kind="bounded" if bound else "exact", values=values, method=outcome.result.method, uncertainty=bound
    )
    remember("exact", key, found.model_dump())
    return found


def _variant_for(solver: Solver, checker: Checker) -> str | None:
    """Return the variant of the worker's driver that gives this solver's values at full size, if one does.

    Aer is trusted only once it has passed the correctness check, whose own reference is NumPy's.
    """
    if solver == STATE_VECTOR:
        verdicts = (checker.check(aer, Needs("pauli")) for aer in Catalog().witnesses(truncating=False))
        return "aer" if any(verdict.status == "ok" for verdict in verdicts) else "numpy"
    return "operator" if solver == OPERATOR else None
