"""The one run path: takes an agenda to a record per point, locally or in a SLURM task."""

from __future__ import annotations

import signal
import time
from collections import deque

from runbench.exact.reference import exact_reference
from runbench.execution.agenda import PlannedPoint
from runbench.execution.attempt import Attempt, Invocation, draft_record, utc_now
from runbench.execution.observer import Observer
from runbench.execution.order import LimitsHit, longest_first
from runbench.problems.spec import ProblemSpec
from runbench.records.schema import NOT_RUN, Record, Reference, Status
from runbench.records.store import Store
from runbench.supervision import machine
from runbench.supervision.signals import deferred_signals
from runbench.supervision.supervisor import poll
from runbench.verification import correctness
from runbench_drivers import Problem

_SIGNAL_LAG_S = 1.0


class Runner:
    def __init__(self, store: Store, jobs: int, invocation: Invocation, observer: Observer) -> None:
        self.store, self.jobs, self.invocation, self.observer = store, jobs, invocation, observer
        self._records: dict[str, Record] = {}
        self._references: dict[str, Reference | None] = {}
        self._limits_hit = LimitsHit()
        self._built: tuple[ProblemSpec, Problem] | None = None
        self._free_cores = machine.usable_cores()
        self._running: list[Attempt] = []

    def learn_limits(self, items: list[PlannedPoint]) -> None:
        for item in items:
            if item.reused:
                self._limits_hit.note(item, item.reused)

    def run(self, agenda: list[PlannedPoint]) -> list[Record]:
        self.observer.planned(agenda)
        self.learn_limits(agenda)
        for item in agenda:
            self._find_reference(item)
            if item.reused:
                self._reuse(item, item.reused)
            elif item.refusal:
                self._decline(item, *item.refusal)
        waiting = self._pass_gate([item for item in agenda if item.runs])
        if self.jobs > 1:
            waiting = longest_first(waiting)
        with deferred_signals() as signals:
            try:
                self._measure(deque(waiting), signals)
            finally:
                cause = f"by {signal.Signals(signals[0]).name}" if signals else "by an error"
                for attempt in self._running:
                    attempt.supervisor.stop("interrupted", f"runbench was stopped {cause}")
                self._collect(signals)
        return [self._records[item.point.id] for item in agenda if item.point.id in self._records]

    def _problem(self, spec: ProblemSpec) -> Problem:
        if self._built is None or self._built[0].hash != spec.hash:
            self._built = spec, spec.build()
        return self._built[1]

    def _find_reference(self, item: PlannedPoint) -> None:
        point, spec = item.point, item.point.problem
        if point.reference is not None:
            self._references[spec.hash] = Reference(kind="given", values={spec.steps: point.reference})
        elif point.command == "accuracy" and spec.hash not in self._references:
            room = machine.default_memory_limit()
            self._references[spec.hash] = exact_reference(self._problem(spec), room, self.observer.message)

    def _reuse(self, item: PlannedPoint, record: Record) -> None:
        """A new reference or tag is stored with a copy of the record, so that readers need nothing else."""
        reference = self._references.get(item.point.problem.hash) or record.reference
        tags = list(dict.fromkeys([*record.tags, *item.point.tags]))
        if (reference, tags) != (record.reference, record.tags):
            record = record.model_copy(update={"reference": reference, "tags": tags, "amended_utc": utc_now()})
            self.store.append(record)
        self._records[item.point.id] = record

    def _pass_gate(self, items: list[PlannedPoint]) -> list[PlannedPoint]:
        verdicts: dict[object, correctness.Verdict] = {}
        passed = []
        for item in items:
            point = item.point
            own = (
                [(point.operation, point.picture)]
                if correctness.needs_own_check(point.operation, point.picture)
                else []
            )
            for task in [(None, "heisenberg"), *own]:
                if (key := (point.engine, point.problem.family, *task)) not in verdicts:
                    verdicts[key] = correctness.check(item.engine, point.problem.family, *task)
                if (verdict := verdicts[key]).status != "ok":
                    record = self._draft(item, verdict.status, verdict.detail)
                    record.gate = None if verdict.status == "unavailable" else "failed"
                    record.log_tail = verdict.log_tail
                    self._keep(item, record)
                    break
            else:
                passed.append(item)
        return passed

    def _measure(self, waiting: deque[PlannedPoint], signals: list[int]) -> None:
        while (waiting or self._running) and not signals:
            if waiting and (cause := self._limits_hit.cause_to_skip(waiting[0])):
                self._decline(waiting.popleft(), "skipped", cause)
            elif waiting and (cores := self._reserve_cores(waiting[0])):
                self._start(waiting.popleft(), cores)
            else:
                poll([attempt.supervisor for attempt in self._running])
                self._collect(signals)
                self.store.claim.renew()

    def _reserve_cores(self, item: PlannedPoint) -> list[machine.Core]:
        needed = len(self._free_cores)
        if self.jobs > 1:
            needed = (item.threads or 1) * machine.ranks_per_node(item.point.ranks)
        gpu_taken = item.engine.gpu and any(attempt.item.engine.gpu for attempt in self._running)
        if len(self._running) >= self.jobs or needed > len(self._free_cores) or gpu_taken:
            return []
        cores, self._free_cores = self._free_cores[:needed], self._free_cores[needed:]
        return cores

    def _start(self, item: PlannedPoint, cores: list[machine.Core]) -> None:
        record = self._draft(item, "interrupted", None)
        record.gate = "passed"
        self.observer.started(item)
        problem = self._problem(item.point.problem)
        self._running.append(Attempt(item, record, problem, self.store.path, cores, self.observer.stepped))

    def _collect(self, signals: list[int]) -> None:
        for attempt in [attempt for attempt in self._running if attempt.supervisor.finished]:
            self._running.remove(attempt)
            self._free_cores = sorted([*self._free_cores, *attempt.cores])
            if not attempt.supervisor.outcome.status:  # its journal failed, and the error is on its way up
                continue
            record = attempt.result()
            if record.status == "crashed" and _was_told_to_stop(attempt, signals):
                record.status, record.detail = "interrupted", "the job was cancelled while this point ran"
            self._keep(attempt.item, record)
            attempt.journal.discard()

    def _draft(self, item: PlannedPoint, status: Status, detail: str | None) -> Record:
        record = draft_record(item, self.invocation, self.jobs, status, detail)
        record.reference = self._references.get(item.point.problem.hash)
        return record

    def _decline(self, item: PlannedPoint, status: Status, detail: str) -> None:
        self._keep(item, self._draft(item, status, detail))

    def _keep(self, item: PlannedPoint, record: Record) -> None:
        said_before = any((old.status, old.detail) == (record.status, record.detail) for old in item.earlier)
        if not (record.status in NOT_RUN and said_before):
            self.store.append(record)
        self._records[item.point.id] = record
        self._limits_hit.note(item, record)
        self.observer.finished(item, record)


def _was_told_to_stop(attempt: Attempt, signals: list[int]) -> bool:
    """SLURM signals every process of a job, and the worker may die before runbench hears of it."""
    if attempt.supervisor.outcome.exit_code == -signal.SIGTERM or attempt.item.point.ranks > 1:
        deadline = time.monotonic() + _SIGNAL_LAG_S
        while not signals and time.monotonic() < deadline:
            time.sleep(0.01)
    return bool(signals)
