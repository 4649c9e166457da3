"""One point being measured: its supervisor, its journal and the record that grows out of them."""

from __future__ import annotations

import math
import os
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

from runbench.execution.agenda import PlannedPoint
from runbench.hashing import digest
from runbench.records.journal import Journal
from runbench.records.schema import Record, Status, Step
from runbench.supervision import machine
from runbench.supervision.launcher import worker_command
from runbench.supervision.supervisor import Event, Limits, Supervisor
from runbench_drivers import Problem, Settings

_STEP_FIELDS = [each.name for each in fields(Step)]
_LONGEST_OBSERVABLE = 1000
_SHORTEST_FOR_LOAD_S = 0.5  # the kernel counts CPU time in ticks of 10 ms


@dataclass(frozen=True)
class Invocation:
    run_id: str = field(default_factory=lambda: secrets.token_hex(6))
    command_line: str | None = None


@cache
def _own_version() -> str:
    return version("runbench")


def utc_now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def draft_record(item: PlannedPoint, invocation: Invocation, jobs: int, status: Status, detail: str | None) -> Record:
    point, problem, engine = item.point, item.point.problem, item.engine
    observable = problem.observable
    if len(observable) > _LONGEST_OBSERVABLE:
        observable = f"{observable[:60]}… (hash {digest(observable)})"
    cutoff_rule = point.cutoff and f"{problem.cutoff_kind} cutoff" + (
        f" ({engine.cutoff_rule})" if engine.cutoff_rule else ""
    )
    return Record(
        id=point.id,
        run_id=invocation.run_id,
        attempt=secrets.token_hex(8),
        engine=engine.name,
        variant=engine.variant,
        engine_version=engine.version,
        engine_spec=str(point.engine),
        engine_title=engine.title,
        build_hash=engine.build_hash,
        driver_hash=engine.driver_hash,
        rule=f"{engine.rule}; {cutoff_rule}" if cutoff_rule else engine.rule,
        threaded=engine.threaded,
        gpu=engine.gpu,
        model=problem.model,
        size=problem.size,
        num_qubits=problem.num_qubits,
        family=problem.family,
        parameters=problem.parameters,
        observable=observable,
        default_observable=problem.default_observable,
        initial_state=problem.initial_state,
        circuit=problem.circuit and problem.circuit.name,
        circuit_hash=problem.circuit_hash,
        requested_steps=problem.steps,
        atol=point.atol,
        cutoff=point.cutoff,
        operation=point.operation,
        picture=point.picture,
        pare=point.pare,
        threads=item.threads,
        threads_requested=point.threads_requested,
        ranks=point.ranks,
        repeat=point.repeat,
        label=point.label,
        status=status,
        detail=detail,
        device_memory_method="allocator high-water mark" if engine.gpu else None,
        target_error=point.target_error,
        timeout_s=point.timeout_s,
        memory_limit_bytes=item.memory_limit,
        command=point.command,
        tags=point.tags,
        note=point.note,
        started_utc=utc_now(),
        command_line=invocation.command_line,
        runbench_version=_own_version(),
        machine=machine.this_machine().model_copy(update={"jobs": jobs}),
    )


class Attempt:
    """`cores` are reserved for the point; it is pinned to them only when others run beside it."""

    def __init__(
        self,
        item: PlannedPoint,
        record: Record,
        problem: Problem,
        output: Path,
        cores: Sequence[machine.Core],
        on_step: Callable[[PlannedPoint, Step], None],
    ) -> None:
        assert item.threads and item.memory_limit
        self.item, self.record, self.cores, self.on_step = item, record, cores, on_step
        self._cpus = [cpu for core in cores for cpu in core]
        record.machine.affinity, record.machine.load = machine.cpu_ranges(self._cpus), os.getloadavg()[0]
        self.journal = Journal(output, record.attempt)
        self.journal.note_record(record)
        self._busy_at_ready: tuple[float, float] | None = None

        point, engine = item.point, item.engine
        settings = Settings(
            point.atol,
            point.cutoff,
            point.problem.cutoff_kind,
            item.threads,
            item.memory_limit,
            point.operation,
            point.picture,
            point.pare,
        )
        self.supervisor = Supervisor(
            worker_command(engine.python, point.ranks, item.threads),
            engine.job(problem, settings, point.ranks),
            self.journal.path,
            Limits(point.timeout_s, item.memory_limit),
            self._cpus if record.machine.jobs > 1 else (),
            self._on_event,
        )

    def _on_event(self, event: Event) -> None:
        record = self.record
        if event["event"] == "ready":
            record.startup, record.baseline_rss_bytes = event["startup"], event["baseline_rss_bytes"]
            record.memory_exact = True
            self.journal.note_record(record)
            self._busy_at_ready = time.monotonic(), machine.busy_seconds(self._cpus)
            return
        step = Step(**{name: event[name] for name in _STEP_FIELDS})
        record.calls, record.gradient_norm = event.get("calls"), event.get("gradient_norm")
        record.process_peak_rss_bytes = max(event["process_peak_rss_bytes"] or 0, step.peak_rss_bytes or 0) or None
        record.process_memory_exact = event["process_memory_exact"]
        if record.memory_exact != event["memory_exact"]:
            record.memory_exact = event["memory_exact"]
            self.journal.note_record(record)
        record.steps.append(step)
        self.journal.note_step(step)
        self.on_step(self.item, step)

    def result(self) -> Record:
        record, outcome = self.record, self.supervisor.outcome
        assert outcome.status
        record.status, record.detail = outcome.status, outcome.detail
        record.log_tail = outcome.log_tail if outcome.status != "ok" and outcome.log_tail else None
        if record.gradient_norm is not None and not math.isfinite(record.gradient_norm):
            record.status, record.detail, record.gradient_norm = "error", "its gradient is not finite", None
        if self._busy_at_ready and record.status == "ok" and (record.time_s or 0) > _SHORTEST_FOR_LOAD_S:
            # Time between steps is the point's own too, but is not in its CPU figures.
            span = time.monotonic() - self._busy_at_ready[0]
            own = (record.busy_cores or 0) * span
            others = machine.busy_seconds(self._cpus) - self._busy_at_ready[1] - own
            record.machine.other_busy_cores = round(max(0.0, others / span), 2)
        return record
