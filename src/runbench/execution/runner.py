"""The one run path: takes an agenda to a record per point, locally or in a SLURM task."""

from __future__ import annotations

import signal
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from runbench.campaign.strategies import STRATEGIES
from runbench.execution.agenda import PlannedPoint
from runbench.execution.cores import CorePool
from runbench.execution.drafts import Invocation, draft_record, utc_now
from runbench.execution.executor import Executor, Running
from runbench.execution.observer import Observer
from runbench.execution.order import LimitsHit, longest_first
from runbench.execution.preparing import Preparer
from runbench.problems.store import ProblemStore
from runbench.records.schema import NOT_RUN, Record, Reference, Status
from runbench.records.store import Store
from runbench.supervision.machine import Core
from runbench.supervision.signals import deferred_signals


class _Started(NamedTuple):
    """A running point, and the cores that it holds."""

    planned: PlannedPoint
    cores: list[Core]
    running: Running


class Runner:
    """Decides what runs when, and stores each record. The executor does the measuring."""

    def __init__(
        self,
        store: Store,
        problems: ProblemStore,
        executor: Executor,
        cores: Sequence[Core],
        invocation: Invocation,
        observer: Observer,
    ) -> None:
        self.store = store
        self.problems = problems
        self.executor = executor
        self.invocation = invocation
        self.observer = observer
        self._preparer = Preparer(problems)
        self._pool = CorePool(cores, invocation.jobs)
        self._records: dict[str, Record] = {}
        self._references: dict[str, Reference | None] = {}  # by the problem's hash
        self._limits_hit = LimitsHit()
        self._started: list[_Started] = []

    def learn_limits(self, agenda: list[PlannedPoint]) -> None:
        for planned in agenda:
            if planned.reused:
                self._limits_hit.note(planned, planned.reused)

    def run(self, agenda: list[PlannedPoint]) -> list[Record]:
        """In the agenda's order. After a stop signal, the points that were not reached have none."""
        self.observer.planned(agenda)
        self.learn_limits(agenda)
        for planned in agenda:
            self._find_reference(planned)
            if planned.reused:
                self._reuse(planned, planned.reused)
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
        return [self._records[planned.point.id] for planned in agenda if planned.point.id in self._records]

    def _find_reference(self, planned: PlannedPoint) -> None:
        """A value that the user gives wins over an exact one."""
        point, spec = planned.point, planned.point.problem
        if point.reference is not None:
            self._references[spec.hash] = Reference(kind="given", values={spec.steps: point.reference})
        elif STRATEGIES[point.command].measures_error and spec.hash not in self._references:
            self._references[spec.hash] = self.executor.exact_reference(self.problems.problem(spec))

    def _reuse(self, planned: PlannedPoint, record: Record) -> None:
        """A new reference, tag or ladder is stored with a copy of the record, so that readers need nothing else."""
        problem = planned.point.problem
        wanted = {
            "reference": self._references.get(problem.hash) or record.reference,
            "tags": list(dict.fromkeys([*record.tags, *planned.point.tags])),
            "ladder": record.ladder if set(problem.ladder or ()) <= set(record.ladder or ()) else problem.ladder,
        }
        if any(getattr(record, name) != value for name, value in wanted.items()):
            record = record.model_copy(update=wanted | {"amended_utc": utc_now()})
            self.store.append(record)
        self._records[planned.point.id] = record

    def _passes_check(self, planned: PlannedPoint) -> bool:
        """A point whose engine does not pass gets its record at once, and is never timed."""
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
            self._collect(signals)
            self.store.claim.renew()

    def _dispatch(self, planned: PlannedPoint) -> bool:
        """Skip or start the point. False if it has to wait for cores."""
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
        running = self.executor.start(planned, prepared.problem, draft, cores, self.observer)
        self._started.append(_Started(planned, cores, running))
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
            started.running.interrupt(f"runbench was stopped by {cause}")
        self._collect(signals)

    def _draft(self, planned: PlannedPoint, status: Status, detail: str | None) -> Record:
        record = draft_record(planned, self.invocation, status, detail)
        record.reference = self._references.get(planned.point.problem.hash)
        record.problem_file = self.problems.keep(planned.point.problem)
        return record

    def _decline(self, planned: PlannedPoint, status: Status, detail: str) -> None:
        self._keep(planned, self._draft(planned, status, detail))

    def _keep(self, planned: PlannedPoint, record: Record) -> None:
        if not _repeats_a_refusal(record, planned.earlier):
            self.store.append(record)
        self._records[planned.point.id] = record
        self._limits_hit.note(planned, record)
        self.observer.finished(planned, record)


def _repeats_a_refusal(record: Record, earlier: Sequence[Record]) -> bool:
    """Refusals are decided afresh by every command, and one that says nothing new is not stored again."""
    if record.status not in NOT_RUN:
        return False
    return any(
        old.status == record.status and old.detail == record.detail and set(old.tags) >= set(record.tags)
        for old in earlier
    )
