"""Which logical CPUs share a physical core."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path


def physical_cores(cpus: Iterable[int]) -> list[tuple[int, ...]]:
    cores: dict[str, list[int]] = {}
    for cpu in sorted(cpus):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        cores.setdefault(siblings.read_text() if siblings.exists() else f"#{cpu}", []).append(cpu)
    return [tuple(core) for core in cores.values()]
