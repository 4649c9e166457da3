"""How a check names the runs that it is about."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.analysis.cells import Cell
from runbench.analysis.titles import describe, place_name, size_name

_MOST_NAMED = 3


def first_few(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    listing = "; ".join(distinct[:_MOST_NAMED])
    if len(distinct) > _MOST_NAMED:
        listing += f"; and {len(distinct) - _MOST_NAMED} more"
    return listing


def where(cell: Cell) -> str:
    return f"{cell.series.name} at {size_and_place(cell)}"


def size_and_place(cell: Cell) -> str:
    return ", ".join(filter(None, (f"size {size_name(cell.record)}", place_name(cell.record))))


def study_title(cell: Cell) -> str:
    return describe(cell.record, size=False, atol=False, task=False, along=cell.record.sweep_axes)
