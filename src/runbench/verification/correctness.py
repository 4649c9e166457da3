"""The correctness check: a driver must reproduce a probe's exact result before it is timed."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from runbench.cache import forget, recall, remember
from runbench.engines.abilities import Needs
from runbench.engines.engine import Engine
from runbench.records.schema import NOT_RUN, Status, Step
from runbench.supervision.launcher import worker_command
from runbench.supervision.machine import default_memory_limit
from runbench.supervision.outcome import Limits, Outcome
from runbench.supervision.supervisor import run_to_end
from runbench.verification.probes import FIELD_PROBES, Cutoff, Probe, probes_for
from runbench.work.quantities import Quantity, quantity_of
from runbench.work.truncation import THRESHOLD
from runbench_drivers import Problem, Settings, Term
from runbench_drivers.channels import has_channels
from runbench_drivers.protocol import Done, RunJob
from runbench_drivers.reference.light_cones import needs_whole_operator

Match = Literal["every term matches", "value and gradient match", "the value matches"]

TOLERANCE = 1e-10
_TIMEOUT_S = 120
_STRETCHES = 3  # so that a driver which cuts steps up is checked doing so


@dataclass(frozen=True)
class Verdict:
    """How a check ended, in the statuses of a record."""

    status: Status
    detail: str
    log_tail: str | None = None


class Checker:
    """Probes each ability of each engine once. `folder` is one that ranks on other nodes can see."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._by_needs: dict[object, Verdict] = {}
        self._by_probe: dict[object, Verdict] = {}

    def check(self, engine: Engine, needs: Needs) -> Verdict:
        """That of the first probe that fails. An ability that has no probe is never timed."""
        if (engine.spec, needs) not in self._by_needs:
            self._by_needs[engine.spec, needs] = self._first_failure(engine, needs) or Verdict("ok", "passed")
        return self._by_needs[engine.spec, needs]

    def _first_failure(self, engine: Engine, needs: Needs) -> Verdict | None:
        for name in needs.further_fields:
            if name not in FIELD_PROBES:
                return Verdict("unsupported", f"there is no correctness check for {name}")
        # A driver that reads no product state is never handed one.
        for probe in probes_for(needs._replace(product_state=needs.product_state and engine.product_states)):
            key = (engine.spec, probe.name)
            if key not in self._by_probe:
                self._by_probe[key] = check(engine, probe, folder=self.folder)
            if self._by_probe[key].status != "ok":
                return self._by_probe[key]
        return None


def propagate(engine: Engine, probe: Probe, atol: float = 0.0, folder: Path | None = None) -> Outcome:
    """Run a small problem on one thread, and bring back its terms. One rank would hold only its share of them."""
    limits = Limits(_TIMEOUT_S, default_memory_limit())
    unused_kind = "weight" if probe.problem.family == "pauli" else "length"
    cutoff: Cutoff | None = probe.cutoff
    settings = Settings(
        atol=atol if engine.truncation == THRESHOLD else 0.0,
        cutoff=cutoff.bound if cutoff else None,
        cutoff_kind=cutoff.kind if cutoff else unused_kind,
        threads=1,
        memory_limit=limits.memory_bytes,
        operation=probe.operation,
        picture=probe.picture,
        truncation=probe.truncation,
    )
    job = RunJob(engine.source, engine.variant, probe.problem, settings, probe.ranks, probe.ranks == 1, _STRETCHES)
    return run_to_end(worker_command(engine.python, probe.ranks), job, limits, folder if probe.ranks > 1 else None)


def check(engine: Engine, probe: Probe, use_cache: bool = True, folder: Path | None = None) -> Verdict:
    """A pass is cached for this build of the engine, this driver, GPU and probe, until the probe is run again."""
    if engine.absence:
        return Verdict("unavailable", engine.absence)
    key = [engine.name, engine.variant, engine.version, engine.build_hash, engine.driver_hash, engine.gpu_name, probe]
    if use_cache and (passed := recall("checks", key, TypeAdapter[Match](Match))):
        return Verdict("ok", passed)
    forget("checks", key)
    outcome = propagate(engine, probe, folder=folder)
    if not isinstance(outcome.result, Done) or outcome.status != "ok":
        return _failure(outcome)
    if difference := _difference(probe, outcome.steps, outcome.result):
        return Verdict("wrong", f"{_basis(probe)}, {difference}")
    passed = _what_matched(probe, outcome.result)
    remember("checks", key, passed)
    return Verdict("ok", passed)


