"""The command line that starts a worker, alone or as MPI ranks."""

from __future__ import annotations

import os
import shlex
import shutil
from pathlib import Path

import runbench_drivers
from runbench.supervision.machine import node_count, ranks_per_node

_LAUNCH = str(Path(runbench_drivers.__file__).with_name("launch.py"))
_UNBOUND = ("OMPI_MCA_hwloc_base_binding_policy=none", "PRTE_MCA_hwloc_default_binding_policy=none")


def worker_command(python: str, ranks: int = 1, threads: int = 1) -> list[str]:
    """The job's path goes last."""
    return [*(mpi_launcher(python, ranks, threads) or () if ranks > 1 else ()), python, _LAUNCH]


def mpi_launcher(python: str, ranks: int, threads: int) -> list[str] | None:
    if chosen := os.environ.get("RUNBENCH_MPI_LAUNCHER"):
        return [*shlex.split(chosen), "-n", str(ranks)]
    if node_count() > 1 or int(os.environ.get("SLURM_NTASKS", 0)) >= ranks:
        shape = [f"--ntasks={ranks}", f"--ntasks-per-node={ranks_per_node(ranks)}"]
        return ["srun", "--mpi=pmi2", "--kill-on-bad-exit=1", "--cpu-bind=none", f"--cpus-per-task={threads}", *shape]
    mpiexec = shutil.which("mpiexec", path=str(Path(python).parent)) or shutil.which("mpiexec")
    # Open MPI would bind each rank, with all its threads, to one core; the ranks share out the cores themselves.
    return ["env", *_UNBOUND, mpiexec, "-n", str(ranks)] if mpiexec else None
