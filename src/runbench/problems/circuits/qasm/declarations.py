"""The names that a file has declared so far: its gates, and its registers, whose qubits are numbered in that order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from runbench.limits import MAX_QUBITS
from runbench.problems.circuits.circuit import CircuitError, refuse_if_too_many
from runbench.problems.circuits.native import Arity
from runbench.problems.circuits.qasm.expressions import Names, Number, integer, typed_value
from runbench.problems.circuits.qasm.gates import BodyCall, DefinedGate, Gate, OpaqueGate, check_call
from runbench.problems.circuits.qasm.library import standard_gates
from runbench.problems.circuits.qasm.syntax import (
    Apply,
    Block,
    Call,
    Definition,
    Expression,
    Listing,
    Loop,
    Operand,
    Span,
    Statement,
)

Sites = int | Sequence[int]  # one qubit, or several over which a gate is repeated


def span_values(span: Span, names: Names, length: int | None = None) -> range:
    """Both ends are included. In a register of some `length`, an end may be missing or count from the back."""
    step = integer(span.step, names)
    if step == 0:
        raise CircuitError("one of its ranges has the step 0")
    if length is None:
        if span.start is None or span.stop is None:
            raise CircuitError("a loop's range needs both its ends")
        start, stop = integer(span.start, names), integer(span.stop, names)
    else:
        first, last = (0, length - 1) if step > 0 else (length - 1, 0)
        start = first if span.start is None else _position(integer(span.start, names), length)
        stop = last if span.stop is None else _position(integer(span.stop, names), length)
    return range(start, stop + (1 if step > 0 else -1), step)


def _position(index: int, length: int) -> int:
    if not -length <= index < length:
        raise CircuitError(f"the index {index} is outside its register, which has {length} qubits")
    return index % length


class Registers:
    """The qubits that each name stands for."""

    def __init__(self) -> None:
        self.num_qubits = 0
        self.is_physical = False
        self._by_name: dict[str, Sites] = {}

    def declare(self, name: str, size: int | None) -> None:
        """With no size it is a single qubit."""
        if self.is_physical:
            raise CircuitError("it mixes declared qubits with physical ones")
        if size is not None and size < 0:
            raise CircuitError(f"the register {name} has the size {size}")
        first = self.num_qubits
        self._grow(first + (1 if size is None else size))
        self._name(name, first if size is None else range(first, self.num_qubits))

    def alias(self, name: str, pieces: Sequence[Sites]) -> None:
        if len(pieces) == 1:
            self._name(name, pieces[0])
            return
        sites: dict[int, None] = {}
        for piece in map(as_sequence, pieces):
            if not sites.keys().isdisjoint(piece):
                raise CircuitError(f"{name} names a qubit twice")
            sites |= dict.fromkeys(piece)
        self._name(name, list(sites))

    def forget(self, alias: str) -> None:
        del self._by_name[alias]

    def sites(self, operand: Operand, names: Names) -> Sites:
        name, index = operand
        register = self._by_name.get(name)
        if register is None:
            register = self._physical(name)
        if index is None:
            return register
        if isinstance(register, int):
            raise CircuitError(f"{name} is one qubit, and takes no index")
        if type(index) is int and index < len(register):
            return register[index]
        if isinstance(index, Span):
            positions = span_values(index, names, len(register))
            return register[positions.start : positions.stop if positions.stop >= 0 else None : positions.step]
        if isinstance(index, Listing):
            return [register[_position(integer(member, names), len(register))] for member in index.members]
        return register[_position(integer(index, names), len(register))]

    def _physical(self, name: str) -> int:
        if not (name.startswith("$") and name[1:].isdecimal()):
            raise CircuitError(f"there is no qubit or register {name!r}")
        if self.num_qubits and not self.is_physical:
            raise CircuitError("it mixes declared qubits with physical ones")
        self.is_physical = True
        site = int(name[1:].lstrip("0")[:10] or 0)
        self._grow(max(self.num_qubits, site + 1))
        self._by_name[name] = site
        return site

    def _name(self, name: str, sites: Sites) -> None:
        if name in self._by_name:
            raise CircuitError(f"{name!r} is declared twice")
        self._by_name[name] = sites

    def _grow(self, num_qubits: int) -> None:
        if num_qubits > MAX_QUBITS:
            raise CircuitError(f"it has more than the limit of {MAX_QUBITS:,} qubits")
        self.num_qubits = num_qubits


def as_sequence(sites: Sites) -> Sequence[int]:
    return (sites,) if isinstance(sites, int) else sites


def repetitions(operands: Sequence[Sites]) -> int:
    """How often a gate is applied: once for each qubit of its registers, which must be equally long."""
    lengths = {len(operand) for operand in operands if not isinstance(operand, int)}
    if len(lengths) > 1:
        raise CircuitError("one gate is given registers of different lengths")
    return lengths.pop() if lengths else 1


def loop_values(loop: Loop, names: Names) -> Sequence[Number]:
    """Refuses a loop that is too long before its first turn, as far as its ranges are known by then."""
    refuse_if_too_many(_fewest_statements(loop, names))
    if isinstance(loop.values, Listing):
        return [typed_value(member, names, loop.kind, None) for member in loop.values.members]
    values = span_values(loop.values, names)
    return values if loop.kind in ("int", "uint") else list(map(float, values))


def _fewest_statements(statement: Statement, names: Names) -> int:
    if not isinstance(statement, Loop | Block):
        return 1
    if isinstance(statement, Block):
        return sum(_fewest_statements(inner, names) for inner in statement.body)
    within = {name: value for name, value in names.items() if name != statement.name}
    each_turn = max(1, sum(_fewest_statements(inner, within) for inner in statement.body))
    if isinstance(statement.values, Listing):
        return each_turn * len(statement.values.members)
    try:
        values = span_values(statement.values, names)
    except CircuitError:  # it depends on an outer loop's counter
        return 1
    return each_turn * max(0, (values.stop - values.start) // values.step)


class GateTable:
    """A name means the latest gate of that name at the place where it is used, so no gate can call itself."""

    def __init__(self) -> None:
        self._gates = standard_gates()
        self._defined_by_file: set[str] = set()
        self._statements = 0

    def find(self, name: str) -> Gate:
        if name not in self._gates:
            raise CircuitError(f"the gate {name!r} is not defined")
        return self._gates[name]

    def define(self, definition: Definition, names: Names, by_file: bool) -> None:
        """A library, even a copy beside the file, replaces a standard gate only if it defines something else."""
        name, parameters, qubits, body, _ = definition
        if name in self._defined_by_file:
            if by_file:
                raise CircuitError(f"the gate {name} is defined twice")
            return
        if len({*parameters, *qubits}) < len(parameters) + len(qubits):
            raise CircuitError(f"the gate {name} gives one name to two of its arguments")
        if by_file:
            self._defined_by_file.add(name)
        arity = Arity(len(qubits), len(parameters))
        if body is not None:
            outer = {constant: value for constant, value in names.items() if constant not in parameters}
            calls = list(self._calls(body, definition, outer))
            gate = DefinedGate(name, parameters, len(qubits), calls, is_users=by_file and name not in self._gates)
            if by_file or name not in self._gates or not gate.adds_nothing_to_standard_gate():
                self._gates[name] = gate
        elif name not in self._gates or self._gates[name].arity != arity:  # exporters declare delay as opaque
            self._gates[name] = OpaqueGate(name, arity)

    def _calls(self, body: Sequence[Statement], owner: Definition, names: Names) -> Iterator[BodyCall]:
        for statement in body:
            self._statements += 1
            refuse_if_too_many(self._statements)
            if isinstance(statement, Call):
                yield self._body_call(statement, owner, names)
            elif isinstance(statement, Block):
                yield from self._calls(statement.body, owner, names)
            elif isinstance(statement, Loop) and statement.name not in owner.parameters:
                for value in loop_values(statement, names):
                    yield from self._calls(statement.body or [Block((), 0)], owner, {**names, statement.name: value})
            else:
                raise CircuitError(f"the gate {owner.name} holds something other than gates")

    def _body_call(self, call: Call, owner: Definition, names: Names) -> BodyCall:
        gate = self.find(call.name)
        controls = 0
        for modifier in call.modifiers:
            if modifier.name in ("ctrl", "negctrl"):
                controls += 1 if modifier.argument is None else integer(modifier.argument, names)
        check_call(gate, len(call.arguments), len(call.operands), controls)
        for operand in call.operands:
            if operand.name not in owner.qubits or operand.subscript is not None:
                raise CircuitError(f"the gate {owner.name} acts on {operand.name}, which is not one of its qubits")
        qubits = tuple(owner.qubits.index(operand.name) for operand in call.operands)
        if len(set(qubits)) < len(qubits):
            raise CircuitError(f"in the gate {owner.name}, {call.name} is given one qubit twice")
        expressions = [*call.arguments, *(modifier.argument for modifier in call.modifiers)]
        used = {name: names[name] for name in _names_in(expressions) if name in names}
        return BodyCall(gate, call.arguments, call.modifiers, qubits, used)


def _names_in(expressions: Sequence[Expression | None]) -> Iterator[str]:
    for expression in expressions:
        if isinstance(expression, str):
            yield expression
        elif isinstance(expression, Apply):
            yield from _names_in(expression.operands)
