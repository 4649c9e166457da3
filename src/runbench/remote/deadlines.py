"""Runs requests side by side, and stops waiting for them in time."""

from __future__ import annotations

import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from runbench.errors import BadInput
from runbench.remote.objects import CONNECTIONS, StoreError


def in_threads(jobs: Sequence[Callable[[], None]], seconds: float, renewed: bool) -> Exception | None:
    """The first failure, after which no job begins; nor does one once the time is up.

    If it is `renewed`, the time begins afresh with each job that ends.
    The threads are daemons, since a store that hangs must not keep runbench from ending.
    """
    waiting, endings = list(reversed(jobs)), queue.SimpleQueue[Exception | None]()

    def work() -> None:
        with suppress(IndexError):
            while True:
                job = waiting.pop()
                try:
                    job()
                except (StoreError, BadInput) as error:
                    endings.put(error)
                    return
                endings.put(None)

    deadline = time.monotonic() + seconds
    for _ in range(min(CONNECTIONS, len(jobs))):
        threading.Thread(target=work, daemon=True).start()
    try:
        for _ in jobs:
            if failure := endings.get(timeout=seconds if renewed else max(0.0, deadline - time.monotonic())):
                return failure
    except queue.Empty:
        return StoreError(TimeoutError())
    finally:
        waiting.clear()
    return None
