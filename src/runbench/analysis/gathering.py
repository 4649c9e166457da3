"""Gathers records into cells, and puts those in order."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from runbench.analysis.cells import Cell
from runbench.analysis.grouping import by_family, work_key
from runbench.analysis.series import Series, SeriesKey, name_series, series_key
from runbench.groups import group
from runbench.records.attempts import attempt_rank
from runbench.records.schema import Record
from runbench.work.axes import place_on
from runbench.work.fields import OPERATIONS
from runbench.work.keys import Key, physics_key, tightness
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
    for study in by_family(records, lambda record: record):
        series = name_series(study, by_setting)
        repeats = group(study, lambda each: _CellKey(work_key(each), series_key(each, by_setting), each.threads))
        for key, members in repeats.items():
            cells.append(Cell(series[key.series], _one_per_repeat(members)))
    return sorted(cells, key=_cell_order)


def _one_per_repeat(records: list[Record]) -> list[Record]:
    """A repeat asked for in two ways, such as with the default thread count and with that number, counts once."""
    attempts = group(records, lambda record: record.repeat)
    return [max(attempts[repeat], key=attempt_rank) for repeat in sorted(attempts)]
