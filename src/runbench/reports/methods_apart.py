"""Across methods equal settings mean nothing, so whatever sets them side by side gives each one's error."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from runbench.analysis.accuracy import assessments, known_errors
from runbench.analysis.cells import Cell
from runbench.analysis.titles import size_name
from runbench.groups import group
from runbench.work.truncation import propagates_by_threshold


def mixes_methods(cells: Sequence[Cell]) -> bool:
    """Or settings of different kinds, which compare no better."""
    return len({(cell.record.method, cell.record.truncated_by) for cell in cells if cell.last_step}) > 1


def error_words(cell: Cell, errors: Mapping[Cell, float]) -> str:
    return f"error {errors[cell]:.1e}" if cell in errors else "error unknown"


def error_notes(cells: Sequence[Cell]) -> list[str]:
    """For a figure of times or memory."""
    if not mixes_methods(cells):
        return []
    errors = known_errors(assessments(cells))
    known, unknown = [], []
    for size, members in group([cell for cell in cells if cell.complete], lambda cell: size_name(cell.record)).items():
        if any(cell in errors for cell in members):
            each = "; ".join(f"{cell.series.name}, {error_words(cell, errors)}" for cell in members)
            known.append(f"At {size}: {each}.")
        else:
            unknown.append(size)
    if unknown or not known:
        known.append(f"Their errors are unknown at {', '.join(unknown)}." if known else "Their errors are unknown.")
    return [" ".join(["These are different methods, whose times compare only at equal error.", *known])]


def quickest_of_each_method(cells: Sequence[Cell]) -> list[Cell]:
    """The quickest engine by threshold, and every run of the others."""
    by_threshold = [cell for cell in cells if propagates_by_threshold(cell.record)]
    quickest = sorted(by_threshold, key=lambda cell: cell.seconds)[:1]
    return quickest + [cell for cell in cells if not propagates_by_threshold(cell.record)]
