"""The problems that one sweep asks for: sizes of a model, or circuits."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from runbench import units
from runbench.campaign.options import Sweep
from runbench.campaign.strategies import STRATEGIES, Strategy
from runbench.errors import BadOption
from runbench.problems.circuit_problems import CircuitDefaults, as_ladder, specify_circuit
from runbench.problems.circuits.loading import load_circuit
from runbench.problems.sources import Source, model_source
from runbench.problems.spec import ProblemSpec
from runbench.problems.specifying import parameters_of, specify
from runbench.work.fields import PROBLEM_FIELDS


def source_of(sweep: Sweep) -> Source:
    if not sweep.circuit:
        return model_source(sweep.model or STRATEGIES[sweep.command].default_model)
    for option in ("sizes", "model"):
        if getattr(sweep, option):
            raise BadOption(option, "it cannot go with --circuit, which sets the problem and its size")
    return Source(CircuitDefaults)


def problems_of(sweep: Sweep, source: Source, strategy: Strategy) -> list[ProblemSpec]:
    """Small before large."""
    steps = sweep.steps or strategy.steps()
    problems = (
        _circuits(sweep, steps) if sweep.circuit else _sizes(sweep, source, sweep.sizes or strategy.sizes(), steps)
    )
    if sweep.reference is not None and len(problems) > 1:
        raise BadOption("reference", "one value cannot serve several sizes")
    return problems


def _sizes(sweep: Sweep, source: Source, sizes: Sequence[str], steps: int) -> list[ProblemSpec]:
    if not sizes:
        raise BadOption("sizes", f"{source.model.name} has no sizes of its own, so name some")
    (observable,) = _observables(sweep, 1)
    as_given = sweep.plain_values(PROBLEM_FIELDS)
    by_size = {}
    for size in sizes:
        text = "".join(str(size).lower().split())
        spec = specify(source, text, steps, sweep.set, observable, sweep.initial_state, sweep.qubit_order, **as_given)
        by_size[spec.size] = spec
    return sorted(by_size.values(), key=lambda spec: spec.num_qubits)


def _circuits(sweep: Sweep, steps: int) -> list[ProblemSpec]:
    parameters_of(CircuitDefaults, sweep.set)  # there are none to set
    as_given = sweep.plain_values(PROBLEM_FIELDS)
    problems = []
    for given, observable in zip(sweep.circuit, _observables(sweep, len(sweep.circuit)), strict=True):
        circuit = load_circuit(given)
        try:
            spec = specify_circuit(circuit, observable, steps, sweep.initial_state, sweep.qubit_order, **as_given)
        except BadOption as error:
            if len(sweep.circuit) == 1:
                raise
            raise BadOption(error.option, f"for {circuit.name}, {error.problem}") from None
        problems.append(spec)
    return as_ladder(problems)


def _observables(sweep: Sweep, count: int) -> list[object]:
    """One for each of so many problems, in their order. None stands for a model's own."""
    given = [_as_file_if_it_is_one(observable) for observable in sweep.observable] or [None]
    if len(given) == 1:
        return given * count
    if len(given) != count:
        problems = units.plural(count, "circuit") if sweep.circuit else "a model"
        advice = 'give one, or one for each circuit, and put each in quotes, as in "Z0 Z1"'
        raise BadOption("observable", f"there are {len(given)} for {problems}; {advice}")
    return given


def _as_file_if_it_is_one(observable: object) -> object:
    """Text that ends like a file's name is one too, so that a missing file is reported as such."""
    if not isinstance(observable, str):
        return observable
    if os.path.isfile(observable) or re.search(r"\.[a-z]{3,4}$", observable):  # noqa: PTH113  # text may be too long
        return Path(observable)
    return observable
