"""Reads the three result formats of monoprop's `bench-third-party` harness as records."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
)

from runbench.errors import BadInput
from runbench.hashing import digest
from runbench.records.schema import Machine, Record, Step, first_cause
from runbench.units import MIB

Amounts = dict[str, list[NonNegativeFloat]]  # by engine, then step
Counts = dict[str, list[NonNegativeInt]]


class _Format(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, str_strip_whitespace=True)


class LadderRow(_Format):
    """A failed row has only the fields without a default, `elapsed_s` and `detail`."""

    label: str
    nx: PositiveInt
    ny: PositiveInt
    status: Annotated[
        Literal["ok", "timeout", "killed", "error"], BeforeValidator(lambda status: str(status).strip().lower())
    ]
    elapsed_s: NonNegativeFloat | None = None
    detail: str | None = None
    host: str | None = None
    library_version: str | None = None
    settings: str = ""
    threads: PositiveInt | None = None
    num_steps: PositiveInt | None = None
    total_runtime_s: NonNegativeFloat | None = None
    final_expval: float | None = None
    final_num_terms: NonNegativeInt | None = None
    peak_rss_MB: NonNegativeFloat | None = None
    operator_memory_MB: NonNegativeFloat | None = None


class DepthFile(_Format):
    """`step_range` counts by two, but each entry is one step. `runtime` omits the first."""

    step_range: list[int]
    expvals: dict[str, list[float]]
    runtime: Amounts
    memory: Amounts
    native_memory: Amounts = {}
    num_terms: Counts


class HubbardFile(_Format):
    """Every series starts at step 0, and the times are cumulative."""

    n_spinful_sites: PositiveInt
    n_layers: PositiveInt
    num_threads: dict[str, PositiveInt | None] = {}
    expectation_value: dict[str, list[float]]
    runtime_seconds: Amounts
    memory_MB: Amounts
    native_memory_MB: Amounts = {}
    num_terms: Counts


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


def is_published_series(content: bytes) -> bool:
    return b'"step_range"' in content


def read_published(content: bytes, path: Path) -> list[Record] | None:
    """None if the content is in none of these formats."""
    if re.match(rb'\s*\{"schema"', content):
        return None
    place = str(path)
    try:
        if is_published_series(content) and b'"n_spinful_sites"' in content:
            return list(_hubbard(HubbardFile.model_validate_json(content)))
        if is_published_series(content):
            return list(_depth(DepthFile.model_validate_json(content)))
        if not re.match(rb'\s*\{(?=[^\n]*"backend")(?=[^\n]*"nx")', content):
            return None
        rows = []
        for number, line in enumerate(content.splitlines(), start=1):
            place = f"{path}, line {number},"
            if line.strip():
                rows.append(LadderRow.model_validate_json(line))
        return list(_ladder(rows))
    except ValidationError as error:
        cause = first_cause(error)
    except (KeyError, IndexError):
        cause = "its series do not all have the same engines and steps"
    raise BadInput(f"{place} looks like a bench-third-party result but cannot be read: {cause}")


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


def _ladder(rows: list[LadderRow]) -> Iterator[Record]:
    finished = [row for row in rows if row.status == "ok"]
    for row in rows:
        # A failed row has no settings or host, so it takes those of its engine's finished ones.
        siblings = [other for other in finished if other.label == row.label]
        source = row if row.status == "ok" else next(iter(siblings or finished), row)
        settings = dict(re.findall(r"(dt|atol|cutoff)=(\d[\d.e+-]*)", source.settings))
        cutoff = float(settings.get("cutoff", "inf"))
        yield _record(
            row.label,
            source.host,
            [],
            model="tfim",
            size=f"{row.nx}x{row.ny}",
            num_qubits=row.nx * row.ny,
            parameters={"dt": settings["dt"]} if "dt" in settings else {},
            requested_steps=source.num_steps,
            atol=settings.get("atol"),
            cutoff=cutoff if cutoff < source.nx * source.ny else None,
            threads=source.threads,
            engine_version=source.library_version if siblings else None,
            status="crashed" if row.status == "killed" else row.status,
            detail=row.detail,
            timeout_s=row.elapsed_s and round(row.elapsed_s),
            memory_exact=True,
            steps=[_ladder_total(row, row.num_steps)] if row.num_steps else [],
        )


def _ladder_total(row: LadderRow, steps: int) -> Step:
    own_estimate = _bytes(row.operator_memory_MB)
    return Step(
        step=steps,
        wall_s=row.total_runtime_s,
        value=row.final_expval,
        terms=row.final_num_terms,
        peak_rss_bytes=_bytes(row.peak_rss_MB),
        peak_device_bytes=own_estimate if _ENGINES.get(row.label) == "cupauliprop" else None,
        native_bytes=own_estimate,
    )


def _depth(series: DepthFile) -> Iterator[Record]:
    for title, values in series.expvals.items():
        gpu = _ENGINES.get(title) == "cupauliprop"
        times = [*[None] * (len(values) - len(series.runtime[title])), *series.runtime[title]]
        native = series.native_memory.get(title) or [0.0] * len(values)
        steps = [
            Step(
                step=index + 1,
                wall_s=times[index],
                value=value,
                terms=series.num_terms[title][index],
                peak_rss_bytes=None if gpu else _bytes(series.memory[title][index]),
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
            requested_steps=len(series.step_range),
            atol=1e-6,
            status="ok",
            memory_exact=True,
            steps=steps,
        )


def _hubbard(series: HubbardFile) -> Iterator[Record]:
    sites = series.n_spinful_sites
    for title, values in series.expectation_value.items():
        elapsed = series.runtime_seconds[title]
        native = series.native_memory_MB.get(title) or [0.0] * len(values)
        steps = [
            Step(
                step=step,
                wall_s=elapsed[step] - elapsed[step - 1],
                value=values[step],
                terms=series.num_terms[title][step] + (title == "monoprop"),  # it omits the identity
                peak_rss_bytes=_bytes(series.memory_MB[title][step]),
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
            requested_steps=series.n_layers,
            atol=1e-8,
            cutoff=10,
            threads=series.num_threads.get(title),
            status="ok",
            memory_exact=True,
            steps=steps,
        )
