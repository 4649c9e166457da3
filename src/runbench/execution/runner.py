"""The one run path: takes an agenda to a record per point, locally or in a SLURM task."""

from __future__ import annotations

import math
import signal
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from runbench.execution.agenda import PlannedPoint
from runbench.execution.drafts import Invocation, draft_record, scales_of, utc_now
from runbench.execution.executor import Executor, Observer, Running
from runbench.execution.preparing import Preparer
from runbench.execution.requests import Requests, is_question_on
from runbench.execution.scheduling import CorePool, LimitsHit, longest_first
from runbench.problems.store import ProblemStore
from runbench.records.joining import merged_axes
from runbench.records.questions import with_questions_of
from runbench.records.schema import NOT_RUN, SCHEMA_VERSION, Record, Status
from runbench.records.store import Store
from runbench.supervision.machine import Core
from runbench.supervision.signals import deferred_signals

if TYPE_CHECKING:
    from runbench.remote.mirror import Mirror

_BUDGET_SPENT = "the budget ran out"


@dataclass
class _Started:
    """A running point, the record that it fills in, and the cores that it holds."""

    planned: PlannedPoint
    record: Record
    cores: list[Core]
    running: Running
    since: float  # on the executor's clock
    steps_judged: int = 0


class Runner:
    """Decides what runs when, and stores each record. The executor does the measuring.

    `history` holds what earlier commands measured.
    """

    def __init__(
        self,
        store: Store,
        history: Sequence[Record],
        problems: ProblemStore,
        executor: Executor,
        cores: Sequence[Core],
        invocation: Invocation,
        observer: Observer,
        mirror: Mirror | None = None,
    ) -> None:
        self.store = store
        self.history = history
        self.problems = problems
        self.executor = executor
        self.invocation = invocation
        self.observer = observer
        self.mirror = mirror
        self.was_stopped = False  # by a signal
        self._preparer = Preparer(problems)
        self._requests = Requests(history, problems, executor, invocation.jobs)
        self._pool = CorePool(cores, invocation.jobs)
        self._records: dict[str, Record] = {}
        self._limits_hit = LimitsHit()
        self._started: list[_Started] = []
        self._deadline = math.inf

    def learn_limits(self, agenda: list[PlannedPoint]) -> None:
        for planned in agenda:
            if planned.reused:
                self._limits_hit.note(planned, planned.reused)

    def run(self, agenda: list[PlannedPoint], deadline: float = math.inf) -> list[Record]:
        """In the agenda's order. After a stop signal, the points that were not reached have none."""
        self._deadline = deadline
        self.observer.planned(agenda)
        self.learn_limits(agenda)
        for planned in agenda:
            asked = self._requests.fields_for(planned)  # now, so that no reference is computed beside a timed run
            if planned.reused:
                self._reuse(planned, planned.reused, asked)
            elif planned.refusal:
                self._decline(planned, planned.refusal.status, planned.refusal.detail)
        waiting = [planned for planned in agenda if planned.runs and self._passes_check(planned)]
        if self.invocation.jobs > 1:
            waiting = longest_first(waiting)
        with deferred_signals() as signals:
            try:
                self._measure(deque(waiting), signals)
            finally:
                self._interrupt(signals)
            self.was_stopped = bool(signals)
        return [self._records[planned.point.id] for planned in agenda if planned.point.id in self._records]

    def _reuse(self, planned: PlannedPoint, record: Record, asked: dict[str, object]) -> None:
        """Take an earlier record for the point.

        A new question, tag, ladder or sweep is stored with a copy of the record, so that readers need nothing else.
        """
        problem = planned.point.problem
        wanted = {
            "tags": list(dict.fromkeys([*record.tags, *planned.point.tags])),
            "sweep_axes": merged_axes(record.sweep_axes, planned.point.sweep_axes),
            "ladder": record.ladder if set(problem.ladder or ()) <= set(record.ladder or ()) else problem.ladder,
        }
        amended = {"also_asked": [], "amended_utc": utc_now(), "schema_version": SCHEMA_VERSION}
        copy = record.model_copy(update=asked | wanted | amended)
        if copy.asked[0] != record.asked[0] or any(getattr(record, name) != value for name, value in wanted.items()):
            self._store(with_questions_of(copy, [record]))  # since a mirror keeps only an attempt's latest copy
        elif not record.also_asked:
            copy = record
        self._records[planned.point.id] = copy

    def _passes_check(self, planned: PlannedPoint) -> bool:
        """A point whose engine does not pass gets its record at once, and is never timed."""
        if self._is_too_late_for(planned):
            return False
        verdict = self.executor.check(planned)
        if verdict.status == "ok":
            return True
        record = self._draft(planned, verdict.status, verdict.detail)
        record.gate = None if verdict.status in NOT_RUN else "failed"
        record.log_tail = verdict.log_tail
        self._keep(planned, record)
        return False

    def _measure(self, waiting: deque[PlannedPoint], signals: Sequence[int]) -> None:
        while (waiting or self._started) and not signals:
            if waiting and self._dispatch(waiting[0]):
                waiting.popleft()
                continue
            self.executor.wait()
            for started in self._started:
                self._stop_if_useless(started)
            self._collect(signals)
            self.store.claim.renew()
            if self.mirror and not self._started and not signals:
                self.mirror.take_turn()

    def _stop_if_useless(self, started: _Started) -> None:
        """Stop a run that has missed the target or used up its time. One at its last step is left to end by itself."""
        point, record = started.planned.point, started.record
        if started.running.finished or record.last_step == point.problem.steps:
            return
        new_steps, started.steps_judged = record.steps[started.steps_judged :], len(record.steps)
        seconds = self.executor.now() - started.since
        if point.stop_rule and any(map(point.stop_rule.is_missed_at, new_steps)):
            record.stopped_for, detail = "miss", "it had missed the target"
        elif seconds > (point.patience_s or math.inf):
            record.stopped_for, detail = "pace", "it had taken many times as long as the quickest engine"
        elif self.executor.now() > self._deadline:
            record.stopped_for, detail = "budget", _BUDGET_SPENT
        elif seconds > (point.allowance_s or math.inf):
            record.stopped_for, detail = "budget", "it had used its share of the budget"
        else:
            return
        started.running.stop("stopped", detail)

    def _is_too_late_for(self, planned: PlannedPoint) -> bool:
        """Return whether the deadline has passed, in which case the point is recorded as skipped."""
        if self.executor.now() <= self._deadline:
            return False
        self._keep(planned, self._draft(planned, "skipped", _BUDGET_SPENT).model_copy(update={"stopped_for": "budget"}))
        return True

    def _dispatch(self, planned: PlannedPoint) -> bool:
        """Skip or start the point. False if it has to wait for cores."""
        if self._is_too_late_for(planned):
            return True
        if cause := self._limits_hit.cause_to_skip(planned):
            self._decline(planned, "skipped", cause)
            return True
        cores = self._pool.reserve(planned)
        if cores is None:
            return False
        if changed := planned.engine.changed_file():
            self._pool.release(planned, cores)
            self._decline(planned, "unavailable", f"{Path(changed).name} was edited meanwhile; run the command again")
            return True
        draft = self._draft(planned, "interrupted", None)  # which it stays if runbench is killed
        draft.gate = "passed"
        self.observer.started(planned)
        prepared = self._preparer.prepare(planned)
        draft.cliffords, draft.cliffords_s = prepared.cliffords, prepared.cliffords_s
        if draft.request:
            draft.scales = scales_of(prepared.problem)
        running = self.executor.start(planned, prepared.problem, draft, cores, self.observer)
        self._started.append(_Started(planned, draft, cores, running, self.executor.now()))
        return True

    def _collect(self, signals: Sequence[int]) -> None:
        for started in [each for each in self._started if each.running.finished]:
            self._started.remove(started)
            self._pool.release(started.planned, started.cores)
            if record := started.running.result(signals):
                self._keep(started.planned, record)
                started.running.forget()

    def _interrupt(self, signals: Sequence[int]) -> None:
        cause = signal.Signals(signals[0]).name if signals else "an error"
        for started in self._started:
            started.running.stop("interrupted", f"runbench was stopped by {cause}")
        self._collect(signals)

    def _draft(self, planned: PlannedPoint, status: Status, detail: str | None) -> Record:
        record = draft_record(planned, self.invocation, status, detail)
        record = record.model_copy(update=self._requests.fields_for(planned))
        record.problem_file = self.problems.keep(planned.point.problem)
        return record

    def _decline(self, planned: PlannedPoint, status: Status, detail: str) -> None:
        self._keep(planned, self._draft(planned, status, detail))

    def _store(self, record: Record) -> None:
        self.store.append(record)
        if self.mirror:
            self.mirror.add(record)

    def _keep(self, planned: PlannedPoint, record: Record) -> None:
        if not _repeats_a_refusal(record, planned):
            self._store(record)
        self._records[planned.point.id] = record
        self._limits_hit.note(planned, record)
        self.observer.finished(planned, record)


def _repeats_a_refusal(record: Record, planned: PlannedPoint) -> bool:
    """Refusals are decided afresh by every command, and one that says nothing new is not stored again."""
    if record.status not in NOT_RUN:
        return False
    return any(
        old.status == record.status
        and old.detail == record.detail
        and set(old.tags) >= set(record.tags)
        and set(old.sweep_axes) >= set(record.sweep_axes)
        and is_question_on([old], planned.point)
        for old in planned.earlier
    )
