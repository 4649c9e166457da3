"""Golden baselines: an engine's whole truncated term set on fixed problems, to hold later builds to."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from runbench.engines.abilities import applied_cutoff
from runbench.engines.engine import Engine
from runbench.errors import BadOption
from runbench.files import write_whole
from runbench.problems.specifying import specify
from runbench.verification.baselines import Baseline, Case, baseline_path, read_baseline
from runbench.verification.correctness import Verdict, propagate
from runbench.verification.differences import first_difference
from runbench.verification.probes import Cutoff, Probe, asymmetric_problem
from runbench_drivers.protocol import Done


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
                yield _measure(
                    engine, Probe(f"{spec.model}, {kind} cutoff {bound}", problem, Cutoff(kind, bound)), 1e-8
                )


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
