"""Puts a command's question on its records: the targets, and the reference."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.campaign.point import Point
from runbench.execution.agenda import PlannedPoint
from runbench.execution.drafts import utc_now
from runbench.execution.executor import Executor
from runbench.groups import group
from runbench.problems.store import ProblemStore
from runbench.records.questions import askings, askings_of, exact_reference_in
from runbench.records.schema import Asked, Record, Reference, Request
from runbench.supervision.outcome import Limits
from runbench.verdict import policy
from runbench.work.keys import Key, question_key
from runbench.work.quantities import quantity_of
from runbench_drivers.channels import has_channels


def recorded_question(planned: PlannedPoint) -> Key:
    problem = planned.point.problem
    return question_key(problem.model_copy(update={"observable": problem.recorded_observable}))


def _given(point: Point) -> Reference | None:
    if point.reference is None:
        return None
    if isinstance(point.reference, tuple):
        return Reference(kind="given", values=dict(enumerate(point.reference, start=1)))
    return Reference(kind="given", values={point.problem.steps: point.reference})


def is_question_on(records: Sequence[Record], point: Point) -> bool:
    """Return whether these records already hold what the point's command asks, if it asks anything."""
    if not point.target_errors and point.reference is None:
        return True
    on_record = {asking for record in records for asking in askings_of(record)}
    return on_record.issuperset(askings(Asked(list(point.target_errors), _given(point))))


class Requests:
    """Works out each problem's request and reference once."""

    def __init__(self, history: Sequence[Record], problems: ProblemStore, executor: Executor, jobs: int) -> None:
        self.problems, self.executor, self.jobs = problems, executor, jobs
        self._history = group((record for record in history if record.reference), question_key)
        self._asked_utc = utc_now()
        self._references: dict[str, Reference | None] = {}

    def fields_for(self, planned: PlannedPoint) -> dict[str, object]:
        """Return the fields of a record that hold the question. It is empty for a point that has none."""
        point, given = planned.point, _given(planned.point)
        if not point.target_errors:
            return (
                {"reference": given, "request": None, "target_error": None, "command": point.command} if given else {}
            )
        tolerance = policy.REFERENCE_TOLERANCE * min(point.target_errors)
        if not self._is_settled(point.problem.hash, tolerance):
            self._references[point.problem.hash] = given or self._exact_reference(planned, tolerance)
        request = Request(asked_utc=self._asked_utc, target_errors=list(point.target_errors))
        reference = self._references[point.problem.hash]
        return {"reference": reference, "request": request, "target_error": point.target_errors[0]}

    def _is_settled(self, problem_hash: str, tolerance: float) -> bool:
        """Return whether a reference has been looked for, and any that was found is sure enough."""
        found = self._references.get(problem_hash)
        return found.uncertainty <= tolerance if found else problem_hash in self._references

    def _exact_reference(self, planned: PlannedPoint, tolerance: float) -> Reference | None:
        """Return one on record that is sure enough, or else compute it, alone and so with every job's memory."""
        point = planned.point
        assert planned.memory_limit
        stored = exact_reference_in(self._history.get(recorded_question(planned), []))
        if stored and stored.uncertainty <= tolerance:
            return stored
        seconds = min(point.timeout_s, policy.SHARE_FOR_EXACT * point.budget_s) if point.budget_s else point.timeout_s
        limits = Limits(seconds, planned.memory_limit * self.jobs)
        problem = self.problems.problem(point.problem)
        solver = quantity_of(point.problem.quantity).exact_solver(has_channels(problem.gates))
        return self.executor.exact_reference(problem, solver, tolerance, limits, point.threads_requested)
