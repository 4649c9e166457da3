"""Runs one worker under a time and a memory limit, and collects what it reports."""

from __future__ import annotations

import json
import math
import os
import selectors
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from runbench import units
from runbench.records.schema import Status
from runbench.supervision.endings import explain_death, log_tail, without_secrets
from runbench.supervision.watcher import MemoryWatcher

STARTUP_LIMIT_S = 600.0
POLL_S = 0.04
_KEEPER = str(Path(__file__).with_name("keeper.py"))
_LAUNCHER_GRACE_S = 3

Event = dict[str, Any]


@dataclass(frozen=True)
class Limits:
    timeout_s: float  # from the end of warm-up
    memory_bytes: int


@dataclass
class Outcome:
    status: Status | None = None  # None while the worker runs
    detail: str | None = None
    exit_code: int | None = None
    log_tail: str = ""
    memory_exact: bool = True
    steps: list[Event] = field(default_factory=list)
    result: Event = field(default_factory=dict)


class Supervisor:
    """`files` is the path, less its suffix, of the worker's job and log."""

    def __init__(
        self,
        command: Sequence[str],
        job: Event,
        files: Path,
        limits: Limits,
        cpus: Collection[int] = (),
        on_event: Callable[[Event], None] = lambda event: None,
    ) -> None:
        self.limits, self.on_event = limits, on_event
        self.outcome = Outcome()
        self.finished = False
        self._ranks = job.get("ranks", 1)
        self._job, self._log = files.with_suffix(".job"), files.with_suffix(".log")
        self._job.write_text(json.dumps(job))
        grace = _LAUNCHER_GRACE_S if self._ranks > 1 else 0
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
        self._deadline = time.monotonic() + STARTUP_LIMIT_S

    def fileno(self) -> int:
        assert self._keeper.stdout
        return self._keeper.stdout.fileno()

    def read(self) -> None:
        if not self._read_events() or self.outcome.status or self.outcome.exit_code is not None:
            self._finish()

    def enforce_limits(self) -> None:
        if (resident := self._watcher.sample()) > self.limits.memory_bytes:
            self.stop("out_of_memory", self._over_memory(resident))
        elif time.monotonic() > self._deadline:
            if self._ready:
                self.stop("timeout", f"it passed the limit of {self.limits.timeout_s:g} s {self._progress()}")
            else:
                self.stop("error", f"it did not finish starting up in {STARTUP_LIMIT_S:g} s")

    def stop(self, status: Status, detail: str) -> None:
        if not self.finished:
            self._conclude(status, detail)
            self._finish()

    def _conclude(self, status: Status, detail: str | None) -> None:
        if self.outcome.status is None:
            self.outcome.status, self.outcome.detail = status, detail

    def _progress(self) -> str:
        if not self._ready:
            return "while starting up"
        return f"after step {self.outcome.steps[-1]['step']}" if self.outcome.steps else "before finishing a step"

    def _over_memory(self, resident: int) -> str:
        limit = units.memory(self.limits.memory_bytes)
        return f"it reached {units.memory(resident)}, over the limit of {limit}, {self._progress()}"

    def _read_events(self) -> bool:
        chunk = os.read(self.fileno(), 1 << 20)
        self._unread += chunk
        if b"\n" in chunk:
            *lines, self._unread = self._unread.split(b"\n")
            for line in filter(None, lines):
                self._receive(bytes(line))
        return bool(chunk)

    def _receive(self, line: bytes) -> None:
        try:
            event = json.loads(line)
            kind = event["event"]
        except (ValueError, TypeError, KeyError):  # an MPI launcher's or a start-up script's own output
            with self._log.open("ab") as log:
                log.write(line + b"\n")
            return
        if kind == "spawned":
            self._watcher.follow(event["pid"])
        elif kind == "exited":
            self.outcome.exit_code = event["code"]
        elif kind == "ready":
            self._on_ready(event)
        elif kind == "step":
            self._on_step(event)
        elif kind == "done":
            self.outcome.result = event
            self._conclude("ok", None)
        elif kind == "failed":
            self._conclude(event["status"], " ".join(without_secrets(event["detail"]).split())[:500])

    def _on_ready(self, event: Event) -> None:
        self._ready, self._deadline = True, time.monotonic() + self.limits.timeout_s
        for host, pid in event["processes"]:
            if host == socket.gethostname():
                self._watcher.follow(pid)  # srun's ranks are not our descendants
        self._watcher.device_uuid = event["device_uuid"]
        self._watcher.take_peaks()
        event["baseline_rss_bytes"] = event["baseline_rss_bytes"] or self._watcher.sample() or None
        self.on_event(event)

    def _on_step(self, event: Event) -> None:
        if self.outcome.status in ("out_of_memory", "error"):
            return
        sampled, event["peak_nvml_bytes"], processes = self._watcher.take_peaks()
        peak = event["peak_rss_bytes"]
        if self._ranks == 1 and (peak or 0) > self.limits.memory_bytes:  # whether or not a sample caught it
            self._conclude("out_of_memory", self._over_memory(peak))
        elif not math.isfinite(event["value"]):
            self._conclude("error", f"its value at step {event['step']} is {event['value']}")
        else:
            has_children = self._ranks == 1 and processes > 1  # which the kernel's figure omits
            event["process_memory_exact"] = event["process_peak_rss_bytes"] is not None and not has_children
            if peak is None or has_children:
                self.outcome.memory_exact = False
                event["peak_rss_bytes"] = max(peak or 0, sampled or 0) or None
            self.outcome.steps.append(event)
            self.on_event(event | {"memory_exact": self.outcome.memory_exact})

    def _finish(self) -> None:
        assert self._keeper.stdin and self._keeper.stdout
        self.finished = True
        self._keeper.stdin.close()
        try:
            while self.outcome.exit_code is None and self._read_events():
                pass
        finally:
            self._keeper.stdout.close()
            self._keeper.wait()
            self._watcher.kill_survivors()
            self._job.unlink(missing_ok=True)
        self.outcome.log_tail = log_tail(self._log)
        self._conclude(*explain_death(self.outcome.exit_code, self.outcome.log_tail))
        if not self.outcome.log_tail:
            self._log.unlink()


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


def run_to_end(command: Sequence[str], job: Event, limits: Limits) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="runbench-") as folder:
        supervisor = Supervisor(command, job, Path(folder) / "worker", limits)
        try:
            while not supervisor.finished:
                poll([supervisor])
        finally:
            supervisor.stop("interrupted", "runbench was interrupted")
        return supervisor.outcome
