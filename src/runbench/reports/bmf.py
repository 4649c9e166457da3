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


def _metric(spread: Spread, scale: float = 1) -> dict[str, float]:
    return {"value": spread.median * scale, "lower_value": spread.low * scale, "upper_value": spread.high * scale}


def _growth(record: Record) -> int | None:
    peak, baseline = record.peak_rss_bytes, record.baseline_rss_bytes
    return max(0, peak - baseline) if peak and baseline else None


def as_bmf(cells: Sequence[Cell]) -> str:
    benchmarks: dict[str, dict[str, dict[str, float]]] = {}
    failed, inexact = [], []
    for cell in cells:
        name = benchmark_name(cell.record)
        if not cell.complete or not cell.time:
            failed.append(name)
            continue
        if name in benchmarks:
            raise BadInput(f"several builds or machines measured {name}; report one at a time")
        metrics = benchmarks[name] = {"latency": _metric(cell.time, 1e9)}
        finished = [record for record in cell.records if record.status == "ok"]
        for measure, exact, spread in (
            (
                "peak-memory",
                all(r.process_memory_exact for r in finished),
                cell.over_repeats(lambda r: r.process_peak_rss_bytes),
            ),
            ("operation-memory", all(r.memory_exact for r in finished), cell.over_repeats(_growth)),
        ):
            if exact and spread:
                metrics[measure] = _metric(spread)
            else:
                inexact.append(f"{measure} of {name}")
        if cell.terms is not None:
            metrics["terms"] = {"value": cell.terms}
    for names, what in ((failed, "that did not finish"), (inexact, "whose memory is not exact")):
        if names:
            message = f"left out {units.plural(len(names), 'result')} {what}, such as {names[0]}"
            warnings.warn(message, RunbenchWarning, stacklevel=2)
    return json.dumps(benchmarks, indent=1) + "\n"
