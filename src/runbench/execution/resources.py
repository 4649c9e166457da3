"""The threads and memory that a point gets out of what there is."""

from __future__ import annotations

from dataclasses import dataclass

from runbench import units
from runbench.campaign.point import Point
from runbench.errors import BadOption
from runbench.supervision import machine
from runbench.supervision.allocation import ranks_per_node


@dataclass(frozen=True)
class Resources:
    """What the points run on. None stands for what a login node cannot know."""

    cores: int | None
    memory: int | None
    jobs: int
    machine_key: str | None  # None: a record from any node of the cluster will do

    @classmethod
    def here(cls, jobs: int, any_machine: bool = False) -> Resources:
        cores, memory = len(machine.usable_cores()), machine.usable_memory()
        if jobs > cores:
            raise BadOption("jobs", f"{jobs} jobs need a core each, and {units.plural(cores, 'core')} can be used here")
        key = None if any_machine else machine.this_machine().key
        return cls(cores, memory, jobs, key)

    def machine_key_for(self, gpu_name: str | None) -> str | None:
        """A GPU engine's key names the GPU that it uses."""
        if self.machine_key is None or gpu_name is None:
            return self.machine_key
        return machine.with_gpu(machine.this_machine(), gpu_name).key

    def threads_for(self, point: Point) -> int | None:
        """By default a job's share of the cores. A count that was asked for is cut down to the cores, if it may be."""
        if self.cores is None:
            return point.threads
        cores_per_rank = max(1, self.cores // ranks_per_node(point.ranks))
        if point.threads is None:
            return max(1, cores_per_rank // self.jobs)
        if needs_all_its_threads(point):
            return point.threads
        return min(point.threads, cores_per_rank)

    def memory_limit_for(self, point: Point) -> int | None:
        """A job's share of the limit, which is never so high that the kernel or SLURM would strike first."""
        if self.memory is None:
            return point.memory_limit and point.memory_limit // self.jobs
        wanted = point.memory_limit or machine.MEMORY_SHARE * self.memory
        return int(min(wanted, machine.MOST_MEMORY_SHARE * self.memory)) // self.jobs

    def lowered_memory_limit(self, point: Point) -> float | None:
        """What its --memory-limit comes down to, if it asks for more than there is."""
        if self.memory is None or point.memory_limit is None:
            return None
        most = machine.MOST_MEMORY_SHARE * self.memory
        return most if point.memory_limit > most else None


def needs_all_its_threads(point: Point) -> bool:
    """A rung of an operations or rank ladder means nothing with fewer threads than it names."""
    return point.operation is not None or point.ranks > 1
