"""A circuit that has been read, and the list in which its gates are gathered."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from runbench.hashing import digest
from runbench.limits import MAX_GATES
from runbench.problems.questions import WrittenGate
from runbench_drivers.problem import Clifford, Rotation

# Gates in the order they act. A rotation about no qubit is a global phase, which matters under a control.
Parts = list[Rotation | Clifford]


class CircuitError(ValueError):
    """Why a circuit cannot be run, as a clause about it."""


def refuse_if_too_many(gates: int) -> None:
    """Call it with the count before the gates are made."""
    if gates > MAX_GATES:
        raise CircuitError(f"it has more than the limit of {MAX_GATES:,} gates")


@dataclass(frozen=True)
class Circuit:
    """Gates in the user's own numbering of qubits, and what the file says about that numbering."""

    name: str
    num_qubits: int
    gates: tuple[Rotation | Clifford, ...]
    touched: frozenset[int]  # by a gate
    reset: frozenset[int] = frozenset()  # before their first gate
    written: Sequence[WrittenGate] = ()  # which gate noise goes by
    own_wide_gate: str | None = None  # the name of one on three or more qubits that the user defined and applied
    open_ended: bool = False  # on physical qubits, of which a device has more than the file names
    qubit_names: Mapping[str, int] = field(default_factory=dict)  # Cirq's, which its export renumbers
    layout: tuple[int, ...] | None = None  # of a transpiled circuit: where each original qubit ends up

    @cached_property
    def content_hash(self) -> str:
        """Part of stored ids, so it must give the same digits in every version."""
        return digest([self.num_qubits, self.gates])

    @cached_property
    def hash_as_written(self) -> str:
        """Under gate noise, one `u3` differs from the three rotations that it becomes."""
        return digest([self.content_hash, [(end, sorted(sites)) for end, sites in self.written]])


class GateList:
    """Gathers gates, and drops the measurements and resets that leave a circuit unitary. Any other is refused."""

    def __init__(self) -> None:
        self.gates: Parts = []
        self.own_wide_gate: str | None = None
        self._written: list[WrittenGate] = []
        self._touched: set[int] = set()
        self._measured: set[int] = set()
        self._reset: set[int] = set()
        self._gates_seen = 0

    def end_written_gate(self, sites: tuple[int, ...]) -> None:
        """What was appended since the last call is one gate of the file."""
        self._written.append(WrittenGate(len(self.gates), sites))

    def measure(self, sites: Iterable[int]) -> None:
        self._catch_up()
        self._measured.update(sites)

    def reset(self, sites: Iterable[int]) -> None:
        self._catch_up()
        for site in sites:
            if site in self._touched:
                raise CircuitError(f"it has a reset of qubit {site} after a gate, which is not unitary")
            self._measured.discard(site)
            self._reset.add(site)

    def circuit(self, name: str, num_qubits: int) -> Circuit:
        self._catch_up()
        if not self.gates:
            raise CircuitError("it has no gates")
        touched, reset = frozenset(self._touched), frozenset(self._reset)
        return Circuit(name, num_qubits, tuple(self.gates), touched, reset, self._written, self.own_wide_gate)

    def _catch_up(self) -> None:
        """Gates are appended to `gates` directly, for speed, and looked at only here."""
        refuse_if_too_many(len(self.gates))
        sites = {site for gate in self.gates[self._gates_seen :] for site in gate.sites}
        self._gates_seen = len(self.gates)
        if measured := sites & self._measured:
            raise CircuitError(
                f"it has a mid-circuit measurement of qubit {min(measured)}; only final ones can be dropped"
            )
        self._touched |= sites
