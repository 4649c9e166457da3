"""Keeps the garbage collector out of imports, bulk reading and analysis."""

from __future__ import annotations

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_rarely() -> None:
    """Make the collector run seldom, and skip its last pass at exit. For a process that is runbench's own.

    Scanning the libraries that a short command imports would take a fifth of its time.
    """
    gc.set_threshold(50_000, 2, 2)  # full collections still come often enough to free finished figures
    atexit.register(gc.freeze)


@contextmanager
def collector_paused() -> Iterator[None]:
    """What these make stays in use, and scanning it again and again would take longer than making it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
