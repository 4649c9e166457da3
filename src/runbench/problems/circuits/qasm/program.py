"""Takes a file and its includes to a circuit: first a plan, in which gates are only counted, and then the gates."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from runbench.files import read_text
from runbench.limits import MAX_GATES, MAX_INCLUDES, MAX_STATEMENTS
from runbench.problems.circuits.circuit import Circuit, CircuitError, GateList, refuse_if_too_many
from runbench.problems.circuits.qasm import syntax
from runbench.problems.circuits.qasm.declarations import (
    GateTable,
    Registers,
    Sites,
    as_sequence,
    loop_values,
    repetitions,
)
from runbench.problems.circuits.qasm.expressions import CONSTANTS, Number, angle, integer, typed_value
from runbench.problems.circuits.qasm.gates import DefinedGate, Gate, Modification, apply_modified, check_call, evaluated
from runbench.problems.circuits.qasm.library import BRAKET, KNOWN_INCLUDES, gate_in
from runbench.problems.circuits.qasm.parser import Parser
from runbench.problems.circuits.qasm.syntax import PlacedError, Tokens

_CALLS_PER_GATE = 4  # definitions may pass gates on, but a long chain that is called often would take for ever
_CIRQ_QUBITS = re.compile(r"^// Qubits: \[(.*)\]\s*$", re.MULTILINE)

Scope = dict[str, Number | None]


class _File(NamedTuple):
    """A file that is being read."""

    tokens: Tokens
    folder: Path
    is_users: bool


class _Action(NamedTuple):
    """A statement with everything worked out, but not yet repeated over its registers nor expanded."""

    gate: Gate | str  # or "measure" or "reset"
    angles: Sequence[float]
    operands: Sequence[Sites]
    times: int
    modifications: Sequence[Modification]
    tokens: Tokens
    at: int


def read_qasm(path: Path) -> Circuit:
    text = read_text(path)
    plan = _Plan(path, text)
    gates = GateList()
    for action in plan.actions:
        if action.gate == "measure":
            gates.measure(as_sequence(action.operands[0]))
        elif action.gate == "reset":
            gates.reset(as_sequence(action.operands[0]))
        else:
            _expand(action, gates)
    circuit = gates.circuit(path.name, plan.registers.num_qubits)
    return replace(circuit, open_ended=plan.registers.is_physical, qubit_names=_cirq_names(text))


def _expand(action: _Action, gates: GateList) -> None:
    gate, operands, parts = action.gate, action.operands, gates.gates
    assert isinstance(gate, Gate)
    if isinstance(gate, DefinedGate) and gate.arity.num_qubits > 2 and gate.is_users:
        gates.own_wide_gate = gate.name
    controls = sum(each.controls for each in action.modifications) if action.modifications else 0
    try:
        for turn in range(action.times):
            sites = tuple([operand if isinstance(operand, int) else operand[turn] for operand in operands])
            if len(sites) > 1 and len(set(sites)) < len(sites):
                raise CircuitError(f"{gate.name} is given one qubit twice")
            if action.modifications:
                apply_modified(parts, gate, action.angles, sites, action.modifications, with_phase=False)
            else:
                gate.expand(parts, action.angles, sites, False)
            refuse_if_too_many(len(parts))
            if gate.name != "delay":  # which is no gate
                gates.end_written_gate(sites[: controls + gate.arity.num_qubits])  # a phase may name further qubits
    except CircuitError as error:
        raise action.tokens.error(action.at, error) from None


def _cirq_names(text: str) -> dict[str, int]:
    """Cirq numbers the qubits that a circuit uses from 0, and lists their own names in a comment."""
    listing = _CIRQ_QUBITS.search(text)
    names = re.findall(r"(?:[^,(]|\([^()]*\))+", "".join(listing[1].split())) if listing else []
    return {name: site for site, name in enumerate(names)}


class _Plan:
    """Runs the declarations and loops of a file, and lists what it then has to do."""

    def __init__(self, path: Path, text: str) -> None:
        self.actions: list[_Action] = []
        self.registers = Registers()
        self._table = GateTable()
        self._folder = path.parent
        self._gates = self._calls = self._statements = self._includes = 0
        main = self._open(text, path, None, is_users=True)
        self._version = _version(main.tokens)
        names: Scope = dict(CONSTANTS)
        if self._version == 3 and not main.tokens.has("include"):
            self._read_library(BRAKET)
        self._run(Parser(main.tokens, self._version).statements(), main, names, set())

    def _open(self, text: str, path: Path, shown_name: str | None, is_users: bool) -> _File:
        self._statements += text.count(";")
        if self._statements > MAX_STATEMENTS:
            raise CircuitError(f"it has more statements than the limit of {MAX_GATES:,} gates allows")
        return _File(Tokens(text, shown_name), path.parent, is_users)

    def _read_library(self, path: Path) -> None:
        library = self._open(read_text(path), path, path.name, is_users=False)
        self._run(Parser(library.tokens, 3).statements(), library, dict(CONSTANTS), set())

    def _run(self, statements: Iterable[syntax.Statement], file: _File, names: Scope, declared: set[str]) -> None:
        """`declared` holds the variables of this scope, which an inner one may hide but this one not repeat."""
        for statement in statements:
            try:
                if type(statement) is syntax.Call:
                    self._plan_call(self._table.find(statement.name), statement, file, names)
                else:
                    self._run_other(statement, file, names, declared)
            except PlacedError:
                raise
            except CircuitError as error:
                raise file.tokens.error(statement.at, error) from None

    def _run_block(self, body: Sequence[syntax.Statement], file: _File, names: Scope, declared: set[str]) -> None:
        self._run(body, file, names, declared)
        for statement in body:
            if type(statement) is syntax.Alias:
                self.registers.forget(statement.name)

    def _run_other(self, statement: syntax.Statement, file: _File, names: Scope, declared: set[str]) -> None:
        self._count(gates=0, calls=1)
        match statement:
            case syntax.Definition():
                self._table.define(statement, names, by_file=file.is_users)
            case syntax.Qubits():
                self.registers.declare(statement.name, _optional_integer(statement.size, names))
            case syntax.Alias():
                pieces = [self.registers.sites(piece, names) for piece in statement.pieces]
                self._count(gates=0, calls=sum(len(as_sequence(piece)) for piece in pieces))
                self.registers.alias(statement.name, pieces)
            case syntax.Variable():
                _declare(statement, names, declared)
            case syntax.NonGate():
                sites = self.registers.sites(statement.operand, names)
                self._count(gates=0, calls=len(as_sequence(sites)))
                self.actions.append(_Action(statement.name, (), [sites], 1, (), file.tokens, statement.at))
            case syntax.Block() if statement.body:
                self._run_block(statement.body, file, dict(names), set())
            case syntax.Loop():
                for value in loop_values(statement, names):
                    self._count(gates=0, calls=1)
                    self._run_block(statement.body, file, names | {statement.name: value}, {statement.name})
            case syntax.Include():
                self._include(statement.name, file, names, declared)
            case syntax.Pragma():
                self._plan_pragma(statement, file, names)

    def _plan_call(self, gate: Gate, call: syntax.Call, file: _File, names: Scope) -> None:
        modifications = evaluated(call.modifiers, names) if call.modifiers else ()
        controls = sum(each.controls for each in modifications) if modifications else 0
        check_call(gate, len(call.arguments), len(call.operands), controls)
        operands = [self.registers.sites(operand, names) for operand in call.operands]
        angles = [angle(argument, names) for argument in call.arguments]
        times = repetitions(operands)
        self._count(gates=times * gate.size.gates, calls=times * gate.size.calls)
        self.actions.append(_Action(gate, angles, operands, times, modifications, file.tokens, call.at))

    def _plan_pragma(self, pragma: syntax.Pragma, file: _File, names: Scope) -> None:
        found = gate_in(pragma.text)
        if found is None:
            return
        gate, operands = found
        try:
            (call,) = Parser(Tokens(f"unitary {operands};", None), 3).statements()
        except ValueError:
            raise CircuitError(f"cannot read the qubits {operands.strip()!r}") from None
        assert isinstance(call, syntax.Call)
        self._plan_call(gate, call._replace(at=pragma.at), file, names)

    def _count(self, gates: int, calls: int) -> None:
        self._gates += gates
        self._calls += calls
        if self._gates > MAX_GATES or self._calls > _CALLS_PER_GATE * MAX_GATES:
            refuse_if_too_many(max(self._gates, self._calls))

    def _include(self, name: str, file: _File, names: Scope, declared: set[str]) -> None:
        """As if its text stood here. The standard includes need no file."""
        self._includes += 1
        if self._includes > MAX_INCLUDES:
            raise CircuitError(f"it has more than the limit of {MAX_INCLUDES} includes; does a file include itself?")
        paths = [folder / name for folder in (file.folder, self._folder) if os.path.isfile(folder / name)]  # noqa: PTH113
        if library := KNOWN_INCLUDES.get(name):
            self._read_library(library)
        if paths:
            included = self._open(read_text(paths[0]), paths[0], name, is_users=name not in KNOWN_INCLUDES)
            self._run(Parser(included.tokens, self._version).statements(), included, names, declared)
        elif name not in KNOWN_INCLUDES:
            raise CircuitError(f"there is no file {name!r} beside it to include")


def _version(tokens: Tokens) -> int:
    """As its first statement says. Without one, only OpenQASM 2's own library marks a file as that."""
    if tokens.next != "OPENQASM":
        return 2 if tokens.has('"qelib1.inc"') else 3
    major = tokens.after_next().partition(".")[0]
    if major not in ("2", "3"):
        raise tokens.error(0, f"there is no OpenQASM {tokens.after_next()[:20]}; runbench reads versions 2 and 3")
    return int(major)


def _optional_integer(expression: syntax.Expression | None, names: Scope) -> int | None:
    return None if expression is None else integer(expression, names)


def _declare(variable: syntax.Variable, names: Scope, declared: set[str]) -> None:
    if variable.name in declared:
        raise CircuitError(f"{variable.name!r} is declared twice")
    declared.add(variable.name)
    if variable.value is None:
        names[variable.name] = None
    else:
        bits = _optional_integer(variable.bits, names)
        names[variable.name] = typed_value(variable.value, names, variable.kind, bits)
