"""Holds what a user's model gives to the problem format, since each engine would misread a breach in its own way."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable

from runbench.errors import BadOption
from runbench.limits import MAX_GATES
from runbench.problems.model import Model
from runbench.problems.state import State, read_state
from runbench_drivers.lowering import CLIFFORDS, rotation_on
from runbench_drivers.problem import Clifford, Gate, Group, Rotation

_CUTOFF_KINDS = {"pauli": ("weight",), "majorana": ("support", "length")}
_TWO_QUBIT_CLIFFORDS = ("cx", "cz", "swap")


def checked_gates(model: Model) -> tuple[Gate, ...]:
    """In plain Python numbers, with each Pauli string's qubits ascending. Raises ValueError with the reason."""
    if model.cutoff_kind not in _CUTOFF_KINDS.get(model.family, ()):
        raise ValueError(f"family and cutoff_kind must go together as in {_CUTOFF_KINDS}")
    gates: list[Gate] = []
    for gate in model.gates():
        if len(gates) == MAX_GATES:
            raise ValueError(f"a step has more than the limit of {MAX_GATES:,} gates")
        if isinstance(gate, Group) and gate.parts:
            gates.append(Group(tuple(_checked(part, model) for part in gate.parts)))
        else:
            gates.append(_checked(gate, model))
    if not gates:
        raise ValueError("a step has no gates")
    return tuple(gates)


def checked_state(model: Model) -> State:
    text = model.initial_state()
    if text is None:
        return sorted(_sites(model.occupied(), model.num_qubits, "occupied()"))
    try:
        state = read_state(text, model.num_qubits)
    except BadOption as error:
        raise ValueError(f"initial_state(): {error.problem}") from None
    if isinstance(state, str) and model.family != "pauli":
        raise ValueError("initial_state(): each fermionic mode is 0 or 1")
    return state


def _checked(gate: object, model: Model) -> Rotation | Clifford:
    if isinstance(gate, Clifford) and model.family == "pauli":
        sites = _sites(gate.sites, model.num_qubits, gate)
        if gate.name not in CLIFFORDS or len(sites) != (2 if gate.name in _TWO_QUBIT_CLIFFORDS else 1):
            raise ValueError(f"{gate} is none of {', '.join(sorted(CLIFFORDS))} on the right number of qubits")
        return Clifford(gate.name, sites)
    if not isinstance(gate, Rotation):
        raise ValueError(f"{gate!r} is not a gate of a {model.family.title()} model")
    if not math.isfinite(gate.angle):
        raise ValueError(f"{gate} has no finite angle")
    if model.family == "majorana":
        sites = _sites(gate.sites, 2 * model.num_qubits, gate)
        if gate.letters or not sites or len(sites) % 2 or sites != tuple(sorted(sites)):
            raise ValueError(f"{gate} must have no letters, and an even number of ascending sites")
        return Rotation("", sites, float(gate.angle))
    sites = _sites(gate.sites, model.num_qubits, gate)
    if not sites or len(gate.letters) != len(sites) or set(gate.letters) - set("XYZ"):
        raise ValueError(f"{gate} must have one of X, Y and Z for each site")
    return rotation_on(gate.letters, sites, float(gate.angle))


def _sites(given: Iterable[int], count: int, owner: object) -> tuple[int, ...]:
    sites = tuple(map(operator.index, given))
    if len(set(sites)) < len(sites) or not all(0 <= site < count for site in sites):
        raise ValueError(f"{owner} must name different sites from 0 to {count - 1}")
    return sites
