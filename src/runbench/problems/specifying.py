"""Checks a model or a circuit that is asked for, and spells the problem in the one way that hashes alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from runbench.errors import BadOption, unknown, warn
from runbench.hashing import digest
from runbench.limits import MAX_QUBITS
from runbench.problems.circuits.circuit import Circuit
from runbench.problems.model import Model
from runbench.problems.observables import Observable, Register, read_observable
from runbench.problems.questions import excited_qubits, one_by_one, point_out_wide_gates, read_state
from runbench.problems.sources import Source, checked_gates, checked_state, model_source, users_code
from runbench.problems.spec import Content, ProblemSpec
from runbench.work.ids import rung_id
from runbench.work.quantities import DEFAULT_QUANTITY, Quantity, quantity_of
from runbench.work.wording import KEPT_NUMBERING, dropped_qubits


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
    """Describe one size of a model. `as_given` holds the fields that need no interpreting."""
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
    """Read the observable. Return None for a built-in model's own, which is spelt rightly already."""
    register = Register(model.family, model.num_qubits)
    if isinstance(given, SharedObservable):
        return given.on(register)
    if given is not None:
        return read_observable(given, register, qubit_order)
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


class CircuitDefaults(Model):
    """What stands in for a model's defaults. A circuit is one step."""

    name = "circuit"


def specify_circuit(
    circuit: Circuit,
    observable: object,
    steps: int = 1,
    initial_state: str | None = None,
    qubit_order: str | None = None,
    has_gate_noise: bool = False,
    quantity: str = DEFAULT_QUANTITY,
    **as_given: Any,
) -> ProblemSpec:
    """Describe a circuit as a problem. Idle qubits are dropped, since an engine pays for each."""
    if observable is None:
        raise BadOption("observable", 'a circuit needs one, as in --observable "Z0 Z1"')
    register = Register("pauli", circuit.num_qubits, circuit.open_ended, circuit.qubit_names)
    measured = read_observable(observable, register, qubit_order)
    width = max(circuit.num_qubits, max(measured.sites) + 1)
    most_qubits = MAX_QUBITS if circuit.open_ended else width
    state = None if initial_state is None else read_state(initial_state, width, most_qubits)
    _check_layout(circuit, measured)
    _check_resets(circuit, steps, excited_qubits(state or [], width), quantity_of(quantity))
    if has_gate_noise:
        _check_gate_noise(circuit)
    kept = sorted(circuit.touched | measured.sites)
    spec = ProblemSpec(
        model=CircuitDefaults.name,
        size=str(len(kept)),
        shape=(len(kept),),
        num_qubits=len(kept),
        qubits=kept if len(kept) < width else None,
        register_qubits=width if len(kept) < width else None,
        cutoff_kind=CircuitDefaults.cutoff_kind,
        requested_steps=steps,
        observable=measured.text,
        observable_terms=measured.term_count,
        default_observable=False,
        initial_state=state,
        quantity=quantity,
        has_product_state=isinstance(state, str),
        circuit=circuit.name,
        circuit_hash=circuit.hash_as_written if has_gate_noise else circuit.content_hash,
        **as_given,
    )
    if spec.register_qubits:
        warn(f"{dropped_qubits(spec)} {KEPT_NUMBERING}")
    return spec.holding(Content(circuit.gates, written=circuit.written), measured)


def as_ladder(problems: Sequence[ProblemSpec]) -> list[ProblemSpec]:
    """Several circuits are one study, in order of width. Two of one width have no order, and so stay apart."""
    distinct = list({problem.hash: problem for problem in problems}.values())
    distinct.sort(key=lambda problem: problem.num_qubits)
    if len(distinct) == 1:
        return distinct
    if len({problem.num_qubits for problem in distinct}) < len(distinct):
        warn("some of the circuits act on equally many qubits, so they are separate problems and not one ladder")
        return distinct
    ladder = [rung_id(problem, problem.recorded_observable) for problem in distinct]
    return [problem.on_ladder(ladder) for problem in distinct]


def _check_layout(circuit: Circuit, observable: Observable) -> None:
    """Numbers mean a transpiled circuit's own qubits. One that no gate touches suggests the original's were meant."""
    if circuit.open_ended and observable.sites.isdisjoint(circuit.touched):
        raise BadOption(
            "observable",
            f"no gate touches its qubits: {circuit.name} is on physical qubits such as ${min(circuit.touched)}, "
            "so give the observable by those numbers",
        )
    if circuit.layout is None:
        return
    if max(observable.sites) >= len(circuit.layout) and observable.sites <= set(circuit.layout):
        return  # it can only have been laid out
    unmoved = {site for site, final in enumerate(circuit.layout) if site == final}
    in_doubt = observable.sites - unmoved
    moves = [f"{site} to {final}" for site, final in enumerate(circuit.layout) if site != final]
    if not in_doubt or not moves:
        return
    layout = f"{circuit.name} was transpiled, and its layout moves qubit {', '.join(moves[:4])}"
    layout += ", …" if len(moves) > 4 else ""
    advice = "give the observable on the transpiled qubits, as observable.apply_layout(circuit.layout) does"
    if idle := in_doubt - circuit.touched:
        raise BadOption("observable", f"no gate touches qubit {min(idle)}: {layout}; {advice}")
    warn(f"{layout}. Qubits are taken by their transpiled numbers, so {advice}.")


def _check_resets(circuit: Circuit, steps: int, excited: set[int], quantity: Quantity) -> None:
    """Refuse resets that would have an effect. One before a qubit's first gate has none only if that is still 0."""
    if overridden := circuit.reset.intersection(excited):
        cause = f"it takes qubit {min(overridden)} out of 0, which {circuit.name} then resets; remove one of the two"
        raise BadOption("initial_state", cause)
    if steps > 1 and circuit.reset & circuit.touched:
        raise BadOption("steps", f"{circuit.name} begins with resets, which a second step would have in mid-circuit")
    if not quantity.has_initial_state and circuit.reset & circuit.touched:
        raise BadOption("quantity", f"{circuit.name} begins with resets, and {quantity.noun} starts from all states")


def _check_gate_noise(circuit: Circuit) -> None:
    """A wide gate of the user's own may be one gate, or only a name for the gates inside it."""
    if circuit.own_wide_gate:
        raise BadOption(
            "noise",
            f"gate noise may or may not be meant for the gates inside {circuit.own_wide_gate!r}, which {circuit.name} "
            "defines on three or more qubits; decompose it first",
        )
    point_out_wide_gates(circuit.name, circuit.written)
