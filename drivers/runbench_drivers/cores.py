"""Which logical CPUs share a physical core, and how long this process has waited for one."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def physical_cores(cpus: Iterable[int]) -> list[tuple[int, ...]]:
    cores: dict[str, list[int]] = {}
    for cpu in sorted(cpus):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        cores.setdefault(siblings.read_text() if siblings.exists() else f"#{cpu}", []).append(cpu)
    return [tuple(core) for core in cores.values()]


def waits_by_thread() -> dict[str, float]:
    """Return the seconds for which each thread could have run, but another had its core. Empty outside Linux.

    Unlike CPU time, this shows other work on the machine even where an engine's remaining threads spin meanwhile.
    """
    waits = {}
    with suppress(OSError), os.scandir("/proc/self/task") as threads:
        for thread in threads:
            with suppress(OSError):  # it has ended
                waits[thread.name] = int(Path(thread.path, "schedstat").read_bytes().split()[1]) / 1e9
    return waits
