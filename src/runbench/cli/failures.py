"""What the command line says of an error, and the exit status that goes with it."""

from __future__ import annotations

import errno

from runbench.errors import FailedMidway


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
