"""Numbers the qubits of a file: registers in the order in which they are declared, or physical qubits as named."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.limits import MAX_QUBITS
from runbench.problems.circuits.circuit import CircuitError
from runbench.problems.circuits.qasm.expressions import Names, integer
from runbench.problems.circuits.qasm.syntax import Listing, Operand, Span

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
