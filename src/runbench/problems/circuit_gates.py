"""Lowers a Qiskit circuit to rotations and Cliffords, in its own order."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from math import pi
from typing import Any

from qiskit.circuit import ControlFlowOp
from qiskit.circuit.library import PauliEvolutionGate, get_standard_gate_name_mapping
from qiskit.quantum_info import Operator, SparsePauliOp

from runbench.limits import MAX_GATES
from runbench_drivers.lowering import CLIFFORDS, rotation_on
from runbench_drivers.problem import Clifford, Gate

_Recipe = Callable[..., list[tuple[str, float]]]


def _euler(theta: float, phi: float, lam: float) -> list[tuple[str, float]]:
    return [("Z", lam), ("Y", theta), ("Z", phi)]


def _controlled_phase(angle: float) -> list[tuple[str, float]]:
    return [("ZI", angle / 2), ("IZ", angle / 2), ("ZZ", -angle / 2)]


def _about(axis: str) -> _Recipe:
    return lambda angle: [(axis, angle)]


def _controlled(axis: str) -> _Recipe:
    return lambda angle: [(f"I{axis}", angle / 2), (f"Z{axis}", -angle / 2)]


_ROTATIONS: dict[str, _Recipe] = {
    **{f"r{axis.lower()}": _about(axis) for axis in ("X", "Y", "Z", "XX", "YY", "ZZ", "ZX")},
    **{f"cr{axis.lower()}": _controlled(axis) for axis in "XYZ"},
    **dict.fromkeys(("p", "u1"), _about("Z")),
    **dict.fromkeys(("cp", "cu1"), _controlled_phase),
    **dict.fromkeys(("u", "u3"), _euler),
    **dict.fromkeys(("id", "global_phase"), lambda *_: []),
    "u2": lambda phi, lam: _euler(pi / 2, phi, lam),
    "t": lambda: [("Z", pi / 4)],
    "tdg": lambda: [("Z", -pi / 4)],
}
_STANDARD = get_standard_gate_name_mapping()


def lower_circuit(circuit: Any) -> list[Gate]:
    """Raises ValueError with the reason if the circuit is not a fixed unitary."""
    if circuit.parameters:
        names = ", ".join(parameter.name for parameter in circuit.parameters[:5])
        raise ValueError(f"it has unbound parameters ({names}); give them values before saving")
    gates = []
    for gate in _Lowering().gates(circuit, range(circuit.num_qubits)):
        gates.append(gate)
        if len(gates) > MAX_GATES:
            raise ValueError(f"it has more than the limit of {MAX_GATES:,} gates")
    return gates


class _Lowering:
    def __init__(self) -> None:
        self.measured: set[int] = set()

    def gates(self, circuit: Any, wires: Sequence[int]) -> Iterator[Gate]:
        wire_of = dict(zip(circuit.qubits, wires, strict=True))
        for instruction in circuit.data:
            name, sites = instruction.name, tuple(wire_of[qubit] for qubit in instruction.qubits)
            if instruction.is_standard_gate():
                self._refuse_if_measured(sites)
                yield from self._standard(instruction, name, sites)
            elif name == "measure" and instruction.clbits:
                self.measured.update(sites)
            elif name not in ("barrier", "delay"):
                yield from self._custom(instruction.operation, sites)

    def _refuse_if_measured(self, sites: tuple[int, ...]) -> None:
        if used := self.measured.intersection(sites):
            raise ValueError(f"it has a mid-circuit measurement of qubit {min(used)}; only final ones can be dropped")

    def _standard(self, instruction: Any, name: str, sites: tuple[int, ...]) -> Iterator[Gate]:
        if name in CLIFFORDS:
            yield Clifford(name, sites)
        elif name in _ROTATIONS:
            for letters, angle in _ROTATIONS[name](*map(float, instruction.params)):
                yield from _rotation(letters, sites, angle)
        else:
            yield from self.gates(instruction.operation.definition, sites)

    def _custom(self, operation: Any, sites: tuple[int, ...]) -> Iterator[Gate]:
        if isinstance(operation, ControlFlowOp):
            raise ValueError(f"it has control flow ({operation.name}); engines take a fixed list of gates")
        if operation.name == "reset":
            raise ValueError(f"it has a reset of qubit {sites[0]}, which is not a unitary gate")
        if _is_commuting_evolution(operation):
            self._refuse_if_measured(sites)
            for letters, qubits, weight in operation.operator.to_sparse_list():
                yield from _rotation(letters, [sites[q] for q in qubits], 2 * weight.real * float(operation.time))
        elif getattr(operation, "definition", None) is None:
            raise ValueError(f"its instruction {operation.name!r} has no definition in terms of gates")
        elif _restates_standard_gate(operation):
            self._refuse_if_measured(sites)
            yield from self._standard(operation, operation.name, sites)
        else:
            yield from self.gates(operation.definition, sites)


def _rotation(letters: str, sites: Sequence[int], angle: float) -> Iterator[Gate]:
    if not math.isfinite(angle):
        raise ValueError(f"a gate on qubit {sites[0]} has the angle {angle}")
    if angle and letters:
        yield rotation_on(letters, sites, float(angle))


def _is_commuting_evolution(operation: Any) -> bool:
    if not isinstance(operation, PauliEvolutionGate) or not isinstance(operation.operator, SparsePauliOp):
        return False
    strings = operation.operator.paulis
    return len(strings.commutes_with_all(strings)) == len(strings)


def _restates_standard_gate(operation: Any) -> bool:
    """Exporters spell out gates such as rzz as CNOT ladders, which would slow every engine down."""
    if operation.name not in CLIFFORDS and operation.name not in _ROTATIONS:
        return False
    standard = _STANDARD[operation.name]
    if (standard.num_qubits, len(standard.params)) != (operation.num_qubits, len(operation.params)):
        return False
    return bool(Operator(operation).equiv(standard.base_class(*operation.params), rtol=0, atol=1e-13))
