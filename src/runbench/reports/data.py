"""Reports for programs: JSON, CSV and Parquet."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Sequence
from typing import Any

from runbench.analysis.accuracy import Assessment
from runbench.analysis.cells import Cell, Spread, middle
from runbench.errors import BadOption
from runbench.records.rows import rows
from runbench.records.schema import Record
from runbench.reports.document import Document
from runbench.reports.tables import relative_costs
from runbench.work.fields import PROBLEM_FIELDS, values_of

_ENGINE = ("engine", "variant", "engine_version", "rule", "fault")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_json(document: Document) -> str:
    costs = relative_costs(document.cells)
    errors = {
        cell: error for each in document.assessments for cell, error in each.errors.items() if each.resolved(cell)
    }
    results = [
        _cell(cell)
        | dict(zip(("ratio", "per_core_ratio"), costs.get(cell, (None, None)), strict=True))
        | {"error": errors.get(cell)}
        for cell in document.cells
    ]
    report = {
        "answers": document.answers,
        "results": results,
        "accuracy": [_assessment(each) for each in document.assessments],
        "checks": document.caveats,
        "methods": document.methods,
        "commands": document.commands,
    }
    return json.dumps(report) + "\n"


def _spread(spread: Spread | None) -> dict[str, float] | None:
    return None if spread is None else spread._asdict()


def _cell(cell: Cell) -> dict[str, Any]:
    engine = {name: getattr(cell.record, name) for name in _ENGINE}
    return (
        engine
        | values_of(cell.record)
        | {
            "series": cell.series.name,
            "machine": cell.record.machine.key,
            "status": cell.status,
            "detail": cell.failure and cell.failure.detail,
            "repeats": sum(record.status == "ok" for record in cell.records),
            "last_step": cell.last_step,
            "time_s": _spread(cell.time),
            "peak_rss_bytes": _spread(cell.memory),
            "baseline_rss_bytes": middle(cell.over_repeats(lambda record: record.baseline_rss_bytes)),
            "memory_exact": cell.memory_exact,
            "peak_device_bytes": cell.device_memory,
            "busy_cores": cell.busy_cores,
            "terms": cell.terms,
            "value": cell.value,
        }
    )


def _assessment(found: Assessment) -> dict[str, Any]:
    example, ranking = found.cells[0].record, found.ranking()
    return values_of(example, PROBLEM_FIELDS) | {
        "reference": found.truth.kind,
        "uncertainty": found.truth.uncertainty if math.isfinite(found.truth.uncertainty) else None,
        "steps": found.steps,
        "target_error": found.target,
        "winner": ranking[0].series.name if ranking else None,
        "cheapest": {series.name: cell and _cell(cell) for series, cell in found.choices().items()},
    }


def as_csv(records: Sequence[Record]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table, output = rows(records), io.StringIO()
    writer = csv.writer(output)
    writer.writerows(table[:1])
    writer.writerows(
        [
            f"'{entry}" if isinstance(entry, str) and entry.lstrip(" ").startswith(_FORMULA_STARTS) else entry
            for entry in row.values()
        ]
        for row in table
    )
    return output.getvalue()


def as_parquet(records: Sequence[Record]) -> bytes:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise BadOption("format", 'Parquet needs pyarrow; get it with: pip install ".[parquet]"') from None
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows(records)), output := io.BytesIO())
    return output.getvalue()
