"""Chooses the thread count at which each series is ranked and drawn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from runbench.analysis.cells import Cell, by_series, by_work
from runbench.analysis.grouping import work_key
from runbench.groups import group
from runbench.work.keys import Key


def at_best_threads(cells: Sequence[Cell]) -> list[Cell]:
    """Keeps one cell per series and piece of work, so that no engine is judged at a thread count that suits it ill."""
    chosen = set()
    for members in by_series(cells).values():
        if len({cell.threads for cell in members}) == 1:
            chosen.update(members)
            continue
        at_best_count = set(_best_thread_count(members))
        for alternatives in by_work(members):
            chosen.add(_choose(alternatives, at_best_count))
    return [cell for cell in cells if cell in chosen]


class _Cost(NamedTuple):
    """The better thread count has the smaller cost. The fields count in this order."""

    shared_seconds: float
    negated_steps: int


def _best_thread_count(cells: list[Cell]) -> list[Cell]:
    """The cells of the count that finishes the most; of those, the quickest on shared work, then the furthest."""
    counts = list(group(cells, lambda cell: cell.threads).values())
    most_finished = max(len(_finished_work(count)) for count in counts)
    finalists = [count for count in counts if len(_finished_work(count)) == most_finished]
    shared_work = set.intersection(*map(_finished_work, finalists))

    def cost(count: list[Cell]) -> _Cost:
        shared_seconds = sum(cell.seconds for cell in count if work_key(cell.record) in shared_work)
        steps = sum(cell.last_step for cell in count)
        return _Cost(shared_seconds, -steps)

    return min(finalists, key=cost)


def _finished_work(cells: list[Cell]) -> set[Key]:
    return {work_key(cell.record) for cell in cells if cell.complete}


def _choose(alternatives: list[Cell], at_best_count: set[Cell]) -> Cell:
    """Where the best count did not finish, or was not tried, the quickest other count stands in."""
    finished = [cell for cell in alternatives if cell.complete]
    candidates = finished or alternatives
    for cell in candidates:
        if cell in at_best_count:
            return cell
    return min(candidates, key=lambda cell: cell.seconds)
