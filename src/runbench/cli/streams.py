"""Data goes to standard output, everything else to standard error."""

from __future__ import annotations

import os
import shutil
import signal
import sys
from typing import TextIO

from runbench.text import printable


def _discard(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def emit(data: str | bytes) -> None:
    try:
        sys.stdout.buffer.write(data.encode(errors="replace") if isinstance(data, str) else data)
        sys.stdout.flush()
    except BrokenPipeError:
        _discard(sys.stdout)
        raise SystemExit(128 + signal.SIGPIPE) from None


def say(words: str) -> None:
    """A campaign goes on when nobody is listening."""
    try:
        print(printable(words), file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None
