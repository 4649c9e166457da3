"""Golden baselines: an engine's whole truncated term set on fixed problems, to hold later builds to."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, InstanceOf, PlainSerializer, ValidationError

from runbench.engines.abilities import applied_cutoff
from runbench.engines.engine import Engine
from runbench.errors import BadInput, BadOption
from runbench.files import read_text, write_whole
from runbench.problems.specifying import specify
from runbench.verification.correctness import Verdict, first_difference, propagate
from runbench.verification.probes import Cutoff, Probe, asymmetric_problem
from runbench_drivers import Clifford, Group, Problem, Rotation, Term, wire
from runbench_drivers.protocol import Done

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


class _EngineFailed(Exception):
    """It did not finish one of the cases."""


def _measure(engine: Engine, probe: Probe, atol: float) -> Case:
    outcome = propagate(engine, probe, atol)
    if outcome.status != "ok" or not isinstance(outcome.result, Done):
        raise _EngineFailed(f"{probe.name}: {outcome.detail}")
    terms, last = outcome.result.terms, outcome.steps[-1]
    return Case(
        name=probe.name,
        problem=probe.problem,
        atol=atol,
        cutoff=probe.cutoff,
        value=last.value,
        count=last.terms,
        terms=None if terms is None else sorted(terms),
    )


def _measure_all(engine: Engine) -> Iterator[Case]:
    specs = (
        specify("tfim", "3x3", 5, {"dt": 0.1}),
        specify("hubbard", "4", 4),
        specify("random", "8", 1, {"obs_terms": 20, "num_generators": 30}),
    )
    for family in engine.families:
        yield _measure(engine, Probe(f"asymmetric {family}", asymmetric_problem(family)), 1e-3)
    for spec in specs:
        if spec.family not in engine.families:
            continue
        problem, kind = spec.build(), applied_cutoff(engine, spec.cutoff_kind)
        yield _measure(engine, Probe(spec.model, problem), 1e-5)
        if kind in engine.cutoffs:
            for bound in (2, 4, 6):
                name = f"{spec.model}, {kind} cutoff {bound}"
                yield _measure(engine, Probe(name, problem, Cutoff(kind, bound)), 1e-8)


def save(engine: Engine, folder: Path) -> Verdict:
    try:
        cases = list(_measure_all(engine))
    except _EngineFailed as failure:
        return Verdict("error", str(failure))
    path = baseline_path(folder, engine)
    write_whole(path, Baseline(engine=engine.name, engine_version=engine.version, cases=cases).model_dump_json())
    return Verdict("ok", f"{len(cases)} cases saved in {path}")


def compare(engine: Engine, folder: Path, tolerance: float) -> Verdict:
    """Every saved case must give the same terms, the same count and the same value."""
    path = baseline_path(folder, engine)
    if not path.exists():
        raise BadOption("against", f"there is no {path}; make it with verify --save")
    baseline = read_baseline(path)
    for saved in baseline.cases:
        try:
            case = _measure(engine, Probe(saved.name, saved.problem, saved.cutoff), saved.atol)
        except _EngineFailed as failure:
            return Verdict("error", str(failure))
        if difference := _difference(case, saved, tolerance):
            return Verdict("wrong", f"{saved.name}: {difference}")
    return Verdict("ok", f"{len(baseline.cases)} cases match those of version {baseline.engine_version}")


def _difference(case: Case, saved: Case, tolerance: float) -> str | None:
    if difference := first_difference(case.terms or [], saved.terms or [], tolerance, same_strings=True):
        return difference
    if case.count != saved.count:
        return f"it holds {case.count} terms where {saved.count} are expected"
    if abs(case.value - saved.value) > tolerance:
        return f"the value is {case.value:.12g} where {saved.value:.12g} is expected"
    return None
