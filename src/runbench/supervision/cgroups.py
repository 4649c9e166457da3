"""The limits that control groups put on this process, as containers and SLURM set them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

MEMBERSHIP = Path("/proc/self/cgroup")
MOUNT = Path("/sys/fs/cgroup")


def memory_limits() -> Iterator[int]:
    for folder in _folders("memory"):
        for name in ("memory.max", "memory.limit_in_bytes"):
            yield from _numbers(folder / name)


def cpu_quotas() -> Iterator[float]:
    """In CPUs. A quota leaves every core in the affinity mask, and throttles the threads that use them."""
    for folder in _folders("cpu"):
        version_1 = _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        match _numbers(folder / "cpu.max") or version_1:
            case [quota, period]:
                yield quota / period


def _folders(controller: str) -> Iterator[Path]:
    """Our own group's and its ancestors'. In a container, only the root of those may be there to see."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            for folder in (Path(group), *Path(group).parents):
                yield Path(f"{MOUNT}/{controllers}/{folder}")


def _numbers(file: Path) -> list[int]:
    """No limit is written as "max" or as -1."""
    words = file.read_text().split() if os.access(file, os.R_OK) else []
    return [int(word) for word in words if word.isdecimal()]
