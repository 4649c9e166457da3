"""What a container or a site allows, read from stand-ins for their files and settings."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from runbench.supervision import allocation, launcher, machine


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "400000 100000"}, 4),
        ("0::/pod/job", {"pod/cpu.max": "250000 100000", "pod/job/cpu.max": "max 100000"}, 2),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        (
            "4:cpu,cpuacct:/docker/1",
            {"cpu,cpuacct/cpu.cfs_quota_us": "3000", "cpu,cpuacct/cpu.cfs_period_us": "1000"},
            3,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_engines_get_no_more_threads_than_a_cpu_quota_pays_for(monkeypatch, membership, files, cores):
    for name, text in {"membership": membership, **files}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"{text}\n")
    monkeypatch.setattr(allocation, "MEMBERSHIP", Path("membership"))
    monkeypatch.setattr(allocation, "MOUNT", Path.cwd())
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    monkeypatch.setattr(machine, "physical_cores", lambda cpus: [(cpu,) for cpu in cpus])
    assert len(machine.usable_cores()) == cores


@pytest.mark.parametrize(
    ("default", "library", "has_pmix", "start"),
    [
        ("pmix", "MPICH", True, "srun --kill"),
        ("cray_shasta", "Open MPI v5", False, "srun --kill"),
        ("none", "MPICH", True, "srun --mpi=pmi2"),
        ("none", "Open MPI v5", True, "srun --mpi=pmix"),
        ("none", "Open MPI v5", False, "env OMPI_MCA"),
    ],
)
def test_srun_is_told_an_mpi_only_where_the_site_has_no_default(monkeypatch, default, library, has_pmix, start):
    Path("srun").symlink_to(shutil.which("true" if has_pmix else "false"))
    Path("mpiexec").symlink_to(shutil.which("true"))
    monkeypatch.setenv("PATH", str(Path.cwd()))
    monkeypatch.setenv("SLURM_NTASKS", "2")
    monkeypatch.setattr(launcher, "site_setting", {"MpiDefault": default}.get)
    monkeypatch.setattr(launcher, "_ASK_LIBRARY", f"print({library!r})")
    monkeypatch.setattr(launcher, "_mpi_option", launcher._mpi_option.__wrapped__)
    assert " ".join(launcher.mpi_launcher(sys.executable, 2)).startswith(start)
