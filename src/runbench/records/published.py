"""Reads the three result formats of monoprop's `bench-third-party` harness as records."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from runbench.errors import BadInput
from runbench.files import digest
from runbench.records.schema import Machine, Record, Step
from runbench.units import MIB

Row = dict[str, Any]

_ENGINES = {
    "monoprop": "monoprop",
    "PauliPropagation.jl": "juliapp",
    "MajoranaPropagation.jl": "juliamp",
    "QuEra ppvm": "ppvm",
    "Qiskit pauli-prop": "qiskit",
    "cuPauliProp (GPU)": "cupauliprop",
}
_FAULTS = {
    "ppvm": "that harness fed it the gates in the wrong order",
    "qiskit": "that harness left duplicate terms unmerged, under a term budget taken from monoprop",
}
_SERIAL = ("ppvm", "qiskit")
_STATUSES = {"ok": "ok", "timeout": "timeout", "killed": "crashed"}


def is_published_series(content: bytes) -> bool:
    return b'"step_range"' in content


def read_published(content: bytes, path: Path) -> list[Record] | None:
    """None if the content is in none of these formats."""
    if re.match(rb'\s*\{"schema"', content):
        return None
    try:
        if is_published_series(content):
            series = json.loads(content)
            return list(_hubbard(series) if "n_spinful_sites" in series else _depth(series))
        if re.match(rb'\s*\{[^\n]*"backend"', content):
            return list(_ladder([json.loads(line) for line in content.splitlines() if line.strip()]))
    except (ValueError, KeyError, TypeError, IndexError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise BadInput(f"{path} looks like a bench-third-party result file but cannot be read: {cause}") from None
    return None


def _bytes(mebibytes: float | None) -> int | None:
    return round(mebibytes * MIB) if mebibytes else None


def _record(title: str, host: str | None, caveats: list[str], **fields: Any) -> Record:
    engine = _ENGINES.get(title, title)
    gpu = engine == "cupauliprop"
    if engine in _SERIAL:
        fields["threads"] = 1
    if engine.startswith("julia"):
        caveats = [*caveats, "its times include just-in-time compilation"]
    problem = [fields.get(name) for name in ("model", "size", "requested_steps", "atol", "cutoff", "observable")]
    return Record(
        id=digest(["published", engine, problem]),
        engine=engine,
        engine_title=title.removesuffix(" (GPU)"),
        gpu=gpu,
        device_memory_method="memory pool in use" if gpu else None,
        fault=_FAULTS.get(engine),
        caveats=["measured once by the bench-third-party harness, with no correctness gate", *caveats],
        machine=Machine(key=host or "unrecorded", host=host),
        **fields,
    )


def _ladder(rows: list[Row]) -> Iterator[Record]:
    finished = [row for row in rows if row["status"] == "ok"]
    for row in rows:
        # A failed row has no settings or host, so it takes those of its engine's finished ones.
        siblings = [other for other in finished if other["backend"] == row["backend"]]
        source = row if row["status"] == "ok" else next(iter(siblings or finished), row)
        settings = dict(re.findall(r"(dt|atol|cutoff)=([\d.e+-]+)", source.get("settings", "")))
        cutoff = int(settings.get("cutoff") or source["num_qubits"])
        yield _record(
            row["label"],
            source.get("host"),
            [],
            model="tfim",
            size=f"{row['nx']}x{row['ny']}",
            num_qubits=row["num_qubits"],
            parameters={"dt": settings["dt"]} if "dt" in settings else {},
            requested_steps=source.get("num_steps"),
            atol=settings.get("atol"),
            cutoff=cutoff if cutoff < source["num_qubits"] else None,
            threads=source.get("threads"),
            engine_version=source.get("library_version") if siblings else None,
            status=_STATUSES.get(row["status"], "error"),
            detail=row.get("detail"),
            timeout_s=row.get("elapsed_s") and round(row["elapsed_s"]),
            memory_exact=True,
            steps=[_ladder_total(row)] if row["status"] == "ok" else [],
        )


def _ladder_total(row: Row) -> Step:
    own_estimate = _bytes(row.get("operator_memory_MB"))
    return Step(
        step=row["num_steps"],
        wall_s=row["total_runtime_s"],
        value=row["final_expval"],
        terms=row["final_num_terms"],
        peak_rss_bytes=_bytes(row.get("peak_rss_MB")),
        peak_device_bytes=own_estimate if row["backend"] == "cupauliprop" else None,
        native_bytes=own_estimate,
    )


def _depth(series: Row) -> Iterator[Record]:
    """Its `step_range` counts by two, but each entry is one step."""
    for title, values in series["expvals"].items():
        gpu = _ENGINES.get(title) == "cupauliprop"
        times = [None] * (len(values) - len(series["runtime"][title])) + series["runtime"][title]
        native = series.get("native_memory", {}).get(title) or [None] * len(values)
        steps = [
            Step(
                step=index + 1,
                wall_s=times[index],
                value=value,
                terms=series["num_terms"][title][index],
                peak_rss_bytes=None if gpu else _bytes(series["memory"][title][index]),
                peak_device_bytes=_bytes(native[index]) if gpu else None,
                native_bytes=_bytes(native[index]),
            )
            for index, value in enumerate(values)
        ]
        yield _record(
            title,
            None,
            ["the first step's time is not in the file; nor are the settings, so the published ones are assumed"],
            model="tfim",
            size="12x12",
            num_qubits=144,
            observable="Z20 Z21",
            default_observable=False,
            requested_steps=len(series["step_range"]),
            atol=1e-6,
            status="ok",
            memory_exact=True,
            steps=steps,
        )


def _hubbard(series: Row) -> Iterator[Record]:
    """Its series start at step 0, and its times are cumulative."""
    sites = series["n_spinful_sites"]
    for title, values in series["expectation_value"].items():
        elapsed = series["runtime_seconds"][title]
        native = series.get("native_memory_MB", {}).get(title) or [None] * len(values)
        steps = [
            Step(
                step=step,
                wall_s=elapsed[step] - elapsed[step - 1],
                value=values[step],
                terms=series["num_terms"][title][step] + (title == "monoprop"),  # it omits the identity
                peak_rss_bytes=_bytes(series["memory_MB"][title][step]),
                native_bytes=_bytes(native[step]),
            )
            for step in range(1, len(values))
        ]
        yield _record(
            title,
            None,
            ["its times leave out reading the value; the published threshold and cutoff are assumed"],
            model="hubbard",
            family="majorana",
            size=str(sites),
            num_qubits=2 * sites,
            requested_steps=series["n_layers"],
            atol=1e-8,
            cutoff=10,
            threads=series.get("num_threads", {}).get(title),
            status="ok",
            memory_exact=True,
            steps=steps,
        )