def _basis(probe: Probe) -> str:
    if probe.cutoff:
        return f"with a {probe.cutoff.kind} cutoff of {probe.cutoff.bound}"
    if needs_whole_operator(probe.problem) or probe.problem.bases:
        return f"against the exact result for {probe.name}"
    return f"at {probe.name}" if probe.truncation else "against the exact result"


def _failure(outcome: Outcome) -> Verdict:
    """A limit that is hit on so small a problem is the driver's fault, and no result about the user's point."""
    status: Status = "error"
    if outcome.status is not None and outcome.status in (*NOT_RUN, "crashed"):
        status = outcome.status
    where = "" if status == "unavailable" else "in the correctness check, "
    return Verdict(status, f"{where}{outcome.detail}", outcome.log_tail or None)


def _what_matched(probe: Probe, result: Done) -> Match:
    if result.terms and probe.values is None:
        return "every term matches"
    return "value and gradient match" if result.gradient else "the value matches"


def _difference(probe: Probe, steps: Sequence[Step], result: Done) -> str | None:
    """Describe the first thing that the driver reports and that is wrong. It need not report terms."""
    quantity = quantity_of(probe.quantity)
    if probe.values is not None:
        return _value_difference(quantity, steps, probe.values)
    solve = pkgutil.resolve_name(quantity.exact_solver(has_channels(probe.problem.gates)).function)
    return (
        _term_difference(probe.problem, result.terms, counted=steps[-1].terms)
        or _value_difference(quantity, steps, list(solve(probe.problem)))
        or _gradient_difference(probe.problem, result.gradient)
    )


def _term_difference(problem: Problem, terms: Sequence[Term] | None, counted: int | None) -> str | None:
    from runbench.exact.density_matrix import exact_terms

    if terms is None:
        return None
    if difference := first_difference(terms, exact_terms(problem), TOLERANCE, same_strings=False):
        return difference
    if counted is not None and counted != len(terms):
        return f"it counts {counted} terms but exports {len(terms)}"
    return None


def _value_difference(quantity: Quantity, steps: Sequence[Step], expected: Sequence[float]) -> str | None:
    for step in steps:
        right = expected[step.step - 1]
        if step.value is None or quantity.distance(step.value, right) > TOLERANCE:
            return f"the value after step {step.step} is {step.value:.12g} where {right:.12g} is expected"
    return None


def _gradient_difference(problem: Problem, gradient: Sequence[float] | None) -> str | None:
    from runbench.exact.state_vector import parameter_shift_gradient

    if gradient is None:
        return None
    slopes = parameter_shift_gradient(problem)
    if len(gradient) != len(slopes):
        return f"the gradient has {len(gradient)} entries for {len(slopes)} angles"
    for index, (got, slope) in enumerate(zip(gradient, slopes, strict=True)):
        if not abs(got - slope) <= TOLERANCE:
            return f"the derivative by angle {index} is {got:.12g} where parameter shift gives {slope:.12g}"
    return None


def term_name(letters: str, sites: tuple[int, ...]) -> str:
    return " ".join(f"{letter}{site}" for letter, site in zip(letters or "g" * len(sites), sites, strict=True)) or "I"


def first_difference(got: Iterable[Term], expected: Iterable[Term], tolerance: float, same_strings: bool) -> str | None:
    """Unless `same_strings`, an absent term counts as zero."""
    found: dict[tuple[str, tuple[int, ...]], float] = {}
    for letters, sites, coefficient in got:
        if (letters, sites) in found:
            return f"the term {term_name(letters, sites)} appears twice, so equal strings are not merged"
        found[letters, sites] = coefficient
    wanted = {(letters, sites): coefficient for letters, sites, coefficient in expected}
    for string in sorted(found.keys() | wanted.keys(), key=lambda s: (len(s[1]), s[1], s[0])):
        if same_strings and (string in found) != (string in wanted):
            return f"the term {term_name(*string)} is {'new' if string in found else 'missing'}"
        actual, correct = found.get(string, 0.0), wanted.get(string, 0.0)
        if not abs(actual - correct) <= tolerance:
            return f"the term {term_name(*string)} is {actual:.12g} where {correct:.12g} is expected"
    return None
