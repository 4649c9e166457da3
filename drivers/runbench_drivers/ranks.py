"""The processes that share one point: a single one, or the ranks of an MPI world."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, TypeVar

from runbench_drivers.cores import physical_cores
from runbench_drivers.driver import Driver, Unavailable

T = TypeVar("T")


class World:
    """A world of one."""

    communicator: Any = None
    rank = 0

    def barrier(self) -> None:
        pass

    def gather(self, item: T) -> list[T]:
        """Every rank's item, on every rank."""
        return [item]

    def leave(self, code: int) -> None:
        # Freeing a large operator term by term can take as long as a step.
        os._exit(code)


class Guard:
    """A process that holds the memory limit on this node. Start it before MPI, after which a fork is unsafe."""

    def __init__(self, limit_bytes: int, events: int) -> None:
        import subprocess

        command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("rank_guard.py")), str(limit_bytes)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=events, text=True)
        self.watch([os.getpid()])

    def watch(self, pids: Iterable[int]) -> None:
        print(*pids, file=self._process.stdin, flush=True)

    def dismiss(self) -> None:
        self._process.communicate()


class MpiWorld(World):
    """The ranks that a launcher started. It refuses a build or a world that would repeat the problem."""

    def __init__(self, driver: type[Driver], ranks: int, cpus: Collection[int], guard: Guard) -> None:
        if not driver.built_with_mpi():
            raise Unavailable(
                f"this build of {driver.name} has no MPI, so every rank would repeat the whole problem; "
                f"name an MPI build as {driver.name}@/path/to/python"
            )
        from mpi4py import MPI

        self._finalize = MPI.Finalize
        self.communicator = MPI.COMM_WORLD
        self.rank = self.communicator.Get_rank()
        if (size := self.communicator.Get_size()) != ranks:
            raise Unavailable(
                f"{ranks} ranks were launched but MPI's world has {size}: the launcher does not match "
                "the MPI library; name the right one in RUNBENCH_MPI_LAUNCHER, or for srun in SLURM_MPI_TYPE"
            )
        self._take_own_cores(cpus)
        self._guard_node(guard)

    def _guard_node(self, guard: Guard) -> None:
        """The limit holds for all the ranks on a node together, and the first one's guard watches them."""
        host = os.uname().nodename
        pids = [pid for other, pid in self.gather((host, os.getpid())) if other == host]
        if pids[0] == os.getpid():
            guard.watch(pids)
        else:
            guard.dismiss()

    def _take_own_cores(self, allowed: Collection[int]) -> None:
        """Ranks that were left on one set of CPUs would pin their threads to the same ones."""
        if not hasattr(os, "sched_getaffinity"):
            return
        cpus = sorted(os.sched_getaffinity(0).intersection(allowed) or os.sched_getaffinity(0))
        place = (os.uname().nodename, cpus)
        sharers = [rank for rank, other in enumerate(self.gather(place)) if other == place]
        cores = physical_cores(cpus)
        if share := len(cores) // len(sharers):
            start = sharers.index(self.rank) * share
            os.sched_setaffinity(0, [cpu for core in cores[start : start + share] for cpu in core])

    def barrier(self) -> None:
        self.communicator.Barrier()

    def gather(self, item: T) -> list[T]:
        return list(self.communicator.allgather(item))

    def leave(self, code: int) -> None:
        if code:
            self.communicator.Abort(code)
        self._finalize()
        super().leave(code)
