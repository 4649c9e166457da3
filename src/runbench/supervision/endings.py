"""Says why a worker died."""

from __future__ import annotations

import re
import signal
from pathlib import Path

from runbench.redaction import without_secrets
from runbench.supervision.outcome import Ending

_TAIL_BYTES = 2000
_REFUSED_ALLOCATION = re.compile(r"memory allocation of \d+ bytes failed|std::bad_alloc|OutOfMemoryError")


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
