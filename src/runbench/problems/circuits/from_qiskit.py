"""Lowers a Qiskit circuit to rotations and Cliffords, in its own order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from qiskit.circuit import (
    AnnotatedOperation,
    Barrier,
    BoxOp,
    BreakLoopOp,
    CircuitInstruction,
    ContinueLoopOp,
    ControlFlowOp,
    ControlledGate,
    ControlModifier,
    Delay,
    ForLoopOp,
    Gate,
    Instruction,
    InverseModifier,
    Measure,
    Reset,
)
from qiskit.circuit.library import PauliEvolutionGate, PermutationGate, QFTGate, UnitaryGate
from qiskit.quantum_info import Clifford as Tableau
from qiskit.quantum_info import Operator, SparseObservable, SparsePauliOp

from runbench.limits import MAX_CONTROLS, MAX_NESTING, MAX_QUBITS
from runbench.problems.circuits import modifiers, synthesis
from runbench.problems.circuits.circuit import Circuit, CircuitError, GateList, Parts, refuse_if_too_many
from runbench.problems.circuits.modifiers import Control
from runbench.problems.circuits.native import NATIVE, Arity, add_native, add_phase, is_same_as_native, moved
from runbench_drivers.problem import Clifford

Sites = tuple[int, ...]


def lower_circuit(circuit: Any, name: str) -> Circuit:
    """Raises CircuitError with the reason if the circuit is not a fixed unitary."""
    if circuit.num_qubits > MAX_QUBITS:
        raise CircuitError(f"it has more than the limit of {MAX_QUBITS:,} qubits")
    refuse_if_too_many(_Counter().size(circuit))
    gates = GateList()
    _Lowering(gates.gates, gates, with_phase=False).add_circuit(circuit, range(circuit.num_qubits), is_written=True)
    layout = tuple(circuit.layout.final_index_layout()) if circuit.layout else None
    return replace(gates.circuit(name, circuit.num_qubits), layout=layout)


class _Counter:
    """Counts a circuit's operations through its loops and the user's own gates, looking into each gate once."""

    def __init__(self) -> None:
        self._sizes: dict[int, int] = {}
        self._kept_alive: list[Any] = []  # or another operation could come to have the same id

    def size(self, circuit: Any, depth: int = 0) -> int:
        if depth > MAX_NESTING:
            raise CircuitError(f"its gates are nested more than {MAX_NESTING} deep")
        total = 0
        for instruction in circuit.data:
            total += 1 if instruction.is_standard_gate() else self._size_of(instruction.operation, depth + 1)
        return max(total, 1)

    def _size_of(self, operation: Any, depth: int) -> int:
        if isinstance(operation, ForLoopOp):
            return len(operation.params[0]) * self.size(operation.blocks[0], depth)
        if isinstance(operation, BoxOp):
            return self.size(operation.body, depth)
        if isinstance(operation, AnnotatedOperation):
            return self._size_of(operation.base_op, depth)
        if isinstance(operation, QFTGate):
            return int(3 * operation.num_qubits**2 // 2)
        if not _is_users_own(operation) or operation.definition is None:
            return 1
        if id(operation) not in self._sizes:
            self._sizes[id(operation)] = self.size(operation.definition, depth)
            self._kept_alive.append(operation)
        return self._sizes[id(operation)]


class _Lowering:
    """Appends to `parts`. `whole` takes measurements and resets, and is None under a modifier, where none can be."""

    def __init__(self, parts: Parts, whole: GateList | None, with_phase: bool) -> None:
        self.parts = parts
        self.whole = whole
        self.with_phase = with_phase

    def add_circuit(self, circuit: Any, wires: Sequence[int], is_written: bool = False) -> None:
        """`is_written`: its gates are the user's, and not the definition of one."""
        wire_of = dict(zip(circuit.qubits, wires, strict=True))
        for instruction in circuit.data:
            sites = tuple([wire_of[qubit] for qubit in instruction.qubits])
            if instruction.is_standard_gate():
                self._add_standard(instruction.name, instruction.params, sites)
            elif isinstance(operation := instruction.operation, ControlFlowOp):
                self._add_control_flow(operation, sites, is_written)
                continue
            else:
                self._add_other(operation, sites)
                refuse_if_too_many(len(self.parts))
                if isinstance(operation, Barrier | Delay | Measure | Reset):
                    continue
                if is_written and self.whole and len(sites) > 2 and _is_users_own(operation):
                    self.whole.own_wide_gate = operation.name
            if is_written and self.whole:
                self.whole.end_written_gate(sites)
        if self.with_phase:
            add_phase(self.parts, _number(circuit.global_phase))

    def add_operation(self, operation: Any, sites: Sites) -> None:
        instruction = CircuitInstruction(operation)
        if instruction.is_standard_gate():
            self._add_standard(instruction.name, instruction.params, sites)
        else:
            self._add_other(operation, sites)

    def _add_standard(self, name: str, parameters: Sequence[Any], sites: Sites) -> None:
        angles = tuple(map(_number, parameters))
        if name in NATIVE:
            add_native(self.parts, name, angles, sites, self.with_phase)
        else:
            self._add_moved(synthesis.standard_gate("c3x" if name == "mcx" else name, angles), sites)

    def _add_moved(self, parts: Parts, sites: Sites) -> None:
        self.parts += moved(parts, sites, self.with_phase)

    def _add_other(self, operation: Any, sites: Sites) -> None:
        if isinstance(operation, Barrier | Delay):
            return
        if isinstance(operation, Measure) and self.whole:
            self.whole.measure(sites)
        elif isinstance(operation, Reset) and self.whole:
            self.whole.reset(sites)
        elif isinstance(operation, ControlFlowOp | BreakLoopOp | ContinueLoopOp):
            self._add_control_flow(operation, sites)
        elif isinstance(operation, AnnotatedOperation):
            self._add_moved(_annotated(operation), sites)
        elif isinstance(operation, PauliEvolutionGate):
            self._add_moved(_evolution(operation), sites)
        elif isinstance(operation, PermutationGate):
            self._add_moved(_swaps(operation.pattern), sites)
        elif isinstance(operation, UnitaryGate):
            self._add_moved(synthesis.from_matrix(Operator(operation).reverse_qargs().data), sites)
        elif isinstance(operation, Tableau):
            self._add_tableau(operation, sites)
        else:
            self._add_defined(operation, sites)

    def _add_control_flow(self, operation: Any, sites: Sites, is_written: bool = False) -> None:
        """A box is its body, and a loop over constants is its body over again."""
        if isinstance(operation, BoxOp):
            self.add_circuit(operation.body, sites, is_written)
        elif isinstance(operation, ForLoopOp):
            values, counter, body = operation.params
            for value in values:
                is_counted = counter is not None and counter in body.parameters
                self.add_circuit(body.assign_parameters({counter: value}) if is_counted else body, sites, is_written)
                refuse_if_too_many(len(self.parts))
        else:
            raise CircuitError(f"it has control flow ({operation.name}); engines take a fixed list of gates")

    def _add_tableau(self, tableau: Any, sites: Sites) -> None:
        if self.with_phase:
            raise CircuitError("it has a control or a power of a Clifford object, which has no global phase to go by")
        self.add_circuit(tableau.to_circuit(), sites)

    def _add_defined(self, operation: Any, sites: Sites) -> None:
        if not _is_users_own(operation):  # a library's gate, whose definition is made only now
            refuse_if_too_many(operation.num_qubits**2)
        if isinstance(operation, ControlledGate):
            if operation.num_ctrl_qubits > MAX_CONTROLS:
                raise CircuitError(f"one of its gates has more than the limit of {MAX_CONTROLS} controls")
            # Its definition would hide a Trotter step of an evolution, so look at what it controls.
            _lowered(operation.base_gate, with_phase=False)
        if getattr(operation, "definition", None) is None:
            raise CircuitError(f"its instruction {operation.name!r} has no definition in terms of gates")
        if not self.with_phase and _restates_native_gate(operation):
            self._add_standard(operation.name, operation.params, sites)
        else:
            self.add_circuit(operation.definition, sites)


