"""The command line that starts a worker, alone or as MPI ranks."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import runbench_drivers
from runbench.supervision.allocation import node_count, ranks_per_node, site_setting, task_count

_LAUNCH = str(Path(runbench_drivers.__file__).with_name("launch.py"))
# Open MPI would bind each rank, with all its threads, to one core, and in a job of one task it would find one slot.
# runbench has counted the cores, and the ranks share them out themselves.
_FOR_OPEN_MPI = (
    "OMPI_MCA_hwloc_base_binding_policy=none",
    "PRTE_MCA_hwloc_default_binding_policy=none",
    "OMPI_MCA_rmaps_base_oversubscribe=1",
    "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
)
_ASK_LIBRARY = "import mpi4py; mpi4py.rc.initialize = False; from mpi4py import MPI; print(MPI.Get_library_version())"


def worker_command(python: str, ranks: int = 1) -> list[str]:
    """The job's path goes last."""
    return [*(mpi_launcher(python, ranks) or () if ranks > 1 else ()), python, _LAUNCH]


def mpi_launcher(python: str, ranks: int) -> list[str] | None:
    if chosen := os.environ.get("RUNBENCH_MPI_LAUNCHER"):
        return [*shlex.split(chosen), "-n", str(ranks)]
    has_tasks = node_count() > 1 or task_count() >= ranks
    if has_tasks and (mpi_option := _mpi_option(python)) is not None:
        return _srun(mpi_option, ranks)
    mpiexec = shutil.which("mpiexec", path=str(Path(python).parent)) or shutil.which("mpiexec")
    return ["env", *_FOR_OPEN_MPI, mpiexec, "-n", str(ranks)] if mpiexec else None


def _srun(mpi_option: Sequence[str], ranks: int) -> list[str]:
    """The step gets all the job's CPUs, whether SLURM counts threads or cores, and may share them with other steps."""
    shape = [f"--nodes={min(ranks, node_count())}", f"--ntasks={ranks}", f"--ntasks-per-node={ranks_per_node(ranks)}"]
    return ["srun", *mpi_option, "--kill-on-bad-exit=1", "--overlap", "--whole", "--cpu-bind=none", *shape]


@cache
def _mpi_option(python: str) -> tuple[str, ...] | None:
    """The site's default, or the user's, stands. With none each rank would be alone, so the library's own is named.

    None if srun cannot start this library's ranks.
    """
    if "SLURM_MPI_TYPE" in os.environ or site_setting("MpiDefault") not in ("none", "(null)"):
        return ()
    library = subprocess.run([python, "-c", _ASK_LIBRARY], capture_output=True, text=True, errors="replace").stdout
    if "Open MPI" not in library:
        return ("--mpi=pmi2",)
    # `srun --mpi=list` names PMIx even where its library is missing.
    trial = subprocess.run([*_srun(["--mpi=pmix"], 1), "true"], stdin=subprocess.DEVNULL, capture_output=True)
    return ("--mpi=pmix",) if trial.returncode == 0 else None
