"""Checks a problem that is asked for, and spells it in the one way that hashes alike."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

from runbench.errors import BadOption, unknown
from runbench.hashing import digest
from runbench.limits import MAX_QUBITS
from runbench.problems.model import Model
from runbench.problems.noise import one_by_one
from runbench.problems.observables import Observable, Register, read_observable
from runbench.problems.questions import point_out_wide_gates
from runbench.problems.sources import Source, model_source, users_code
from runbench.problems.spec import Content, ProblemSpec
from runbench.problems.state import read_state
from runbench.problems.validation import checked_gates, checked_state
from runbench.work.quantities import DEFAULT_QUANTITY, quantity_of


class SharedObservable:
    """One that many problems have, and that is read once for each register."""

    def __init__(self, given: object, qubit_order: str | None) -> None:
        self.on = cache(lambda register: read_observable(given, register, qubit_order))


def specify(
    source: Source | str,
    size: str,
    steps: int | None = None,
    changes: Mapping[str, float] | None = None,
    observable: object = None,
    initial_state: str | None = None,
    qubit_order: str | None = None,
    has_gate_noise: bool = False,
    quantity: str = DEFAULT_QUANTITY,
    **as_given: Any,
) -> ProblemSpec:
    """One size of a model. `as_given` holds the fields that need no interpreting."""
    source = model_source(source) if isinstance(source, str) else source
    parameters = parameters_of(source.model, changes or {})
    with users_code(source.model.name):
        model = source.model(size, parameters)
        width = model.num_qubits
    if width > MAX_QUBITS:
        raise BadOption("sizes", f"{width:,} qubits is beyond the limit of {MAX_QUBITS:,}")
    content = _users_content(model) if source.model_hash else None
    measured = _observable(source, model, observable, qubit_order)
    state = None if initial_state is None else read_state(initial_state, width)
    own_state = content.state if content else model.initial_state()
    needs_state = quantity_of(quantity).has_initial_state
    spec = ProblemSpec(
        model=model.name,
        size="x".join(map(str, model.shape)),
        shape=model.shape,
        num_qubits=width,
        family=model.family,
        cutoff_kind=model.cutoff_kind,
        parameters=parameters,
        requested_steps=steps or model.steps,
        observable=measured.text if measured else model.observable(),
        observable_terms=measured.term_count if measured else None,
        default_observable=observable is None,
        initial_state=state,
        quantity=quantity,
        has_product_state=needs_state and isinstance(own_state if state is None else state, str),
        circuit_hash=content and digest([content.gates, content.state]),
        model_hash=source.model_hash,
        **as_given,
    )
    if content and has_gate_noise:
        point_out_wide_gates(model.name, one_by_one(content.gates))
    return spec.holding(content, measured)


def _users_content(model: Model) -> Content:
    with users_code(model.name):
        return Content(checked_gates(model), checked_state(model))


def _observable(source: Source, model: Model, given: object, qubit_order: str | None) -> Observable | None:
    """None for a built-in model's own, which is spelt rightly already."""
    register = Register(model.family, model.num_qubits)
    if given is not None:
        return (
            given.on(register) if isinstance(given, SharedObservable) else read_observable(given, register, qubit_order)
        )
    if source.model_hash is None:
        return None
    with users_code(model.name):
        return read_observable(model.observable(), register)


def parameters_of(model: type[Model], changes: Mapping[str, float]) -> dict[str, float]:
    """Every parameter of the model. `changes` names them in lower case."""
    defaults = {name.lower(): default for name, default in model.defaults.items()}
    for name, value in changes.items():
        if name not in defaults:
            raise BadOption("set", unknown(f"{model.name} parameter", name, defaults))
        if isinstance(defaults[name], int) and value != int(value):
            raise BadOption("set", f"{name} must be a whole number, not {value}")
    return {name: float(changes.get(name.lower(), default)) for name, default in model.defaults.items()}
