"""Bencher Metric Format, for continuous benchmarking."""

from __future__ import annotations

import json
import warnings
from collections.abc import Sequence

from runbench import units
from runbench.analysis.cells import Cell, Spread
from runbench.analysis.titles import asked_value
from runbench.errors import BadInput, RunbenchWarning
from runbench.records.schema import Record
from runbench.work.declaration import Role
from runbench.work.fields import identifying

_NANOSECONDS_PER_SECOND = 1e9

# A name is a benchmark's whole history, so these keep their released order. Later fields follow them.
_RELEASED_ORDER = ("requested_steps", "atol", "cutoff", "pare", "parameters", "observable", "initial_state")
_BY_NAME = {field.name: field for field in identifying(*Role)}
_NAMED = [_BY_NAME[name] for name in dict.fromkeys([*_RELEASED_ORDER, *_BY_NAME])]


def benchmark_name(record: Record) -> str:
    """Made of what was asked for, never of the build or the machine, so that a history stays one line."""
    engine = record.engine
    if record.variant:
        engine += f":{record.variant}"
    if record.engine_pin:
        engine += f"@{record.engine_pin}"
    pieces = [
        engine,
        f"{record.model}-{record.circuit_hash or record.size}",
        record.operation or "steps",
        record.picture,
    ]
    pieces += [field.words(field.about.slug, asked_value(record, field)) for field in _NAMED]
    return "/".join(filter(None, pieces))


def as_bmf(cells: Sequence[Cell]) -> str:
    """Unfinished cells and sampled memory are left out, since either would read as a gain in a history."""
    benchmarks = {}
    unfinished = []
    inexact = []
    for cell in cells:
        name = benchmark_name(cell.record)
        if not cell.complete or not cell.time:
            unfinished.append(name)
            continue
        if name in benchmarks:
            raise BadInput(f"several builds or machines measured {name}; report one at a time")
        metrics = {"latency": _with_bounds(cell.time, _NANOSECONDS_PER_SECOND)}
        for metric, spread in _exact_memory(cell).items():
            if spread:
                metrics[metric] = _with_bounds(spread)
            else:
                inexact.append(f"{metric} of {name}")
        if cell.terms is not None:
            metrics["terms"] = {"value": cell.terms}
        benchmarks[name] = metrics
    _warn_of_left_out(unfinished, "that did not finish")
    _warn_of_left_out(inexact, "whose memory is not exact")
    return json.dumps(benchmarks, indent=1) + "\n"


def _with_bounds(spread: Spread, scale: float = 1) -> dict[str, float]:
    return {"value": spread.median * scale, "lower_value": spread.low * scale, "upper_value": spread.high * scale}


def _exact_memory(cell: Cell) -> dict[str, Spread | None]:
    """Return the whole process's peak, and what the timed work added. Either is None unless it was measured exactly."""
    records = cell.finished_records
    return {
        "peak-memory": cell.process_memory if all(record.process_memory_exact for record in records) else None,
        "operation-memory": cell.over_repeats(_growth) if all(record.memory_exact for record in records) else None,
    }


def _growth(record: Record) -> int | None:
    peak, baseline = record.peak_rss_bytes, record.baseline_rss_bytes
    return max(0, peak - baseline) if peak and baseline else None


def _warn_of_left_out(names: list[str], reason: str) -> None:
    if names:
        message = f"left out {units.plural(len(names), 'result')} {reason}, such as {names[0]}"
        warnings.warn(message, RunbenchWarning, stacklevel=3)
