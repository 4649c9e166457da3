"""Puts what `accuracy` was asked on its records: the targets, and the reference."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.execution.agenda import PlannedPoint
from runbench.execution.drafts import utc_now
from runbench.execution.executor import Executor
from runbench.groups import group
from runbench.problems.store import ProblemStore
from runbench.records.requests import given_reference, latest_request
from runbench.records.schema import Record, Reference, Request
from runbench.supervision.outcome import Limits
from runbench.work.keys import Key, question_key

_SHARE_FOR_EXACT = 0.5  # of a budget; the engines need the rest


def recorded_question(planned: PlannedPoint) -> Key:
    problem = planned.point.problem
    return question_key(problem.model_copy(update={"observable": problem.recorded_observable}))


def stands_on_record(planned: PlannedPoint, latest: Record | None) -> bool:
    """Whether the latest request in the records is this point's."""
    if latest is None or latest.request is None:
        return False
    same_targets = latest.request.target_errors == list(planned.point.target_errors)
    return same_targets and given_reference(latest) == _given(planned)


def lacks_what_was_given(planned: PlannedPoint) -> bool:
    """Whether the record that it reuses has yet to be told of its reference."""
    given = _given(planned)
    return planned.reused is not None and given is not None and given_reference(planned.reused) != given


def _given(planned: PlannedPoint) -> Reference | None:
    given = planned.point.reference
    if given is None:
        return None
    values = dict(enumerate(given, start=1)) if isinstance(given, tuple) else {planned.point.problem.steps: given}
    return Reference(kind="given", values=values)


class Requests:
    """Works each problem's request out once. One that is asked again keeps its date, so that nothing is rewritten."""

    def __init__(self, history: Sequence[Record], problems: ProblemStore, executor: Executor, jobs: int) -> None:
        self.history, self.problems, self.executor, self.jobs = history, problems, executor, jobs
        self._by_problem: dict[str, tuple[Request, Reference | None]] = {}
        self._by_question: dict[Key, list[Record]] | None = None

    def fields_for(self, planned: PlannedPoint) -> dict[str, object]:
        """Of a record. The other commands have none but a reference that was given."""
        point = planned.point
        if not point.target_errors:
            return {} if point.reference is None else self._given_alone(planned)
        if point.problem.hash not in self._by_problem:
            self._by_problem[point.problem.hash] = self._work_out(planned)
        request, reference = self._by_problem[point.problem.hash]
        return {"request": request, "target_error": point.target_errors[0], "reference": reference}

    def _earlier(self, planned: PlannedPoint) -> list[Record]:
        if self._by_question is None:
            self._by_question = group(self.history, question_key)
        return self._by_question.get(recorded_question(planned), [])

    def _given_alone(self, planned: PlannedPoint) -> dict[str, object]:
        """It replaces the reference of an earlier request, whose targets stay."""
        latest, given = latest_request(self._earlier(planned)), _given(planned)
        if latest is None or latest.request is None:
            return {"reference": given}
        request = latest.request
        if given_reference(latest) != given:
            request = request.model_copy(update={"asked_utc": utc_now()})
        return {"reference": given, "request": request, "target_error": latest.target_error}

    def _work_out(self, planned: PlannedPoint) -> tuple[Request, Reference | None]:
        """A value that the user gives wins over an exact one."""
        earlier = self._earlier(planned)
        latest = latest_request(earlier)
        if latest and latest.request and stands_on_record(planned, latest):
            request = latest.request
        else:
            request = Request(asked_utc=utc_now(), target_errors=list(planned.point.target_errors))
        stored = [record.reference for record in earlier if record.reference and record.reference.kind == "exact"]
        return request, _given(planned) or (stored[-1] if stored else self._exact(planned))

    def _exact(self, planned: PlannedPoint) -> Reference | None:
        """Nothing runs beside it, so it has every job's memory."""
        point = planned.point
        assert planned.memory_limit
        seconds = min(point.timeout_s, _SHARE_FOR_EXACT * point.budget_s) if point.budget_s else point.timeout_s
        limits = Limits(seconds, planned.memory_limit * self.jobs)
        return self.executor.exact_reference(self.problems.problem(point.problem), limits, point.threads_requested)
