"""The correctness gate: a driver must reproduce an exact result before it is timed."""

from __future__ import annotations

from dataclasses import dataclass

from runbench.engines.engine import Engine
from runbench.files import recall, remember
from runbench.records.schema import Status
from runbench.supervision.launcher import worker_command
from runbench.supervision.machine import default_memory_limit
from runbench.supervision.supervisor import Limits, Outcome, run_to_end
from runbench.verification.differences import first_difference
from runbench.verification.probes import asymmetric_problem
from runbench_drivers import Problem, Settings, Term

TOLERANCE = 1e-10
_TIMEOUT_S = 120


@dataclass(frozen=True)
class Verdict:
    status: Status
    detail: str
    log_tail: str | None = None


def propagate(
    engine: Engine,
    problem: Problem,
    atol: float = 0.0,
    cutoff: tuple[str, int] | None = None,
    operation: str | None = None,
    picture: str = "heisenberg",
) -> Outcome:
    """Run a small problem on one thread, and bring back its terms."""
    limits = Limits(_TIMEOUT_S, default_memory_limit())
    kind, bound = cutoff or ("weight" if problem.family == "pauli" else "length", None)
    settings = Settings(atol, bound, kind, 1, limits.memory_bytes, operation, picture)
    return run_to_end(worker_command(engine.python), engine.job(problem, settings, export=True), limits)


def exported_terms(outcome: Outcome) -> list[Term] | None:
    terms = outcome.result["terms"]
    return None if terms is None else [Term(letters, tuple(sites), number) for letters, sites, number in terms]


def needs_own_check(operation: str | None, picture: str) -> bool:
    """The propagate operation is the driver's plain stepping, which the term-by-term check covers."""
    return operation not in (None, "propagate") or picture != "heisenberg"


def check(
    engine: Engine, family: str, operation: str | None = None, picture: str = "heisenberg", use_cache: bool = True
) -> Verdict:
    if engine.absence:
        return Verdict("unavailable", engine.absence)
    problem = asymmetric_problem(family)
    build = [engine.name, engine.variant, engine.version, engine.build_hash, engine.driver_hash]
    key = [build, problem, operation, picture]
    if use_cache and (passed := recall("gate", key)):
        return Verdict("ok", passed)
    outcome = propagate(engine, problem, operation=operation, picture=picture)
    if outcome.status != "ok":
        status: Status = outcome.status if outcome.status in ("unavailable", "crashed") else "error"
        where = "" if status == "unavailable" else "in the correctness check, "
        return Verdict(status, f"{where}{outcome.detail}", outcome.log_tail or None)
    if difference := _difference(outcome, problem, needs_terms=engine.stepped and operation is None):
        return Verdict("wrong", f"against the exact result, {difference}")
    terms, gradient = outcome.result["terms"], outcome.result["gradient"]
    passed = "every term matches" if terms else "value and gradient match" if gradient else "the value matches"
    remember("gate", key, passed)
    return Verdict("ok", passed)


def _difference(outcome: Outcome, problem: Problem, needs_terms: bool) -> str | None:
    from runbench.exact.operator import exact_terms
    from runbench.exact.state_vector import exact_values, parameter_shift_gradient

    if (terms := exported_terms(outcome)) is not None:
        if difference := first_difference(terms, exact_terms(problem), TOLERANCE, same_strings=False):
            return difference
        if (counted := outcome.steps[-1]["terms"]) != len(terms):
            return f"it counts {counted} terms but exports {len(terms)}"
    elif needs_terms:
        return "it exports no terms, which only a one-call variant may do"
    values = list(exact_values(problem))
    for step in outcome.steps:
        if abs(step["value"] - (exact := values[step["step"] - 1])) > TOLERANCE:
            return f"the value after step {step['step']} is {step['value']:.12g} where {exact:.12g} is expected"
    if (gradient := outcome.result["gradient"]) is not None:
        slopes = parameter_shift_gradient(problem)
        if len(gradient) != len(slopes):
            return f"the gradient has {len(gradient)} entries for {len(slopes)} angles"
        for index, (got, slope) in enumerate(zip(gradient, slopes, strict=True)):
            if not abs(got - slope) <= TOLERANCE:
                return f"the derivative by angle {index} is {got:.12g} where parameter shift gives {slope:.12g}"
    return None
