"""The names that a file has declared so far: its gates and its constants."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from runbench.problems.circuits.circuit import CircuitError, refuse_if_too_many
from runbench.problems.circuits.native import Arity
from runbench.problems.circuits.qasm.expressions import Names, Number, integer, typed_value
from runbench.problems.circuits.qasm.gates import BodyCall, DefinedGate, Gate, OpaqueGate, check_call
from runbench.problems.circuits.qasm.library import standard_gates
from runbench.problems.circuits.qasm.registers import span_values
from runbench.problems.circuits.qasm.syntax import Apply, Block, Call, Definition, Expression, Listing, Loop, Statement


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
