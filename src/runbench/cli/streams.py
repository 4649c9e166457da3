"""What the command line prints: data to standard output, and errors and everything else to standard error."""

from __future__ import annotations

import errno
import os
import shutil
import signal
import sys
from typing import TextIO

from runbench.errors import FailedMidway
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


def _is_full_disk(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def explain(error: Exception) -> str:
    if not isinstance(error, OSError):
        return str(error)
    message = error.strerror or str(error)
    if error.filename:
        message = f"{error.filename}: {message}"
    if _is_full_disk(error):
        message += "; finished points are kept, so make room and run the same command again"
    return message


def exit_status(error: Exception) -> int:
    """2 means that the input was bad and that nothing was started."""
    return 1 if isinstance(error, FailedMidway) or _is_full_disk(error) else 2