def _is_users_own(operation: Any) -> bool:
    """The library's gates each have a class."""
    return type(operation) in (Gate, Instruction)


def _number(parameter: Any) -> float:
    try:
        return float(parameter)
    except TypeError:
        names = ", ".join(sorted(each.name for each in getattr(parameter, "parameters", ()))[:5])
        raise CircuitError(f"it has unbound parameters ({names}); give them values before saving") from None


def _lowered(operation: Any, with_phase: bool) -> Parts:
    """On qubits 0, 1, …"""
    parts: Parts = []
    _Lowering(parts, None, with_phase).add_operation(operation, tuple(range(operation.num_qubits)))
    return parts


def _restates_native_gate(operation: Any) -> bool:
    if not isinstance(operation, Gate):
        return False
    if NATIVE.get(operation.name) != Arity(operation.num_qubits, len(operation.params)):
        return False
    parts: Parts = []
    _Lowering(parts, None, with_phase=False).add_circuit(operation.definition, range(operation.num_qubits))
    return is_same_as_native(parts, operation.name, list(map(_number, operation.params)))


def _annotated(operation: Any) -> Parts:
    """Modifiers apply in their order, and each control puts its qubits in front of those so far."""
    only_inverses = all(isinstance(modifier, InverseModifier) for modifier in operation.modifiers)
    first = operation.num_qubits - operation.base_op.num_qubits
    base = _lowered(operation.base_op, with_phase=not only_inverses or not isinstance(operation.base_op, Tableau))
    parts = moved(base, range(first, operation.num_qubits), with_phase=True)
    for modifier in operation.modifiers:
        if isinstance(modifier, InverseModifier):
            parts = modifiers.inverse(parts)
        elif isinstance(modifier, ControlModifier):
            first -= modifier.num_ctrl_qubits
            bits = range(modifier.num_ctrl_qubits)
            parts = modifiers.controlled(parts, [Control(first + bit, modifier.ctrl_state >> bit & 1) for bit in bits])
        else:
            parts = modifiers.power(parts, _number(modifier.power))
    return parts


def _evolution(gate: Any) -> Parts:
    """Where terms do not commute, the gate's matrix is the exact evolution but its definition is a Trotter step."""
    summands = gate.operator if isinstance(gate.operator, list) else [gate.operator]
    terms = SparsePauliOp.sum([_as_paulis(summand) for summand in summands])
    if not synthesis.commute(terms):
        raise CircuitError(
            "it has a PauliEvolutionGate whose terms do not commute, which may mean the exact evolution or a Trotter "
            "step; choose with decompose() or transpile() first"
        )
    return synthesis.evolution(terms, _number(gate.time))


def _as_paulis(operator: Any) -> Any:
    if isinstance(operator, SparseObservable):
        refuse_if_too_many(
            sum(2 ** sum(letter not in "XYZ" for letter in term[0]) for term in operator.to_sparse_list())
        )
        return SparsePauliOp.from_sparse_observable(operator)
    return operator


def _swaps(pattern: Sequence[int]) -> Parts:
    """Qubit `pattern[k]` ends at position k."""
    held = list(range(len(pattern)))
    position = list(range(len(pattern)))
    swaps: Parts = []
    for target, wanted in enumerate(map(int, pattern)):
        source = position[wanted]
        if source != target:
            swaps.append(Clifford("swap", (target, source)))
            held[source], position[held[target]] = held[target], source
    return swaps
