"""Across methods equal settings mean nothing, so whatever sets them side by side gives each one's error."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from runbench.analysis.cells import Cell
from runbench.analysis.gathering import by_series
from runbench.analysis.titles import size_name
from runbench.verdict.questions import known_errors, questions


def mixes_methods(cells: Sequence[Cell]) -> bool:
    """Or settings of different kinds, which compare no better."""
    return len({(cell.record.method, cell.record.truncated_by) for cell in cells if cell.last_step}) > 1


def error_words(cell: Cell, errors: Mapping[Cell, float]) -> str:
    return f"error {errors[cell]:.1e}" if cell in errors else "error unknown"


def error_notes(cells: Sequence[Cell]) -> list[str]:
    """For a figure of times or memory."""
    if not mixes_methods(cells):
        return []
    errors = known_errors(questions(cells))
    finished = [cell for cell in cells if cell.complete]
    known = dict.fromkeys(size_name(cell.record) for cell in finished if cell in errors)
    unknown = dict.fromkeys(size_name(cell.record) for cell in finished if size_name(cell.record) not in known)
    note = "These are different methods, whose times compare only at equal error."
    if not known:
        return [f"{note} Their errors are unknown."]
    worst = []
    for series, members in by_series([cell for cell in finished if size_name(cell.record) in known]).items():
        cell = max(members, key=lambda each: errors.get(each, math.inf))
        worst.append(f"{series.name}, {error_words(cell, errors)}")
    note += f" The worst at size {', '.join(known)}: {'; '.join(worst)}."
    return [f"{note} Their errors are unknown at {', '.join(unknown)}." if unknown else note]
