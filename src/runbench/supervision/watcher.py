"""Samples the memory of a worker and its descendants from outside."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from runbench.supervision.device import device_bytes

_SEARCH_S = 0.25  # finding descendants reads every process on the machine, so it is done sparingly


class Peaks(NamedTuple):
    """The most that any sample saw."""

    host_bytes: int | None
    device_bytes: int | None
    processes: int


class MemoryWatcher:
    """Follows the processes below one keeper."""

    def __init__(self, keeper_pid: int) -> None:
        self.device_uuid: str | None = None
        self._keeper = psutil.Process(keeper_pid)
        self._processes: dict[int, psutil.Process] = {}
        self._next_search = time.monotonic() + _SEARCH_S
        self._peak, self._device_peak, self._most_processes = 0, 0, 0

    def follow(self, pid: int) -> None:
        with suppress(psutil.Error):
            self._processes.setdefault(pid, psutil.Process(pid))

    def sample(self) -> int:
        if (now := time.monotonic()) > self._next_search:
            with suppress(psutil.Error):
                self._processes |= {child.pid: child for child in self._keeper.children(recursive=True)}
            self._next_search = now + max(_SEARCH_S, 250 * (time.monotonic() - now))
        sizes = []
        for pid, process in list(self._processes.items()):
            try:
                sizes.append(process.memory_info().rss)
            except psutil.Error:
                del self._processes[pid]
        self._peak = max(self._peak, sum(sizes))
        self._most_processes = max(self._most_processes, sum(map(bool, sizes)))
        if self.device_uuid:
            self._device_peak = max(self._device_peak, device_bytes(self.device_uuid, self._processes) or 0)
        return sum(sizes)

    def take_peaks(self) -> Peaks:
        """Since the last call."""
        self.sample()
        peaks = Peaks(self._peak or None, self._device_peak or None, self._most_processes)
        self._peak = self._device_peak = self._most_processes = 0
        return peaks

    def kill_survivors(self) -> None:
        """For systems where the keeper cannot adopt orphans, and for a keeper that was itself killed."""
        for process in self._processes.values():
            with suppress(psutil.Error):
                process.kill()
