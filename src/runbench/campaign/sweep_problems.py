"""The problems that one sweep asks for: sizes of a model, or circuits, at each of its values."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from runbench import units
from runbench.campaign.options import Sweep
from runbench.campaign.point import TrueValues
from runbench.campaign.reference_table import true_values
from runbench.campaign.spellings import Values
from runbench.campaign.strategies import STRATEGIES, Strategy
from runbench.errors import BadInput, BadOption, warn
from runbench.limits import MAX_POINTS
from runbench.problems.circuits.loading import load_circuit
from runbench.problems.questions import check_question
from runbench.problems.sources import Source, model_source
from runbench.problems.spec import ProblemSpec
from runbench.problems.specifying import (
    CircuitDefaults,
    SharedObservable,
    as_ladder,
    parameters_of,
    specify,
    specify_circuit,
)
from runbench.work.axes import CUTOFF, Axis
from runbench.work.fields import PROBLEM_FIELDS
from runbench_drivers.channels import GATE_NOISES


def source_of(sweep: Sweep) -> Source:
    if not sweep.circuit:
        return model_source(sweep.model or STRATEGIES[sweep.command].default_model)
    for option in ("sizes", "model"):
        if getattr(sweep, option):
            raise BadOption(option, "it cannot go with --circuit, which sets the problem and its size")
    return Source(CircuitDefaults)


def problems_of(sweep: Sweep, source: Source, strategy: Strategy) -> list[ProblemSpec]:
    """Small before large, and at each size along the sweep."""
    steps = sweep.steps or strategy.steps()
    sizes = sweep.circuit or sweep.sizes or strategy.sizes()
    if len(sizes) * math.prod(map(len, [*sweep.set.values(), *sweep.noise.values()])) > MAX_POINTS:
        raise BadInput(f"the sweep has more than the limit of {MAX_POINTS:,} points; give it fewer values")
    as_given = sweep.plain_values(PROBLEM_FIELDS) | {"quantity": sweep.quantity}
    as_given["has_gate_noise"] = any(any(sweep.noise.get(key, ())) for key in GATE_NOISES)
    noiseless = _circuits(sweep, steps, as_given) if sweep.circuit else _sizes(sweep, source, sizes, steps, as_given)
    problems = noiseless
    if sweep.noise:
        problems = [problem.under_noise(noise) for problem in noiseless for noise in _combinations(sweep.noise)]
    for problem in problems:
        check_question(problem)
    return problems


def _combinations(values: Values) -> list[dict[str, float]]:
    return [dict(zip(values, numbers, strict=True)) for numbers in product(*values.values())]


def _sizes(
    sweep: Sweep, source: Source, sizes: Sequence[str], steps: int, as_given: dict[str, Any]
) -> list[ProblemSpec]:
    if not sizes:
        raise BadOption("sizes", f"{source.model.name} has no sizes of its own, so name some")
    (given,) = _observables(sweep, 1)
    observable = None if given is None else SharedObservable(given, sweep.qubit_order)
    distinct = {}
    for size in sizes:
        text = "".join(str(size).lower().split())
        for index, changes in enumerate(_combinations(sweep.set)):
            spec = specify(source, text, steps, changes, observable, sweep.initial_state, **as_given)
            distinct[spec.size, index] = spec
    return sorted(distinct.values(), key=lambda spec: spec.num_qubits)


def _circuits(sweep: Sweep, steps: int, as_given: dict[str, Any]) -> list[ProblemSpec]:
    parameters_of(CircuitDefaults, _combinations(sweep.set)[0])  # there are none to set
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


def axes_of_sweep(sweep: Sweep, source: Source, fewest_values: int = 2) -> tuple[Axis, ...]:
    """With each parameter named as its model does."""
    spelt = {Axis("parameters", name.lower()): Axis("parameters", name) for name in source.model.defaults}
    return tuple(sorted(spelt.get(axis, axis) for axis in sweep.axes(fewest_values)))


def given_references(sweep: Sweep, source: Source, problems: Sequence[ProblemSpec]) -> Mapping[str, TrueValues]:
    """By the problem's hash."""
    if sweep.reference_column and not isinstance(sweep.reference, Path):
        warn(f"no --reference file is given to take column {sweep.reference_column} from, so it has no effect")
    if sweep.reference is None:
        return {}
    if len({(problem.size, problem.circuit and problem.circuit_hash) for problem in problems}) > 1:
        raise BadOption("reference", "one value cannot serve several sizes")
    if isinstance(sweep.reference, Path):
        swept, given = ([axis for axis in axes_of_sweep(sweep, source, count) if axis != CUTOFF] for count in (2, 1))
        return true_values(sweep.reference, sweep.reference_column, swept or given, problems)
    if len(problems) > 1:
        raise BadOption(
            "reference", "one value cannot serve a sweep; give a CSV file with a row for each of its values"
        )
    if isinstance(sweep.reference, tuple) and len(sweep.reference) != problems[0].steps:
        raise BadOption("reference", f"a list needs a value for each of the {units.plural(problems[0].steps, 'step')}")
    return {problems[0].hash: sweep.reference}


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
