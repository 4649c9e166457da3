"""The file format of golden baselines."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, InstanceOf, PlainSerializer, ValidationError

from runbench.engines.engine import Engine
from runbench.errors import BadInput
from runbench.files import read_text
from runbench.verification.probes import Cutoff
from runbench_drivers import Clifford, Group, Problem, Rotation, Term, wire

FORMAT = 2


def _read_problem(stored: Any) -> Any:
    if isinstance(stored, Problem):
        return stored
    if isinstance(stored, list):
        return _format_1_problem(stored)
    return wire.decode(json.dumps(stored))


def _format_1_problem(stored: list[Any]) -> Problem:
    """Format 1 stored fields by position, and told gates apart by their length."""

    def gate(fields: list[Any]) -> Any:
        if len(fields) == 1:
            return Group(tuple(map(gate, fields[0])))
        if len(fields) == 2:
            return Clifford(fields[0], tuple(fields[1]))
        return Rotation(fields[0], tuple(fields[1]), fields[2])

    family, num_qubits, gates, steps, observable, occupied = stored
    terms = tuple(Term(letters, tuple(sites), coefficient) for letters, sites, coefficient in observable)
    return Problem(family, num_qubits, tuple(map(gate, gates)), steps, terms, tuple(occupied))


class Case(BaseModel):
    """The problem is stored with its result, so a baseline outlives changes to runbench's own choice of cases."""

    name: str
    problem: Annotated[InstanceOf[Problem], BeforeValidator(_read_problem), PlainSerializer(wire.to_plain)]
    atol: float
    cutoff: Cutoff | None
    value: float
    count: int | None
    terms: list[Term] | None


class Baseline(BaseModel):
    """One engine's cases."""

    format: int = FORMAT
    engine: str
    engine_version: str | None
    cases: list[Case]


def baseline_path(folder: Path, engine: Engine) -> Path:
    """Named without the version, since the point is to compare versions."""
    stem = f"{engine.name}-{engine.variant}" if engine.variant else engine.name
    return folder / f"{stem}.json"


def read_baseline(path: Path) -> Baseline:
    try:
        baseline = Baseline.model_validate_json(read_text(path))
    except ValidationError as error:
        raise BadInput(f"{path} is not a golden baseline: {error.errors()[0]['msg']}") from None
    except (TypeError, IndexError):
        raise BadInput(f"{path} is not a golden baseline: one of its problems is damaged") from None
    if baseline.format > FORMAT:
        raise BadInput(f"{path} has format {baseline.format}, newer than this runbench's {FORMAT}; upgrade runbench")
    for case in baseline.cases:  # format 1 had the wrong name for what monoprop bounds
        if baseline.engine == "monoprop" and case.cutoff and case.cutoff.kind == "unpaired":
            case.cutoff = Cutoff("support", case.cutoff.bound)
    return baseline
