"""The problem as an engine gets it."""

from __future__ import annotations

from time import perf_counter
from typing import Literal, NamedTuple

from runbench.execution.agenda import PlannedPoint
from runbench.problems.store import ProblemStore
from runbench_drivers import Problem
from runbench_drivers.cliffords.moving import passes, without_cliffords
from runbench_drivers.product_states import from_all_zeros, in_computational_basis


class Prepared(NamedTuple):
    """A problem, what was done about its Clifford gates, and how long that took."""

    problem: Problem
    cliffords: Literal["moved", "kept"] = "kept"
    cliffords_s: float | None = None


class Preparer:
    """Moves a problem's Cliffords out once for each kind of engine, before any clock starts."""

    def __init__(self, problems: ProblemStore) -> None:
        self.problems = problems
        self._problem_hash = ""
        self._by_axes: dict[tuple[str, ...] | None, Prepared] = {}

    def prepare(self, planned: PlannedPoint) -> Prepared:
        prepared = self._without_cliffords(planned)
        return prepared._replace(problem=_from_easiest_state(prepared.problem, planned))

    def _without_cliffords(self, planned: PlannedPoint) -> Prepared:
        spec, axes = planned.point.problem, planned.engine.axes
        written = self.problems.problem(spec)
        if not _may_move_cliffords(planned):
            return Prepared(written)
        if spec.hash != self._problem_hash:
            self._problem_hash, self._by_axes = spec.hash, {}
        if axes not in self._by_axes:
            start = perf_counter()
            problem = without_cliffords(written, axes)
            self._by_axes[axes] = Prepared(problem, "kept" if problem is written else "moved", perf_counter() - start)
        return self._by_axes[axes]


def _from_easiest_state(problem: Problem, planned: PlannedPoint) -> Problem:
    """An equal problem from a basis state if the driver reads no other, or from zeros if that spares it gates."""
    engine = planned.engine
    if engine.product_states and not engine.prefers_zero_state:
        return problem
    renamed = in_computational_basis(problem)
    if not engine.product_states:
        assert renamed  # or the point would have been refused
        problem = renamed
    elif renamed and passes(renamed.gates, engine.axes) <= passes(problem.gates, engine.axes):
        problem = renamed
    if engine.prefers_zero_state and problem.occupied and problem.family == "pauli" and not problem.bases:
        return from_all_zeros(problem) or problem
    return problem


def _may_move_cliffords(planned: PlannedPoint) -> bool:
    """Only where no result can tell: a weight cutoff could, and so could an operation, which has a slope per gate.

    The built-in models stay as they were published. A field that is newer than this rule is taken to tell too.
    """
    point = planned.point
    if point.keep_cliffords or point.problem.is_built_in or planned.engine.keeps_cliffords:
        return False
    return point.cutoff is None and point.operation is None and not planned.needs.further_fields
