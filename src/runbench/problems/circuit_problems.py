"""The user's circuits with their observables, as problems. Where the two could be meant otherwise, they are refused."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

from runbench.errors import BadOption, RunbenchWarning
from runbench.limits import MAX_QUBITS
from runbench.problems.circuits.circuit import Circuit
from runbench.problems.model import Model
from runbench.problems.observables import Observable, Register, read_observable
from runbench.problems.questions import point_out_wide_gates
from runbench.problems.spec import Content, ProblemSpec
from runbench.problems.state import excited_qubits, read_state
from runbench.work.ids import rung_id
from runbench.work.quantities import DEFAULT_QUANTITY, Quantity, quantity_of
from runbench.work.wording import KEPT_NUMBERING, dropped_qubits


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
    """Qubits that neither a gate nor the observable touches are dropped, since an engine pays for each."""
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
        _warn(f"{dropped_qubits(spec)} {KEPT_NUMBERING}")
    return spec.holding(Content(circuit.gates, written=circuit.written), measured)


def as_ladder(problems: Sequence[ProblemSpec]) -> list[ProblemSpec]:
    """Several circuits are one study, in order of width. Two of one width have no order, and so stay apart."""
    distinct = list({problem.hash: problem for problem in problems}.values())
    distinct.sort(key=lambda problem: problem.num_qubits)
    if len(distinct) == 1:
        return distinct
    if len({problem.num_qubits for problem in distinct}) < len(distinct):
        _warn("some of the circuits act on equally many qubits, so they are separate problems and not one ladder")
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
    _warn(f"{layout}. Qubits are taken by their transpiled numbers, so {advice}.")


def _check_resets(circuit: Circuit, steps: int, excited: set[int], quantity: Quantity) -> None:
    """A reset before a qubit's first gate does nothing only if that qubit is still 0."""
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


def _warn(message: str) -> None:
    warnings.warn(message, RunbenchWarning, stacklevel=3)
