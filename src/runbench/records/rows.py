from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from runbench.records.schema import Record, Step

_POINT = (
    "id", "run_id", "engine", "variant", "engine_version", "build_hash", "label", "model", "size", "num_qubits",
    "observable", "requested_steps", "atol", "cutoff", "operation", "picture", "pare", "threads", "ranks", "repeat",
    "status", "detail", "rule", "baseline_rss_bytes", "memory_exact", "fault", "note",
)  # fmt: skip
_STEP = tuple(field.name for field in fields(Step))


def rows(records: Iterable[Record]) -> list[dict[str, Any]]:
    """Flat rows for a data frame: one per step, and one for a record that has no steps."""
    table = []
    for record in records:
        point = {name: getattr(record, name) for name in _POINT} | {
            "parameters": " ".join(f"{name}={value!r}" for name, value in record.parameters.items()),
            "circuit_hash": record.circuit_hash,
            "tags": ",".join(record.tags),
            "machine": record.machine.key,
            "jobs": record.machine.jobs,
        }
        reference = record.reference.values if record.reference else {}
        for step in record.steps:
            known = step.step in reference and step.value is not None
            error = abs((step.value or 0) - reference[step.step]) if known else None
            table.append(point | {name: getattr(step, name) for name in _STEP} | {"error": error})
        if not record.steps:
            table.append(point | dict.fromkeys((*_STEP, "error")))
    return table
