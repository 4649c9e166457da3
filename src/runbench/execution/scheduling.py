"""Which points go first, which are not worth trying, and which cores each gets."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from runbench.campaign.point import Point
from runbench.execution.agenda import PlannedPoint
from runbench.groups import group
from runbench.records.schema import LIMITS, Record
from runbench.supervision.allocation import ranks_per_node
from runbench.supervision.machine import Core
from runbench.work import keys
from runbench.work.truncation import setting_of, threshold

_AS_GOOD_AS_EXACT = threshold(1e-12).tightness


def longest_first(agenda: list[PlannedPoint]) -> list[PlannedPoint]:
    """A race with repeats moves as a whole, so that its engines stay interleaved."""
    blocks = []
    for race in group(agenda, lambda planned: planned.point.race).values():
        if any(planned.point.repeat for planned in race):
            blocks.append(race)
        else:
            blocks += [[planned] for planned in race]
    blocks.sort(key=lambda block: max(map(_expected_cost, block)), reverse=True)
    return [planned for block in blocks for planned in block]


def _expected_cost(planned: PlannedPoint) -> float:
    """A rough guess, which only orders points."""
    problem = planned.point.problem
    terms = math.exp(min(setting_of(planned.point).tightness, _AS_GOOD_AS_EXACT) / 2)
    return planned.engine.relative_cost * problem.num_qubits * problem.steps * terms / (planned.threads or 1)


class _Limited(NamedTuple):
    """A point that hit a limit."""

    point: Point
    record: Record


class LimitsHit:
    """Remembers the limits that were hit, so that harder points of the same chain need not run into them again."""

    def __init__(self) -> None:
        self._by_chain: dict[keys.Key, dict[keys.Key, _Limited]] = defaultdict(dict)

    def note(self, planned: PlannedPoint, record: Record) -> None:
        point = planned.point
        if record.status in LIMITS:
            self._by_chain[point.chain].setdefault(point.race, _Limited(point, record))

    def cause_to_skip(self, planned: PlannedPoint) -> str | None:
        """Set if the engine has hit a limit, no lower than this point's, on an easier point."""
        point = planned.point
        if not point.skip_after_fail:
            return None
        for easier, record in self._by_chain[point.chain].values():
            if point.is_harder_than(easier) and not planned.has_higher_limit_than(record):
                limit = "time" if record.status == "timeout" else "memory"
                return f"it hit the {limit} limit at {_difference(easier, point)}; --no-skip-after-fail tries it anyway"
        return None


def _difference(easier: Point, point: Point) -> str:
    """The easier point's size or, at the same size, its looser truncation."""
    if easier.problem.size != point.problem.size:
        return easier.problem.size
    looser = []
    if setting_of(easier) != setting_of(point):
        looser.append(easier.setting_as_option())
    if easier.cutoff != point.cutoff:
        looser.append(f"cutoff {easier.cutoff}")
    return ", ".join(looser)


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
