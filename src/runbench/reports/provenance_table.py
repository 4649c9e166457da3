"""The table of what was measured, where and when."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from runbench.analysis.cells import Cell, by_series_across_studies
from runbench.analysis.series import Series
from runbench.records.schema import Record
from runbench.reports.table import Row, Table


def provenance_table(cells: Sequence[Cell]) -> Table:
    """What was measured, where and when, for each series that finished a step."""
    rows = []
    for members in by_series_across_studies(cells):
        records = [record for cell in members for record in cell.records if record.steps]
        if records:
            rows.append(_provenance_row(members[0].series, records))
    return Table.of("Provenance", rows)


def _provenance_row(series: Series, records: list[Record]) -> Row:
    first = records[0]
    rules = _distinct(record.rule for record in records if record.rule)
    days = [(record.started_utc or "")[:10] for record in records]
    first_and_last_day = _distinct([min(days), max(days)])
    tags = {tag for record in records for tag in record.tags}
    notes = {record.note for record in records if record.note}
    return {
        "Engine": series.name,
        "Version": first.engine_version,
        "Build": _short_hash(first.build_hash),
        "Driver": _short_hash(first.driver_hash),
        "Gate": first.gate,
        "Truncation": "; ".join(rules) or None,
        "Machine": first.machine.key,
        "Date (UTC)": " to ".join(first_and_last_day) or None,
        "Tags": ", ".join(sorted(tags)) or None,
        "Note": "; ".join(sorted(notes)) or None,
    }


def _short_hash(whole: str | None) -> str | None:
    return None if whole is None else whole[:8]


def _distinct(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))
