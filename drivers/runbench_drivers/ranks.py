"""The processes that share one point: a single one, or the ranks of an MPI world."""

from __future__ import annotations

import os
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


class MpiWorld(World):
    """The ranks that a launcher started. It refuses a build or a world that would repeat the problem."""

    def __init__(self, driver: type[Driver], ranks: int) -> None:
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
                "the MPI library; name the right one in RUNBENCH_MPI_LAUNCHER"
            )
        self._take_own_cores()

    def _take_own_cores(self) -> None:
        """Ranks that were left on one set of CPUs would pin their threads to the same ones."""
        if not hasattr(os, "sched_getaffinity"):
            return
        cpus = sorted(os.sched_getaffinity(0))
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
