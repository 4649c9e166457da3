"""The cores and memory that are ours to use, and what a record says about the machine."""

from __future__ import annotations

import os
import platform
import socket
import subprocess
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path

import psutil

from runbench.errors import BadInput
from runbench.records.schema import Machine
from runbench.supervision import allocation
from runbench.supervision.device import first_gpu_name
from runbench_drivers.cores import physical_cores

MEMORY_SHARE = 0.75  # the default limit
MOST_MEMORY_SHARE = 0.95  # beyond this the kernel or SLURM would strike first, and kill runbench too
_SLURM_IDS = ("job_id", "array_job_id", "array_task_id", "job_partition", "restart_count")

Core = tuple[int, ...]


def usable_cores() -> list[Core]:
    """The physical cores in the affinity mask, and no more than a SLURM allocation holds or a CPU quota pays for."""
    if not hasattr(os, "sched_getaffinity"):
        return [(core,) for core in range(psutil.cpu_count(logical=False) or 1)]
    cores = physical_cores(os.sched_getaffinity(0))
    return cores[: max(1, int(min([allocation.allocated_cores(cores), *allocation.cgroup_cpu_quotas()])))]


def default_memory_limit() -> int:
    return int(MEMORY_SHARE * usable_memory())


def usable_memory() -> int:
    """The least of the machine's, the control group's and the SLURM allocation's."""
    if platform.system() == "Linux" and not Path("/proc/self/status").exists():
        raise BadInput("/proc is not mounted, so memory can be neither measured nor limited; mount it and run again")
    return min(
        filter(None, (psutil.virtual_memory().total, allocation.allocated_memory(), *allocation.cgroup_memory_limits()))
    )


@cache
def this_machine() -> Machine:
    cpu, cores, gpu = _cpu_model(), psutil.cpu_count(logical=False) or os.cpu_count(), first_gpu_name()
    slurm = {name: value for name in _SLURM_IDS if (value := os.environ.get(f"SLURM_{name.upper()}"))}
    return Machine(
        key=_key(cpu, cores, gpu),
        cpu=cpu,
        cores=cores,
        gpu=gpu,
        memory_bytes=psutil.virtual_memory().total,
        system=f"{platform.system()} {platform.release()} {platform.machine()}",
        host=socket.gethostname(),
        slurm=slurm or None,
    )


def with_gpu(machine: Machine, gpu: str | None) -> Machine:
    """A copy that names the GPU which an engine uses, in place of the machine's first. A CPU engine uses None."""
    if gpu is None:
        return machine.model_copy()
    return machine.model_copy(update={"gpu": gpu, "key": _key(machine.cpu, machine.cores, gpu)})


def _key(cpu: str | None, cores: int | None, gpu: str | None) -> str:
    return ", ".join(filter(None, (cpu, f"{cores} cores", gpu)))


def _cpu_model() -> str:
    if platform.system() == "Darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    pairs = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    info = {name.strip(): " ".join(value.split()) for name, _, value in pairs}
    # Virtual machines give one bare name to several generations, so the numbers belong to the model.
    numbers = "-".join(filter(None, map(info.get, ("cpu family", "model", "CPU implementer", "CPU part"))))
    return f"{info.get('model name', platform.machine())} ({numbers})"


def cpu_ranges(cpus: Iterable[int]) -> str:
    runs = [[cpu for _, cpu in run] for _, run in groupby(enumerate(sorted(cpus)), lambda pair: pair[1] - pair[0])]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def busy_seconds(cpus: Iterable[int]) -> float:
    """All the work that these CPUs have done since boot, a hypervisor's theft included."""
    times = psutil.cpu_times(percpu=True)
    kinds = ("user", "nice", "system", "steal")
    return float(sum(getattr(times[cpu], kind, 0) for cpu in cpus if cpu < len(times) for kind in kinds))
