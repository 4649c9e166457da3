"""Runs one worker under a time and a memory limit, and collects what it reports."""

from __future__ import annotations

import math
import os
import re
import resource
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Sequence
from dataclasses import fields
from pathlib import Path

from runbench import units
from runbench.records.schema import Progress, Status, Step
from runbench.supervision.outcome import Ending, Limits, Listener, Outcome, WatchedStep
from runbench.supervision.watcher import MemoryWatcher
from runbench.text import without_secrets
from runbench_drivers import protocol, wire
from runbench_drivers.protocol import Job, RunJob

STARTUP_LIMIT_S = 600.0
POLL_S = 0.04
_KEEPER = str(Path(__file__).with_name("keeper.py"))
_LAUNCHER_GRACE_S = 3
_LONGEST_DETAIL = 500
_REPORTED_BY_WORKER = [field.name for field in fields(Step) if field.name in protocol.Stepped._fields]
_TAIL_BYTES = 2000
_REFUSED_ALLOCATION = re.compile(r"memory allocation of \d+ bytes failed|std::bad_alloc|OutOfMemoryError")


class Supervisor:
    """One worker, from its start to its end. `files` is the path, less its suffix, of its job and its log."""

    def __init__(
        self,
        command: Sequence[str],
        job: Job,
        files: Path,
        limits: Limits,
        cpus: Collection[int] = (),
        listener: Listener | None = None,
    ) -> None:
        self.limits = limits
        self.listener = listener or Listener()
        self.outcome = Outcome()
        self.finished = False
        self._has_ranks = isinstance(job, RunJob) and job.ranks > 1
        self._is_followed = isinstance(job, RunJob) and job.stretches > 1
        self._job, self._log = files.with_suffix(".job"), files.with_suffix(".log")
        self._job.write_text(wire.encode(job))
        grace = _LAUNCHER_GRACE_S if self._has_ranks else 0
        keeper = [sys.executable, "-I", "-S", _KEEPER, ",".join(map(str, cpus)), str(grace)]
        with self._log.open("ab") as log:
            self._keeper = subprocess.Popen(
                [*keeper, *command, str(self._job.absolute())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
                start_new_session=True,
            )
        self._watcher = MemoryWatcher(self._keeper.pid)
        self._unread = bytearray()
        self._ready = False
        self._memory_exact = True
        self._deadline = time.monotonic() + STARTUP_LIMIT_S

    def fileno(self) -> int:
        assert self._keeper.stdout
        return self._keeper.stdout.fileno()

    def read(self) -> None:
        if not self._read_events() or self.outcome.status or self.outcome.exit_code is not None:
            self._finish()

    def enforce_limits(self) -> None:
        resident = self._watcher.sample()
        if resident > self.limits.memory_bytes:
            self._conclude_over_memory(resident)
            self._finish()
        elif time.monotonic() <= self._deadline:
            return
        elif self._ready:
            self.stop("timeout", f"it passed the limit of {self.limits.timeout_s:g} s {self._progress()}")
        else:
            self.stop("error", f"it did not finish starting up in {STARTUP_LIMIT_S:g} s")

    def stop(self, status: Status, detail: str) -> None:
        if not self.finished:
            self._conclude(status, detail)
            self._finish()

    def _conclude(self, status: Status, detail: str | None) -> None:
        """The first cause is the one that counts: killing a worker for its memory also makes it crash."""
        if self.outcome.status is None:
            self.outcome.status, self.outcome.detail = status, detail

    def _conclude_over_memory(self, resident: int) -> None:
        if self.outcome.status is None:
            self.outcome.over_memory_limit = True
        reached, limit = units.memory(resident), units.memory(self.limits.memory_bytes)
        self._conclude("out_of_memory", f"it reached {reached}, over the limit of {limit}, {self._progress()}")

    def _progress(self) -> str:
        if not self._ready:
            return "while starting up"
        progress = self.outcome.progress
        if progress and progress.share_of_gates:
            return f"after {units.percent(progress.share_of_gates)} of the gates of step {progress.step}"
        return f"after step {self.outcome.steps[-1].step}" if self.outcome.steps else "before finishing a step"

    def _read_events(self) -> bool:
        """False once the pipe has closed."""
        chunk = os.read(self.fileno(), 1 << 20)
        self._unread += chunk
        if b"\n" in chunk:
            *lines, self._unread = self._unread.split(b"\n")
            for line in filter(None, lines):
                self._receive(bytes(line))
        return bool(chunk)

    def _receive(self, line: bytes) -> None:
        try:
            event = wire.decode(line)
        except ValueError:
            event = None
        match event:
            case protocol.Stepped():
                self._on_step(event)
            case protocol.Progressed():
                self._on_progress(event)
            case protocol.OverLimit():
                self._conclude_over_memory(event.resident_bytes)
            case protocol.Spawned():
                self._watcher.follow(event.pid)
            case protocol.Exited():
                self.outcome.exit_code = event.code
            case protocol.Ready():
                self._on_ready(event)
            case protocol.Done() | protocol.Described():
                self.outcome.result = event
                self._conclude("ok", None)
            case protocol.Failed():
                self._conclude(event.status, " ".join(without_secrets(event.detail).split())[:_LONGEST_DETAIL])
            case _:  # an MPI launcher's or a start-up script's own output
                with self._log.open("ab") as log:
                    log.write(line + b"\n")

    def _on_ready(self, ready: protocol.Ready) -> None:
        self._ready = True
        self._deadline = time.monotonic() + self.limits.timeout_s
        for process in ready.processes:
            if process.host == socket.gethostname():
                self._watcher.follow(process.pid)  # srun's ranks are not our descendants
        self._watcher.device_uuid = ready.device_uuid
        self._watcher.take_peaks()
        baseline = ready.baseline_rss_bytes or self._watcher.sample() or None
        self.listener.ready(ready._replace(baseline_rss_bytes=baseline))

    def _on_progress(self, event: protocol.Progressed) -> None:
        if self.outcome.status is not None:
            return
        if (event.peak_rss_bytes or 0) > self.limits.memory_bytes:
            self._conclude_over_memory(event.peak_rss_bytes or 0)
        else:
            self.outcome.progress = Progress(**event._asdict())
            self.listener.progressed(self.outcome.progress)

    def _keep_memory_of_unfinished_step(self) -> None:
        """Samples go on where the worker's reports end, and an engine that gives none is still sampled."""
        sampled = self._watcher.take_peaks().host_bytes
        progress = self.outcome.progress or Progress(step=len(self.outcome.steps) + 1, share_of_gates=0.0)
        progress.peak_rss_bytes = max(progress.peak_rss_bytes or 0, sampled or 0) or None
        self.outcome.progress = progress

    def _on_step(self, event: protocol.Stepped) -> None:
        """A step counts unless its peak passed the memory limit, sampled or not, or its value is no number."""
        if self.outcome.status in ("out_of_memory", "error"):
            return
        peak = event.peak_rank_rss_bytes or event.peak_rss_bytes or 0  # the limit is for each node, and not their sum
        if peak > self.limits.memory_bytes:
            self._conclude_over_memory(peak)
        elif not math.isfinite(event.value):
            self._conclude("error", f"its value at step {event.step} is {event.value}")
        else:
            watched = self._with_samples(event)
            self.outcome.steps.append(watched.step)
            self.outcome.progress = None
            self.listener.stepped(watched)

    def _with_samples(self, event: protocol.Stepped) -> WatchedStep:
        """The kernel's peak is exact, but where it is missing, or omits child processes, samples must stand in."""
        sampled = self._watcher.take_peaks()
        step = Step(**{name: getattr(event, name) for name in _REPORTED_BY_WORKER})
        step.peak_nvml_bytes = sampled.device_bytes
        has_children = not self._has_ranks and sampled.processes > 1
        if step.peak_rss_bytes is None or has_children:
            self._memory_exact = False
            step.peak_rss_bytes = max(step.peak_rss_bytes or 0, sampled.host_bytes or 0) or None
        return WatchedStep(
            step=step,
            memory_exact=self._memory_exact,
            process_peak_rss_bytes=max(event.process_peak_rss_bytes or 0, step.peak_rss_bytes or 0) or None,
            process_memory_exact=event.process_peak_rss_bytes is not None and not has_children,
            calls=event.calls,
            gradient_norm=event.gradient_norm,
        )

    def _let_ranks_leave(self) -> None:
        """Ranks that are killed before MPI has finalised leave their shared memory behind."""
        deadline = time.monotonic() + _LAUNCHER_GRACE_S
        with selectors.PollSelector() as selector:
            selector.register(self, selectors.EVENT_READ)
            while self.outcome.exit_code is None and selector.select(deadline - time.monotonic()):
                if not self._read_events() or time.monotonic() > deadline:
                    return

    def _finish(self) -> None:
        assert self._keeper.stdin and self._keeper.stdout
        self.finished = True
        if self._has_ranks and self.outcome.status == "ok":
            self._let_ranks_leave()
        self._keeper.stdin.close()
        try:
            while self.outcome.exit_code is None and self._read_events():
                pass
        finally:
            self._keeper.stdout.close()
            reaped_s = _cpu_of_reaped_children()
            self._keeper.wait()
            self.outcome.cpu_s = _cpu_of_reaped_children() - reaped_s
            self._watcher.kill_survivors()
            self._job.unlink(missing_ok=True)
        self.outcome.log_tail = log_tail(self._log)
        death = explain_death(self.outcome.exit_code, self.outcome.log_tail)
        self._conclude(death.status, death.detail)
        if self._is_followed and self._ready and self.outcome.status != "ok":
            self._keep_memory_of_unfinished_step()
        if not self.outcome.log_tail:
            self._log.unlink()


def _cpu_of_reaped_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def poll(supervisors: Collection[Supervisor]) -> None:
    """Wait briefly for events, then check every limit."""
    with selectors.PollSelector() as selector:
        for supervisor in supervisors:
            selector.register(supervisor, selectors.EVENT_READ, supervisor)
        for key, _ in selector.select(POLL_S):
            key.data.read()
    for supervisor in supervisors:
        if not supervisor.finished:
            supervisor.enforce_limits()


def run_to_end(
    command: Sequence[str], job: Job, limits: Limits, folder: Path | None = None, listener: Listener | None = None
) -> Outcome:
    """The job's file goes in `folder`, which ranks on other nodes must be able to see."""
    with tempfile.TemporaryDirectory(prefix="runbench-", dir=folder) as scratch:
        supervisor = Supervisor(command, job, Path(scratch) / "worker", limits, listener=listener)
        try:
            while not supervisor.finished:
                poll([supervisor])
        finally:
            supervisor.stop("interrupted", "runbench was interrupted")
        return supervisor.outcome


def log_tail(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 8 * _TAIL_BYTES))
        return without_secrets(file.read().decode(errors="replace"))[-_TAIL_BYTES:].strip()


def explain_death(exit_code: int | None, tail: str) -> Ending:
    """For a worker that ended without a word. A refused allocation is a memory limit, and all else a crash."""
    if refusal := _REFUSED_ALLOCATION.search(tail):
        return Ending("out_of_memory", f"an allocation was refused ({refusal[0]})")
    if exit_code is None or exit_code == -signal.SIGKILL:
        cause = "the worker was killed from outside; if the machine ran out of memory, lower --memory-limit"
    elif exit_code < 0:
        name = signal.Signals(-exit_code).name if -exit_code in list(signal.Signals) else f"signal {-exit_code}"
        cause = f"the worker died of {name}"
    else:
        cause = f"the worker exited with status {exit_code} before it had finished"
    if lines := [line for line in tail.splitlines() if line.strip("-=* ")]:  # launchers frame their messages
        cause += f"; its log ends: {lines[-1][-200:]}"
    return Ending("crashed", cause)
