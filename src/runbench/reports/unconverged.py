"""Finds the runs that lost so much of their norm that their values may be far off."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.gathering import by_series
from runbench.reports.entries import Entry, Number, Phrase
from runbench.verdict.evidence import same_value
from runbench.verdict.policy import LEAST_KEPT_NORM

MEANING = f"kept under {units.percent(LEAST_KEPT_NORM)} of the norm"


def kept_norm(cell: Cell) -> float | None:
    """Return the share of the squared norm that a run kept.

    A run that cannot tell takes the share of one that did the same work by the same rule, and got the same value.
    """
    for run in (cell, *cell.peers) if cell.complete and cell.value is not None else ():
        if run.kept_norm is not None and run.value is not None and same_value(run.value, cell.value or 0.0):
            return run.kept_norm
    return None


def is_unconverged(cell: Cell) -> bool | None:
    """Return whether a run kept too little of its norm, or None if that is unknown."""
    share = kept_norm(cell)
    return None if share is None else share < LEAST_KEPT_NORM


def share_kept(cell: Cell) -> Number:
    """Return an unconverged run's share in percent, rounded down so that it never shows as enough."""
    share = max(0.0, kept_norm(cell) or 0.0)
    digits = units.percent(share).removesuffix("%")
    return Number(digits, share, "%") if share >= 0.01 else Number("1", share, "%", mark="<")


def unconverged_marks(cells: Sequence[Cell]) -> dict[Cell, Entry]:
    """Return a table's marks. Beside one, a run that cannot tell says so, since a blank would pass for converged."""
    marks: dict[Cell, Entry] = {
        cell: Phrase(("kept ", share_kept(cell)), kept_norm(cell)) for cell in cells if is_unconverged(cell)
    }
    if marks:
        marks |= {cell: "unknown" for cell in cells if cell.last_step and kept_norm(cell) is None}
    return marks


def unconverged_notes(cells: Iterable[Cell]) -> list[str]:
    """Return a figure's note on its unconverged runs, with the range of each series' shares."""
    ranges = []
    for series, members in by_series(list(filter(is_unconverged, cells))).items():
        ranges.append(f"{series.name}, {_range_of(members)}")
    return [f"Unconverged runs {MEANING}, so their values may be far off: {'; '.join(ranges)}."] if ranges else []


def _range_of(cells: Sequence[Cell]) -> str:
    shares = sorted(map(share_kept, cells), key=lambda share: share.amount)
    words = " to ".join(dict.fromkeys([str(shares[0]), str(shares[-1])]))
    return f"{words} at {len(cells)} points" if len(cells) > 1 else words
