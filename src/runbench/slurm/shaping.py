"""Shares points out among array tasks, so that engines that are compared share a node."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Hashable, Iterator, Sequence

from runbench.errors import BadOption
from runbench.execution.agenda import PlannedPoint
from runbench.groups import group

WARNING_S = 60  # how long before the end SLURM signals a task; the signal can come a minute early
_TASK_MARGIN_S = WARNING_S + 120
_STARTUP_S = 60
_EXACT_REFERENCE_S = 900

# Where a task is too long it is cut along these in turn. None of them parts the engines of one race.
_CUTS: tuple[Callable[[PlannedPoint], Hashable], ...] = (
    lambda item: item.point.problem.hash,
    lambda item: item.point.repeat,
    lambda item: (item.point.atol, item.point.cutoff, item.point.operation, item.point.picture, item.point.pare),
)


def wall_seconds(task: Sequence[PlannedPoint]) -> int:
    """If every point ran to its limit, in whole minutes."""
    references = {
        item.point.problem.hash for item in task if item.point.command == "accuracy" and item.point.reference is None
    }
    points = sum(item.point.timeout_s + _STARTUP_S for item in task if item.runs)
    return 60 * math.ceil((points + _EXACT_REFERENCE_S * len(references) + _TASK_MARGIN_S) / 60)


def clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def shape_tasks(items: Sequence[PlannedPoint], max_time: int, max_array_size: int) -> list[list[PlannedPoint]]:
    pieces = list(_cut(items, max_time, depth=0))
    if len(pieces) <= max_array_size:
        return pieces
    loads = [(0, index) for index in range(max_array_size)]
    tasks: list[list[PlannedPoint]] = [[] for _ in loads]
    for piece in pieces:
        load, index = loads[0]
        tasks[index] += piece
        heapq.heapreplace(loads, (load + wall_seconds(piece), index))
    if (longest := max(map(wall_seconds, tasks))) > max_time:
        raise BadOption(
            "slurm",
            f"{max_array_size} tasks would need {clock(longest)} each, over the profile's max_time of "
            f"{clock(max_time)}; raise max_array_size or max_time, or lower --timeout",
        )
    return tasks


def _cut(items: Sequence[PlannedPoint], max_time: int, depth: int) -> Iterator[list[PlannedPoint]]:
    for piece in group(items, _CUTS[depth]).values():
        if (needed := wall_seconds(piece)) <= max_time:
            yield piece
        elif depth + 1 < len(_CUTS):
            yield from _cut(piece, max_time, depth + 1)
        else:
            raise BadOption(
                "slurm",
                f"the engines at {piece[0].point.particulars()} must share a node and may need {clock(needed)}, "
                f"over the profile's max_time of {clock(max_time)}; raise that, or lower --timeout",
            )
