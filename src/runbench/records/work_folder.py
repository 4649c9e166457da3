"""What stands beside an output while it is written: the writer's claim on it, and a journal for each running point."""

from __future__ import annotations

import json
import os
import socket
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import psutil

from runbench.errors import BadInput
from runbench.files import write_whole
from runbench.records.schema import Progress, Record, Step


def work_folder(output: Path) -> Path:
    return output.with_name(f"{output.name}.work")


class Journal:
    """A line for the record, and one for each thing that is learnt after it."""

    def __init__(self, output: Path, attempt: str) -> None:
        self.path = work_folder(output) / f"{attempt}.journal"

    def note_record(self, record: Record) -> None:
        self._append(record.line())

    def note_step(self, step: Step) -> None:
        self._append(json.dumps(asdict(step)) + "\n")

    def note_progress(self, progress: Progress) -> None:
        self._append(json.dumps({"progress": asdict(progress)}) + "\n")

    def _append(self, line: str) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(line)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


def journals(output: Path) -> list[Path]:
    return sorted(work_folder(output).glob("*.journal"))


def replay(journal: Path) -> Record | None:
    """The point as far as it got, as an `interrupted` record."""
    record = None
    with suppress(FileNotFoundError, ValueError):  # finished meanwhile, or ends in a torn line
        for line in journal.read_bytes().splitlines():
            fields = json.loads(line)
            if "schema" in fields:
                record = Record.model_validate(fields)
            elif record and "progress" in fields:
                record.progress = Progress(**fields["progress"])
            elif record:
                record.steps.append(Step(**fields))
                record.progress = None
    if record:
        record.status, record.detail = "interrupted", "runbench was killed, or is still running this point"
    return record


_RENEW_S = 15
_STALE_S = 120  # a claim from another host is known to be dead only by its silence


class Claim:
    """Keeps two commands from writing to one output, without file locks, which some clusters refuse.

    Each writer leaves its own file and then looks for others, so of two at least one backs off.
    """

    def __init__(self, output: Path, sole_writer: bool) -> None:
        host = socket.gethostname()
        self.path = work_folder(output) / f"{host}-{os.getpid()}-{id(self):x}.claim"
        write_whole(self.path, json.dumps([host, os.getpid(), _birth(os.getpid())]))
        self._renewed = time.monotonic()
        for other in set(self.path.parent.glob("*.claim")) - {self.path}:
            if not sole_writer and (holder := _live_holder(other)):
                self.release()
                raise BadInput(f"another runbench ({holder}) is writing to {output}; wait, or choose another --output")
            other.unlink(missing_ok=True)

    def renew(self) -> None:
        if time.monotonic() - self._renewed > _RENEW_S:
            self._renewed = time.monotonic()
            os.utime(self.path)

    def release(self) -> None:
        self.path.unlink(missing_ok=True)


def is_being_written(output: Path) -> bool:
    return any(map(_live_holder, work_folder(output).glob("*.claim")))


def _birth(pid: int) -> float | None:
    """Seconds after boot, which tells a process from a later one with its number."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return process.create_time() - psutil.boot_time()
    return None


def _live_holder(claim: Path) -> str | None:
    with suppress(OSError, ValueError):
        host, pid, birth = json.loads(claim.read_bytes())
        if host == socket.gethostname():
            alive = (current := _birth(pid)) is not None and abs(current - birth) < 2
        else:
            alive = time.time() - claim.stat().st_mtime < _STALE_S
        return f"process {pid} on {host}" if alive else None
    return None
