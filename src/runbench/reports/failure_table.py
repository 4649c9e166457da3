"""The table of what did not finish, and why."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from runbench.analysis.cells import Cell
from runbench.analysis.grouping import one_size_key
from runbench.analysis.series import Series
from runbench.analysis.titles import describe, place_name, size_name
from runbench.groups import group
from runbench.records.schema import MISSED, Record, Status
from runbench.reports.table import Row, Table
from runbench.work.truncation import setting_of

_MOST_PLACES_NAMED = 3


class _Cause(NamedTuple):
    """Failures that share this share a row."""

    series: Series
    status: Status
    detail: str | None


def failure_tables(cells: Sequence[Cell]) -> list[Table]:
    """Every repeat that did not finish is accounted for, even in a cell that did. To miss the target is a result."""
    failures: dict[_Cause, list[Record]] = {}
    for cell in cells:
        for record in cell.records:
            if record.status != "ok" and record.detail != MISSED:
                cause = _Cause(cell.series, record.status, record.detail)
                failures.setdefault(cause, []).append(record)
    by_short_name = group((cell.record for cell in cells if failures), _short_name)
    ambiguous = {name for name, own in by_short_name.items() if len({one_size_key(each).question for each in own}) > 1}
    rows = [_failure_row(cause, _places(records, ambiguous)) for cause, records in failures.items()]
    return [Table.of("Points that did not finish", rows)] if rows else []


def _short_name(record: Record) -> str:
    return record.circuit or f"{record.model} {size_name(record)}"


def _places(records: list[Record], ambiguous: set[str]) -> list[str]:
    """A sweep's problem is named once. A search's setting is given, since at another the engine may have finished."""

    def subject(record: Record) -> str:
        name = _short_name(record)
        return describe(record, atol=False, task=False, along=record.sweep_axes) if name in ambiguous else name

    def place(record: Record) -> str:
        has_setting = record.request and record.truncated_by and record.status not in ("unsupported", "unavailable")
        return ", ".join(filter(None, (place_name(record), str(setting_of(record)) if has_setting else "")))

    places = []
    for name, own in group(records, subject).items():
        first, *others = dict.fromkeys(map(place, own))
        places += [f"{name} at {first}" if first else name, *filter(None, others)]
    return places


def _failure_row(cause: _Cause, places: list[str]) -> Row:
    separator = "; " if any("," in place for place in places) else ", "
    named = separator.join(places[:_MOST_PLACES_NAMED])
    others = len(places) - _MOST_PLACES_NAMED
    return {
        "Engine": cause.series.name,
        "Where": f"{named}{separator}and {others:,} more" if others > 0 else named,
        "Status": cause.status.replace("_", " "),
        "Cause": cause.detail,
    }
