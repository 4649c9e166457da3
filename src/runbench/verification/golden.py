"""Golden baselines: an engine's whole truncated term set on fixed problems, to hold later builds to."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from runbench.engines.engine import Engine
from runbench.errors import BadInput, BadOption
from runbench.files import read_text, write_whole
from runbench.problems.spec import specify
from runbench.verification.correctness import Verdict, exported_terms, propagate
from runbench.verification.differences import first_difference
from runbench.verification.probes import asymmetric_problem
from runbench_drivers import Problem, Term


class Case(BaseModel):
    """The problem is stored with its result, so a baseline outlives changes to runbench's own choice of cases."""

    name: str
    problem: list[object]
    atol: float
    cutoff: tuple[str, int] | None
    value: float
    count: int
    terms: list[Term] | None


class Baseline(BaseModel):
    format: int = 1
    engine: str
    engine_version: str | None
    cases: list[Case]


@dataclass(frozen=True)
class _Plan:
    name: str
    problem: Problem
    atol: float
    cutoff: tuple[str, int] | None


class _EngineFailed(Exception):
    pass


def baseline_path(folder: Path, engine: Engine) -> Path:
    """Named without the version, since the point is to compare versions."""
    return folder / f"{'-'.join(filter(None, (engine.name, engine.variant)))}.json"


def _plans(engine: Engine) -> Iterator[_Plan]:
    models = {
        "weight": specify("tfim", "3x3", 5, {"dt": 0.1}),
        "unpaired": specify("hubbard", "4", 4),
        "length": specify("random", "8", 1, {"obs_terms": 20, "num_generators": 30}),
    }
    for family in engine.families:
        yield _Plan(f"asymmetric {family}", asymmetric_problem(family), 1e-3, None)
    for kind, spec in models.items():
        if spec.family in engine.families:
            yield _Plan(spec.model, spec.build(), 1e-5, None)
            for bound in (2, 4, 6) if kind in engine.cutoffs else ():
                yield _Plan(f"{spec.model}, {kind} cutoff {bound}", spec.build(), 1e-8, (kind, bound))


def _measure(engine: Engine, plan: _Plan) -> Case:
    outcome = propagate(engine, plan.problem, plan.atol, plan.cutoff)
    if outcome.status != "ok":
        raise _EngineFailed(f"{plan.name}: {outcome.detail}")
    terms, last = exported_terms(outcome), outcome.steps[-1]
    return Case(
        name=plan.name,
        problem=json.loads(json.dumps(plan.problem)),
        atol=plan.atol,
        cutoff=plan.cutoff,
        value=last["value"],
        count=last["terms"],
        terms=terms and sorted(terms),
    )


def save(engine: Engine, folder: Path) -> Verdict:
    try:
        cases = [_measure(engine, plan) for plan in _plans(engine)]
    except _EngineFailed as failure:
        return Verdict("error", str(failure))
    path = baseline_path(folder, engine)
    write_whole(path, Baseline(engine=engine.name, engine_version=engine.version, cases=cases).model_dump_json())
    return Verdict("ok", f"{len(cases)} cases saved in {path}")


def compare(engine: Engine, folder: Path, tolerance: float) -> Verdict:
    path = baseline_path(folder, engine)
    if not path.exists():
        raise BadOption("against", f"there is no {path}; make it with verify --save")
    try:
        baseline = Baseline.model_validate_json(read_text(path))
    except ValidationError as error:
        raise BadInput(f"{path} is not a golden baseline: {error.errors()[0]['msg']}") from None
    for saved in baseline.cases:
        try:
            case = _measure(engine, _Plan(saved.name, Problem.from_json(saved.problem), saved.atol, saved.cutoff))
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
