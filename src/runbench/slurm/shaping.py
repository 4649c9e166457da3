"""Shares points out among array tasks, so that engines that are compared share a node."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Hashable, Iterator, Sequence

from runbench.errors import BadOption
from runbench.execution.agenda import PlannedPoint
from runbench.groups import group

Task = list[PlannedPoint]

WARNING_S = 60  # how long before the end SLURM signals a task; the signal can come a minute early
_TASK_MARGIN_S = WARNING_S + 120
_STARTUP_S = 60

# Where a task is too long it is cut along these in turn. None of them parts the engines of one race, or a search.
_CUTS: tuple[Callable[[PlannedPoint], Hashable], ...] = (
    lambda planned: planned.point.problem.hash,
    lambda planned: planned.point.is_within_budget or (planned.point.repeat,),
    lambda planned: planned.point.is_within_budget or planned.point.race,
)


def wall_seconds(task: Sequence[PlannedPoint]) -> int:
    """If every point ran to its limit, in whole minutes."""
    seconds = float(_TASK_MARGIN_S)
    for members in group(task, _search).values():
        first = members[0].point
        is_bounded = all(planned.point.is_within_budget for planned in members)
        if first.budget_s is not None:  # one run may still be starting up when it ends
            seconds += first.budget_s + _STARTUP_S
        if not is_bounded:
            seconds += sum(planned.point.timeout_s + _STARTUP_S for planned in members if planned.runs)
        if first.budget_s is not None and not is_bounded:
            seconds += first.timeout_s  # for the exact reference
    return 60 * math.ceil(seconds / 60)


def _search(planned: PlannedPoint) -> str | None:
    return None if planned.point.budget_s is None else planned.point.problem.hash


def clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def shape_tasks(agenda: Sequence[PlannedPoint], max_time: int, max_array_size: int) -> list[Task]:
    """A task for each problem, cut where it is too long. Beyond the array's size, the least loaded takes the next."""
    pieces = list(_cut(agenda, max_time, depth=0))
    if len(pieces) <= max_array_size:
        return pieces
    loads = [(0, index) for index in range(max_array_size)]
    tasks: list[Task] = [[] for _ in loads]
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


def _cut(agenda: Sequence[PlannedPoint], max_time: int, depth: int) -> Iterator[Task]:
    for piece in group(agenda, _CUTS[depth]).values():
        if (needed := wall_seconds(piece)) <= max_time:
            yield piece
        elif depth + 1 < len(_CUTS):
            yield from _cut(piece, max_time, depth + 1)
        else:
            raise BadOption(
                "slurm",
                f"the engines at {piece[0].point.particulars()} must share a node and may need {clock(needed)}, "
                f"over the profile's max_time of {clock(max_time)}; raise that, or lower --timeout or --budget",
            )
