"""Shares a machine's cores and its GPU among the points that run side by side."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.execution.agenda import PlannedPoint
from runbench.supervision.allocation import ranks_per_node
from runbench.supervision.machine import Core


class CorePool:
    """No two points ever hold the same physical core, and only one holds the GPU."""

    def __init__(self, cores: Sequence[Core], jobs: int) -> None:
        self.jobs = jobs
        self._free = list(cores)
        self._holders = 0
        self._gpu_taken = False

    def reserve(self, planned: PlannedPoint) -> list[Core] | None:
        """None if the point has to wait. A point that runs alone gets every core."""
        needed = len(self._free)
        if self.jobs > 1:
            needed = (planned.threads or 1) * ranks_per_node(planned.point.ranks)
        if self._holders >= self.jobs or needed > len(self._free):
            return None
        if planned.engine.gpu and self._gpu_taken:
            return None
        cores, self._free = self._free[:needed], self._free[needed:]
        self._holders += 1
        self._gpu_taken |= planned.engine.gpu
        return cores

    def release(self, planned: PlannedPoint, cores: Sequence[Core]) -> None:
        self._free = sorted([*self._free, *cores])
        self._holders -= 1
        if planned.engine.gpu:
            self._gpu_taken = False
