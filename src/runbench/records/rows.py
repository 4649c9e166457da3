"""Records as flat rows, for a data frame."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from runbench.records.schema import Record, Step
from runbench.work.fields import FIELDS
from runbench_drivers.channels import NOISES

Row = dict[str, Any]

_ENGINE = ("id", "run_id", "engine", "variant", "engine_version", "build_hash")
_OUTCOME = (
    "repeat",
    "status",
    "detail",
    "rule",
    "cutoff_kind",
    "other_problem",
    "cliffords",
    "cliffords_s",
    "baseline_rss_bytes",
    "memory_exact",
    "fault",
    "note",
)
_PROGRESS = ("share_of_gates", "terms", "peak_rss_bytes")
_STEP = tuple(field.name for field in fields(Step))
# The shape is the size over again, and each parameter and kind of noise has a column of its own.
_WORK = tuple(field for field in FIELDS if field.name not in ("shape", "parameters", "noise"))


def rows(records: Iterable[Record]) -> list[Row]:
    """One row per step, and one for a record that has no steps. Every row has every column."""
    records = list(records)
    parameters = list(dict.fromkeys(name for record in records for name in record.parameters))
    table = []
    for record in records:
        point = _point_columns(record, parameters)
        for step in record.steps:
            row = point | {name: getattr(step, name) for name in _STEP}
            row["error"] = _error(record, step)
            table.append(row)
        if not record.steps:
            table.append(point | dict.fromkeys((*_STEP, "error")))
    return table


def _point_columns(record: Record, parameters: Sequence[str]) -> Row:
    row = {name: getattr(record, name) for name in _ENGINE}
    for field in _WORK:
        value = getattr(record, field.name)
        row[field.name] = field.about.column(value) if field.about.column and value is not None else value
    for name in parameters:
        row[f"parameter_{name}"] = record.parameters.get(name)
    for name in NOISES:
        row[f"noise_{name}"] = record.noise.get(name, 0.0)
    for name in _OUTCOME:
        row[name] = getattr(record, name)
    for name in _PROGRESS:
        row[f"progress_{name}"] = record.progress and getattr(record.progress, name)
    return row | {"tags": ",".join(record.tags), "machine": record.machine.key, "jobs": record.machine.jobs}


def _error(record: Record, step: Step) -> float | None:
    """The distance from the stored reference, where that has a value for this step."""
    if record.reference is None or step.value is None or step.step not in record.reference.values:
        return None
    return abs(step.value - record.reference.values[step.step])
