"""Gathers records into cells, and cells into the groups that are compared."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from runbench.analysis.cells import Cell
from runbench.analysis.grouping import by_study
from runbench.analysis.series import Series, SeriesKey, name_series, series_key
from runbench.groups import group
from runbench.records.attempts import attempt_rank
from runbench.records.schema import Record
from runbench.work.axes import place_on
from runbench.work.fields import OPERATIONS
from runbench.work.keys import Key, physics_key, tightness, work_key
from runbench.work.truncation import propagates_by_threshold

_OPERATION_ORDER = {operation: position for position, operation in enumerate(OPERATIONS, start=1)}


class _CellKey(NamedTuple):
    """What makes two records repeats of one measurement."""

    work: Key
    series: SeriesKey
    threads: int | None


class _CellOrder(NamedTuple):
    """Study by study, from the easiest work to the hardest. The fields count in this order."""

    study: str
    num_qubits: int
    size: str
    place_in_sweep: tuple[float, ...]
    other_method: int  # 0 for propagation by threshold
    cutoff: float
    tightness: tuple[float, ...]
    picture: str
    operation: int
    pare: float
    series: Series
    threads: int
    work: str  # settles whatever the fields above do not


def _cell_order(cell: Cell) -> _CellOrder:
    record = cell.record
    return _CellOrder(
        study=repr(physics_key(record, record.sweep_axes)),
        num_qubits=record.num_qubits,
        size=record.size,
        place_in_sweep=place_on(record.sweep_axes, record),
        other_method=0 if propagates_by_threshold(record) else 1 + cell.series.position,
        cutoff=record.cutoff or math.inf,
        tightness=tightness(record),
        picture=record.picture,
        operation=_OPERATION_ORDER.get(record.operation or "", 0),
        pare=record.pare or 0,
        series=cell.series,
        threads=record.threads or 0,
        work=repr(work_key(record)),
    )


def make_cells(records: Sequence[Record], by_setting: bool = False) -> list[Cell]:
    """In an order that does not depend on that of the records.

    `by_setting` is for a figure at one threshold, in which each setting of another kind is a series of its own.
    """
    cells = []
    for study in by_study(records, lambda record: record):
        series = name_series(study, by_setting)
        repeats = group(study, lambda each: _CellKey(work_key(each), series_key(each, by_setting), each.threads))
        by_rule: dict[tuple[Key, str | None], list[Cell]] = {}
        for key, members in repeats.items():
            cell = Cell(series[key.series], _one_per_repeat(members))
            cells.append(cell)
            if cell.record.rule_declared:
                cell.peers = peers = by_rule.setdefault((key.work, cell.record.rule), [])
                peers.append(cell)
    return sorted(cells, key=_cell_order)


def _one_per_repeat(records: list[Record]) -> list[Record]:
    """A repeat asked for in two ways, such as with the default thread count and with that number, counts once."""
    attempts = group(records, lambda record: record.repeat)
    return [max(attempts[repeat], key=attempt_rank) for repeat in sorted(attempts)]


def competing(cells: Sequence[Cell]) -> list[Cell]:
    """Without the runs that only serve a reference, whose times mean nothing."""
    return [cell for cell in cells if not cell.record.purpose]


def by_series(cells: Sequence[Cell]) -> dict[Series, list[Cell]]:
    """The cells of each series of one study, in display order."""
    members = group(cells, lambda cell: cell.series)
    return {series: members[series] for series in sorted(members)}


def by_series_across_studies(cells: Sequence[Cell]) -> list[list[Cell]]:
    """A series can have another name in another study, so this goes by its key."""
    groups = group(cells, lambda cell: cell.series.key).values()
    return sorted(groups, key=lambda members: members[0].series)


def by_work(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The cells that did the same work, and so may be ranked against each other."""
    return list(group(cells, lambda cell: work_key(cell.record)).values())


def by_machine(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """By the machine's key. A GPU engine's key names its GPU, so it goes with the CPU engines of its host."""
    cpu_runs = [cell.record.machine for cell in cells if not cell.series.gpu]
    key_of_host = {machine.host: machine.key for machine in cpu_runs if machine.host}

    def key(cell: Cell) -> str:
        machine = cell.record.machine
        return key_of_host.get(machine.host or "", machine.key) if cell.series.gpu else machine.key

    members = group(cells, key)
    return {name: members[name] for name in sorted(members)}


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
