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
from runbench.execution.cores import CorePool
from runbench.execution.drafts import Invocation, draft_record, utc_now
from runbench.execution.executor import Executor, Running
from runbench.execution.observer import Observer
from runbench.execution.order import LimitsHit, longest_first
from runbench.execution.preparing import Preparer
from runbench.execution.requests import Requests
from runbench.execution.scales import scales_of
from runbench.problems.store import ProblemStore
from runbench.records.schema import MISSED, NOT_RUN, Record, Status
from runbench.records.store import Store
from runbench.records.sweeps import merged_axes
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
    allowed_until: float  # on the executor's clock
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
        """A new request, tag, ladder or sweep is stored with a copy of the record, so readers need nothing else."""
        problem = planned.point.problem
        wanted = asked | {
            "tags": list(dict.fromkeys([*record.tags, *planned.point.tags])),
            "sweep_axes": merged_axes(record.sweep_axes, planned.point.sweep_axes),
            "ladder": record.ladder if set(problem.ladder or ()) <= set(record.ladder or ()) else problem.ladder,
        }
        if any(getattr(record, name) != value for name, value in wanted.items()):
            record = record.model_copy(update=wanted | {"amended_utc": utc_now()})
            self._store(record)
        self._records[planned.point.id] = record

    def _passes_check(self, planned: PlannedPoint) -> bool:
        """A point whose engine does not pass gets its record at once, and is never timed."""
        if self.executor.now() > self._deadline:
            self._decline(planned, "skipped", _BUDGET_SPENT)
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
                if not started.running.finished and (cause := self._cause_to_stop(started)):
                    started.running.stop("stopped", cause)
            self._collect(signals)
            self.store.claim.renew()
            if self.mirror and not self._started and not signals:
                self.mirror.take_turn()

    def _cause_to_stop(self, started: _Started) -> str | None:
        """A run that has reached its last step is left to end by itself."""
        point, steps = started.planned.point, started.record.steps
        if started.record.last_step == point.problem.steps:
            return None
        new_steps, started.steps_judged = steps[started.steps_judged :], len(steps)
        if point.stop_rule and any(map(point.stop_rule.is_missed_at, new_steps)):
            return MISSED
        if self.executor.now() > self._deadline:
            return _BUDGET_SPENT
        return "it had used its share of the budget" if self.executor.now() > started.allowed_until else None

    def _dispatch(self, planned: PlannedPoint) -> bool:
        """Skip or start the point. False if it has to wait for cores."""
        is_too_late = self.executor.now() > self._deadline
        if cause := _BUDGET_SPENT if is_too_late else self._limits_hit.cause_to_skip(planned):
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
            draft.scales = scales_of(prepared.problem, draft.atol or 0.0)
        running = self.executor.start(planned, prepared.problem, draft, cores, self.observer)
        allowed_until = self.executor.now() + (planned.point.allowance_s or math.inf)
        self._started.append(_Started(planned, draft, cores, running, allowed_until))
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
        if not _repeats_a_refusal(record, planned.earlier):
            self._store(record)
        self._records[planned.point.id] = record
        self._limits_hit.note(planned, record)
        self.observer.finished(planned, record)


def _repeats_a_refusal(record: Record, earlier: Sequence[Record]) -> bool:
    """Refusals are decided afresh by every command, and one that says nothing new is not stored again."""
    if record.status not in NOT_RUN:
        return False
    return any(
        old.status == record.status
        and old.detail == record.detail
        and set(old.tags) >= set(record.tags)
        and set(old.sweep_axes) >= set(record.sweep_axes)
        for old in earlier
    )
