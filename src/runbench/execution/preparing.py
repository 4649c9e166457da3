"""The problem as an engine gets it."""

from __future__ import annotations

from time import perf_counter
from typing import Literal, NamedTuple

from runbench.execution.agenda import PlannedPoint
from runbench.problems.store import ProblemStore
from runbench_drivers import Problem
from runbench_drivers.cliffords.moving import without_cliffords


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


def _may_move_cliffords(planned: PlannedPoint) -> bool:
    """Only where no result can tell: a weight cutoff could, and so could an operation, which has a slope per gate.

    The built-in models stay as they were published. A field that is newer than this rule is taken to tell too.
    """
    point = planned.point
    if point.keep_cliffords or point.problem.is_built_in or planned.engine.keeps_cliffords:
        return False
    return point.cutoff is None and point.operation is None and not planned.needs.further_fields
