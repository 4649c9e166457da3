"""Bencher Metric Format, for continuous benchmarking."""

from __future__ import annotations

import json
import warnings
from collections.abc import Sequence

from runbench import units
from runbench.analysis.cells import Cell, Spread
from runbench.analysis.grouping import changed_parameters
from runbench.analysis.series import pin
from runbench.errors import BadInput, RunbenchWarning
from runbench.files import digest
from runbench.records.schema import Record


def benchmark_name(record: Record) -> str:
    """Made of what was asked for, never of the build or the machine, so that a history stays one line."""
    pieces = [
        record.engine + (f":{record.variant}" if record.variant else "") + (f"@{pin(record)}" if pin(record) else ""),
        f"{record.model}-{record.circuit_hash or record.size}",
        record.operation or "steps",
        record.picture,
        f"steps={record.requested_steps}",
        f"atol={units.threshold(record.atol or 0)}",
        record.cutoff and f"cutoff={record.cutoff}",
        record.pare and f"pare={units.threshold(record.pare)}",
        *(f"{name}={value!r}" for name, value in sorted(changed_parameters(record).items())),
        not record.default_observable and f"observable={digest(record.observable)[:8]}",
        record.initial_state is not None and f"state={digest(record.initial_state)[:8]}",
        f"threads={record.threads}",
        record.ranks > 1 and f"ranks={record.ranks}",
        record.label,
    ]
    return "/".join(piece for piece in pieces if isinstance(piece, str))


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
