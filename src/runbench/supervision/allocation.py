"""What runbench has been given: by the SLURM job that it runs in, and by control groups, as containers set them."""

from __future__ import annotations

import math
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from runbench.units import MIB

_SCONTROL_S = 20
MEMBERSHIP = Path("/proc/self/cgroup")
MOUNT = Path("/sys/fs/cgroup")


def node_count() -> int:
    return int(os.environ.get("SLURM_JOB_NUM_NODES", 1))


def ranks_per_node(ranks: int) -> int:
    return math.ceil(ranks / node_count())


def task_count() -> int:
    return int(os.environ.get("SLURM_NTASKS", 0))


def allocated_memory() -> int | None:
    per_node = int(os.environ.get("SLURM_MEM_PER_NODE", 0))
    per_cpu = int(os.environ.get("SLURM_MEM_PER_CPU", 0)) * int(os.environ.get("SLURM_CPUS_ON_NODE", 1))
    return (per_node or per_cpu) * MIB or None


def allocated_cores(cores: Sequence[Sequence[int]]) -> int:
    """How many of the affinity mask's cores are the job's. A site's "CPUs" are hardware threads, or else cores."""
    cpus = int(os.environ.get("SLURM_CPUS_ON_NODE", 0))
    threads_in_mask = sum(map(len, cores))
    is_confined = threads_in_mask < (os.cpu_count() or 0)
    if not cpus or cpus >= threads_in_mask or (is_confined and cpus >= len(cores)):
        return len(cores)
    if threads_in_mask == len(cores) or not _counts_threads(unless_known=cpus < len(cores)):
        return min(cpus, len(cores))
    return max(1, cpus * len(cores) // threads_in_mask)


def _counts_threads(unless_known: bool) -> bool:
    """Where it counts cores, a node has no more CPUs than its sockets have cores."""
    if os.environ.get("SLURM_THREADS_PER_CORE") == "1":
        return False
    node = os.environ.get("SLURMD_NODENAME")
    description = _show("node", node) if node else ""
    facts = dict(re.findall(r"\b(CPUTot|Sockets|CoresPerSocket)=(\d+)", description))
    if len(facts) < 3:
        return unless_known
    return int(facts["CPUTot"]) > int(facts["Sockets"]) * int(facts["CoresPerSocket"])


def site_setting(name: str) -> str | None:
    """From slurm.conf. None if it cannot be found out."""
    match = re.search(rf"^{name}\s*=\s*(\S+)", _show("config"), re.MULTILINE)
    return match[1] if match else None


def _show(*what: str) -> str:
    try:
        return subprocess.run(["scontrol", "show", *what], capture_output=True, text=True, timeout=_SCONTROL_S).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""


def cgroup_memory_limits() -> Iterator[int]:
    for folder in _cgroup_folders("memory"):
        for name in ("memory.max", "memory.limit_in_bytes"):
            yield from _numbers(folder / name)


def cgroup_cpu_quotas() -> Iterator[float]:
    """In CPUs. A quota leaves every core in the affinity mask, and throttles the threads that use them."""
    for folder in _cgroup_folders("cpu"):
        version_1 = _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        match _numbers(folder / "cpu.max") or version_1:
            case [quota, period]:
                yield quota / period


def _cgroup_folders(controller: str) -> Iterator[Path]:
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
