"""The gates that a file can call: their sizes, which are known before they are expanded, and their expansion."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from runbench.limits import MAX_NESTING
from runbench.problems.circuits import modifiers
from runbench.problems.circuits.circuit import CircuitError, Parts, refuse_if_too_many
from runbench.problems.circuits.modifiers import Control
from runbench.problems.circuits.native import NATIVE, Arity, add_native, is_same_as_native, moved
from runbench.problems.circuits.qasm.expressions import Names, angle, integer
from runbench.problems.circuits.qasm.syntax import Expression, Modifier
from runbench.units import plural

_LARGEST_RESTATEMENT = 100  # gates; an exporter's spelling of a standard gate is short
# Two analytic functions that agree at arbitrary points are the same one. These also cross signs and whole turns.
_ARBITRARY_ANGLES = ((0.3717, -1.1931, 2.2043), (-2.9081, 0.7753, -0.4127), (17.1303, -23.5519, 9.8761))


class DisputedPhase(CircuitError):
    """What a gate does depends on whose global phase it has."""


class Size(NamedTuple):
    """What expanding a gate takes."""

    gates: int = 1  # at the bottom of its definitions; one that does nothing still counts
    calls: int = 1  # at every level
    depth: int = 0


class Gate:
    """Something that a statement can apply."""

    name: str
    arity: Arity
    size = Size()

    def expand(self, parts: Parts, angles: Sequence[float], sites: tuple[int, ...], with_phase: bool) -> None:
        """Append it to `parts`. Its global phase is wanted only under a control or a fractional power."""
        raise NotImplementedError


@dataclass
class StandardGate(Gate):
    """One of Qiskit's standard gates, under the name that files have for it.

    `disputed_phase` gives, from the angles, the global phase by which OpenQASM 3's own definition differs.
    """

    name: str
    arity: Arity
    qiskit_name: str
    disputed_phase: Callable[..., float] | None = None

    def expand(self, parts: Parts, angles: Sequence[float], sites: tuple[int, ...], with_phase: bool) -> None:
        if with_phase and self.disputed_phase and abs(math.sin(self.disputed_phase(*angles) / 2)) > 1e-14:
            raise DisputedPhase(
                f"it has a control or a fractional power of {self.name}, to which Qiskit and the OpenQASM 3 standard "
                "give different global phases; write it with cu, or with rz, ry and gphase"
            )
        if self.qiskit_name in NATIVE:
            add_native(parts, self.qiskit_name, angles, sites, with_phase)
            return
        from runbench.problems.circuits.synthesis import standard_gate

        parts += moved(standard_gate(self.qiskit_name, tuple(angles)), sites, with_phase)


@dataclass
class OpaqueGate(Gate):
    """It may be declared, but not applied."""

    name: str
    arity: Arity

    def expand(self, parts: Parts, angles: Sequence[float], sites: tuple[int, ...], with_phase: bool) -> None:
        raise CircuitError(f"its instruction {self.name!r} has no definition in terms of gates")


class BodyCall(NamedTuple):
    """A statement in a definition."""

    gate: Gate
    arguments: tuple[Expression, ...]
    modifiers: tuple[Modifier, ...]
    qubits: tuple[int, ...]  # positions among the definition's own
    constants: Names  # those in scope there, a loop's counter among them


class DefinedGate(Gate):
    """A gate that a file defines. Its arguments are bound in the order of its parameters."""

    def __init__(
        self, name: str, parameters: Sequence[str], num_qubits: int, body: Sequence[BodyCall], is_users: bool
    ) -> None:
        self.name = name
        self.is_users = is_users  # and neither a library's, nor named as a standard gate
        self.arity = Arity(num_qubits, len(parameters))
        self.parameters = parameters
        self.body = body
        inner = [call.gate.size for call in body]
        self.size = Size(
            gates=max(1, sum(size.gates for size in inner)),
            calls=1 + sum(size.calls for size in inner),
            depth=1 + max((size.depth for size in inner), default=0),
        )
        if self.size.depth > MAX_NESTING:
            raise CircuitError(f"its gates are nested more than {MAX_NESTING} deep")

    def expand(self, parts: Parts, angles: Sequence[float], sites: tuple[int, ...], with_phase: bool) -> None:
        if not with_phase and self._restates_native_gate:
            add_native(parts, self.name, angles, sites, with_phase)
        else:
            self._expand_body(parts, angles, sites, with_phase)

    def _expand_body(self, parts: Parts, angles: Sequence[float], sites: tuple[int, ...], with_phase: bool) -> None:
        bound = dict(zip(self.parameters, angles, strict=True))
        for call in self.body:
            names: Mapping[str, float | None] = {**call.constants, **bound} if call.constants else bound
            own_angles = [angle(argument, names) for argument in call.arguments]
            own_sites = tuple([sites[position] for position in call.qubits])
            if call.modifiers:
                apply_modified(parts, call.gate, own_angles, own_sites, evaluated(call.modifiers, names), with_phase)
            else:
                call.gate.expand(parts, own_angles, own_sites, with_phase)
        refuse_if_too_many(len(parts))

    def adds_nothing_to_standard_gate(self) -> bool:
        """Whether it is the standard gate of its name, as far as that can be told."""
        if self.size.gates > _LARGEST_RESTATEMENT:
            return False
        try:
            self._expand_body([], [0.5] * self.arity.num_angles, tuple(range(self.arity.num_qubits)), with_phase=False)
        except DisputedPhase:
            return True
        return self._restates_native_gate

    @cached_property
    def _restates_native_gate(self) -> bool:
        """Whether it only spells out the standard gate of its name, at every angle."""
        if NATIVE.get(self.name) != self.arity or self.size.gates > _LARGEST_RESTATEMENT:
            return False
        for arbitrary in _ARBITRARY_ANGLES:
            angles = arbitrary[: self.arity.num_angles]
            parts: Parts = []
            try:
                self._expand_body(parts, angles, tuple(range(self.arity.num_qubits)), with_phase=False)
            except CircuitError:  # such as the root of a negative angle, which the file may never ask for
                return False
            if len(parts) > 10 * _LARGEST_RESTATEMENT or not is_same_as_native(parts, self.name, angles):
                return False
        return True


class Modification(NamedTuple):
    """A modifier with its argument worked out: a power, or so many controls on one state."""

    exponent: float = 1
    controls: int = 0
    state: int = 1


def evaluated(written: Sequence[Modifier], names: Names) -> list[Modification]:
    modifications = []
    for name, argument in written:
        if name == "inv":
            modifications.append(Modification(exponent=-1))
        elif name == "pow":
            assert argument is not None
            modifications.append(Modification(exponent=angle(argument, names)))
        else:
            count = 1 if argument is None else integer(argument, names)
            if count < 1:
                raise CircuitError(f"{name}({count}) controls nothing")
            modifications.append(Modification(controls=count, state=int(name == "ctrl")))
    return modifications


def check_call(gate: Gate, num_angles: int, num_operands: int, controls: int) -> None:
    """A phase is the same whatever qubits are named with it, and PennyLane names some."""
    if num_angles != gate.arity.num_angles:
        raise CircuitError(f"{gate.name} takes {plural(gate.arity.num_angles, 'angle')}, not {num_angles}")
    needed = gate.arity.num_qubits + controls
    if num_operands < needed or (num_operands > needed and gate.name != "gphase"):
        raise CircuitError(f"{gate.name} takes {plural(needed, 'qubit')} here, not {num_operands}")


def apply_modified(
    parts: Parts,
    gate: Gate,
    angles: Sequence[float],
    sites: tuple[int, ...],
    modifications: Sequence[Modification],
    with_phase: bool,
) -> None:
    """The modifier next to the gate applies first, and the leftmost control takes the first qubits."""
    first = sum(each.controls for each in modifications)
    needs_phase = with_phase or any(each.controls or each.exponent % 1 for each in modifications)
    inner: Parts = []
    gate.expand(inner, angles, sites[first:], needs_phase)
    controls: list[Control] = []  # gathered, since a few at once cost less than one after another
    for each in reversed(modifications):
        if each.controls:
            first -= each.controls
            controls[:0] = [Control(site, each.state) for site in sites[first : first + each.controls]]
        else:  # a control and a power commute, as 1 to any power is 1
            inner = modifiers.power(inner, each.exponent)
    if controls:
        inner = modifiers.controlled(inner, controls)
    parts += inner if with_phase else [part for part in inner if part.sites]
    refuse_if_too_many(len(parts))
