"""The real executor: each point in a supervised process, with a journal of its steps."""

from __future__ import annotations

import math
import os
import signal
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from runbench.campaign.point import Point
from runbench.execution.agenda import PlannedPoint
from runbench.execution.executor import Observer
from runbench.execution.references import exact_reference
from runbench.records.schema import AS_PLANNED, Progress, Record, Reference, Status, Step
from runbench.records.work_folder import Journal, work_folder
from runbench.supervision import machine
from runbench.supervision.device import used_gpu_name, why_no_device_bytes
from runbench.supervision.launcher import worker_command
from runbench.supervision.machine import with_gpu
from runbench.supervision.outcome import Limits, Listener, WatchedStep
from runbench.supervision.supervisor import Supervisor, poll
from runbench.verification.correctness import Checker, Verdict
from runbench.work.quantities import Solver
from runbench_drivers import Problem, Settings
from runbench_drivers.protocol import Ready, RunJob

_TICK_DOUBT_S = 0.02  # the kernel counts the work of a CPU in ticks of 10 ms
_SIGNAL_LAG_S = 1.0
_STRETCHES_PER_RUN = 50


class ProcessExecutor:
    """Journals and logs go beside `output`. `announce` hears of slow work."""

    def __init__(self, output: Path, announce: Callable[[str], None]) -> None:
        self.output = output
        self.announce = announce
        self._checker = Checker(work_folder(output))
        self._supervisors: list[Supervisor] = []

    def check(self, planned: PlannedPoint) -> Verdict:
        return self._checker.check(planned.engine, planned.needs)

    def exact_reference(
        self, problem: Problem, solver: Solver, tolerance: float, limits: Limits, threads: int | None
    ) -> Reference | None:
        cores = len(machine.usable_cores())
        threads = min(threads or cores, cores)
        return exact_reference(problem, solver, tolerance, limits, threads, self._checker, self.announce)

    def now(self) -> float:
        return time.monotonic()

    def start(
        self,
        planned: PlannedPoint,
        problem: Problem,
        draft: Record,
        cores: Sequence[machine.Core],
        observer: Observer,
    ) -> Attempt:
        attempt = Attempt(planned, problem, draft, Journal(self.output, draft.attempt), cores, observer)
        self._supervisors.append(attempt.supervisor)
        return attempt

    def wait(self) -> None:
        self._supervisors = [supervisor for supervisor in self._supervisors if not supervisor.finished]
        poll(self._supervisors)


class _CpuClocks(NamedTuple):
    """The wall clock, all the work that a point's CPUs had done by then, and runbench's own."""

    wall_s: float
    busy_s: float
    own_s: float


