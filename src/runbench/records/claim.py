"""Keeps two commands from writing to one output, without file locks, which some clusters refuse."""

from __future__ import annotations

import json
import os
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil

from runbench.errors import BadInput
from runbench.files import write_whole
from runbench.records.journal import work_folder

_RENEW_S = 15
_STALE_S = 120  # a claim from another host is known to be dead only by its silence


class Claim:
    """Each writer leaves its own file and then looks for others, so of two at least one backs off."""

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
