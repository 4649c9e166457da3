"""The user's own circuit as a model with one size."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runbench.errors import BadOption
from runbench.hashing import digest
from runbench.problems.circuit_file import read_circuit
from runbench.problems.model import Model
from runbench_drivers.problem import Gate


@dataclass(frozen=True)
class Circuit:
    """A circuit that has been read and lowered."""

    name: str
    num_qubits: int
    gates: tuple[Gate, ...]

    def content_hash(self) -> str:
        """Part of stored ids, so it must give the same digits in every version."""
        return digest([self.num_qubits, self.gates])


class UserCircuit(Model):
    """A circuit as one step."""

    name = "circuit"

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.parameters = {}
        self.shape = (circuit.num_qubits,)

    def gates(self) -> tuple[Gate, ...]:
        return self.circuit.gates

    def observable(self) -> str:
        raise BadOption("observable", 'a circuit needs one, as in --observable "Z0 Z1"')


def load_circuit(given: Any) -> Circuit:
    """From a file, or from a Qiskit circuit in memory."""
    from qiskit import QuantumCircuit

    from runbench.problems.circuit_gates import lower_circuit

    if isinstance(given, Path):
        if not given.is_file():
            raise BadOption("circuit", f"there is no file {given}")
        name, place, circuit = given.name, str(given), read_circuit(given)
    elif isinstance(given, QuantumCircuit):
        name, place, circuit = given.name, f"the circuit {given.name}", given
    else:
        raise BadOption("circuit", f"give a file or a QuantumCircuit, not a {type(given).__name__}")
    try:
        gates = lower_circuit(circuit)
    except ValueError as error:
        raise BadOption("circuit", f"cannot run {place}: {error}") from None
    if not gates:
        raise BadOption("circuit", f"{place} has no gates")
    return Circuit(name, circuit.num_qubits, tuple(gates))