class Attempt(Listener):
    """One point being measured, and the record that grows out of it. It is pinned only if others run beside it."""

    def __init__(
        self,
        planned: PlannedPoint,
        problem: Problem,
        record: Record,
        journal: Journal,
        cores: Sequence[machine.Core],
        observer: Observer,
    ) -> None:
        assert planned.threads and planned.memory_limit
        self.planned, self.record, self.journal, self.observer = planned, record, journal, observer
        self._cpus = [cpu for core in cores for cpu in core]
        self._at_start = self._read_clocks()
        self._step_began: float | None = None
        self._gpu_notes = GpuNotes(record)
        record.machine.affinity = machine.cpu_ranges(self._cpus)
        record.machine.load = os.getloadavg()[0]
        journal.note_record(record)

        point, engine = planned.point, planned.engine
        pinned = tuple(self._cpus) if record.machine.jobs > 1 else ()
        job = RunJob(engine.source, engine.variant, problem, _settings(planned), point.ranks, cpus=pinned)
        self.supervisor = Supervisor(
            command=worker_command(engine.python, point.ranks),
            job=job._replace(stretches=_stretches(point), replay=point.purpose == "replay"),
            files=journal.path,
            limits=Limits(point.timeout_s, planned.memory_limit),
            cpus=pinned,
            listener=self,
        )

    def ready(self, event: Ready) -> None:
        self.record.startup = event.startup._asdict()
        self.record.baseline_rss_bytes = event.baseline_rss_bytes
        self.record.memory_exact = True
        self._gpu_notes.ready(event)
        self._step_began = time.monotonic()
        self.journal.note_record(self.record)

    def progressed(self, progress: Progress) -> None:
        self.journal.note_progress(progress)
        self.observer.progressed(self.planned, progress)

    def stepped(self, watched: WatchedStep) -> None:
        record = self.record
        record.calls, record.gradient_norm = watched.calls, watched.gradient_norm
        record.process_peak_rss_bytes = watched.process_peak_rss_bytes
        record.process_memory_exact = watched.process_memory_exact
        if record.memory_exact != watched.memory_exact:
            record.memory_exact = watched.memory_exact
            self.journal.note_record(record)
        if self._gpu_notes.explain_missing_memory(watched.step):
            self.journal.note_record(record)
        record.steps.append(watched.step)
        self._step_began = time.monotonic()
        self.journal.note_step(watched.step)
        self.observer.stepped(self.planned, watched.step)

    @property
    def finished(self) -> bool:
        return self.supervisor.finished

    def stop(self, status: Status, detail: str) -> None:
        self.record.unfinished_s = self._step_began and time.monotonic() - self._step_began
        self.supervisor.stop(status, detail)

    def result(self, signals: Sequence[int]) -> Record | None:
        """None if its journal could not be written, in which case that error is on its way up."""
        record, outcome = self.record, self.supervisor.outcome
        if outcome.status is None:
            return None
        record.status, record.detail = outcome.status, outcome.detail
        record.over_memory_limit, record.progress = outcome.over_memory_limit, outcome.progress
        if outcome.status not in AS_PLANNED:
            record.log_tail = outcome.log_tail or None
        if record.gradient_norm is not None and not math.isfinite(record.gradient_norm):
            record.status, record.detail, record.gradient_norm = "error", "its gradient is not finite", None
        if record.status == "crashed" and self._was_told_to_stop(signals):
            record.status, record.detail = "interrupted", "the job was cancelled while this point ran"
        if record.status == "ok":
            record.machine.other_busy_cores = self._other_busy_cores()
        return record

    def forget(self) -> None:
        self.journal.discard()

    def _read_clocks(self) -> _CpuClocks:
        return _CpuClocks(time.monotonic(), machine.busy_seconds(self._cpus), time.process_time())

    def _other_busy_cores(self) -> float:
        """Return the work on the point's CPUs that was not ours, over the worker's whole life.

        With its start-up, even a run of milliseconds lasts long enough for the kernel's ticks to show it.
        """
        span_s, busy_s, own_s = (now - then for now, then in zip(self._read_clocks(), self._at_start, strict=True))
        workers_s = self.supervisor.outcome.cpu_s
        if self.record.ranks > 1:  # the ranks that srun starts are no descendants of ours
            workers_s = max(workers_s, (self.record.busy_cores or 0) * span_s)
        return round(max(0.0, busy_s - own_s - workers_s - _TICK_DOUBT_S) / span_s, 2)

    def _was_told_to_stop(self, signals: Sequence[int]) -> bool:
        """SLURM signals every process of a job, and the worker may die before runbench hears of it."""
        if self.supervisor.outcome.exit_code == -signal.SIGTERM or self.record.ranks > 1:
            deadline = time.monotonic() + _SIGNAL_LAG_S
            while not signals and time.monotonic() < deadline:
                time.sleep(0.01)
        return bool(signals)


def _stretches(point: Point) -> int:
    """A user's circuit may be one long step. The built-in models are timed as they were published, a call a step."""
    if point.problem.is_built_in or point.operation:
        return 1
    return math.ceil(_STRETCHES_PER_RUN / point.problem.steps)


def _settings(planned: PlannedPoint) -> Settings:
    """Each setting is the work's field of the same name, or what the point was given here."""
    point = planned.point
    given_here = {"threads": planned.threads, "memory_limit": planned.memory_limit, "timeout_s": point.timeout_s}
    given_here |= {"atol": point.atol or 0.0, "truncation": point.bond_dimension or point.truncation}
    given_here["track_norm"] = point.purpose == "evidence"
    if planned.engine.has_whole_setting and point.truncation:
        given_here["truncation"] = int(point.truncation)
    values = point.work() | given_here | {"cutoff_kind": planned.needs.cutoff_kind or point.problem.cutoff_kind}
    return Settings._make(values[name] for name in Settings._fields)


class GpuNotes:
    """Fills in one record. That of a CPU engine is left as it is."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._unsaid_caveat: str | None = None

    def ready(self, event: Ready) -> None:
        """The worker that is timed has the last word on its GPU, over the one that was asked while planning."""
        if not self._record.gpu:
            return
        if event.device_uuid:
            self._record.machine = with_gpu(self._record.machine, used_gpu_name(event.device_uuid))
        # Asked now, because the worker may have gone by the time that its step is read.
        cause = why_no_device_bytes(event.device_uuid, [process.pid for process in event.processes])
        self._unsaid_caveat = f"NVML's figure for device memory is missing, because {cause}"

    def explain_missing_memory(self, step: Step) -> bool:
        """Adds a caveat at the first step that lacks NVML's figure. Returns whether it did."""
        if self._unsaid_caveat is None or step.peak_nvml_bytes is not None:
            return False
        self._record.caveats.append(self._unsaid_caveat)
        self._unsaid_caveat = None
        return True
