from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import ClassVar

from runbench.errors import BadOption
from runbench.hashing import digest
from runbench.problems.circuit_file import read_circuit
from runbench.problems.model import Model, Parameters
from runbench_drivers.problem import Gate


class UserCircuit(Model):
    """A circuit file as one step."""

    name = "circuit"
    defaults: ClassVar[Parameters] = {}
    steps = quick_steps = 1
    atol = 1e-6

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise BadOption("circuit", f"there is no file {path}")
        status = path.stat()
        self.num_qubits, self._gates, self.content_hash = _load(path, status.st_mtime_ns, status.st_size)
        self.size, self.parameters = str(self.num_qubits), {}

    def gates(self) -> list[Gate]:
        return self._gates

    def observable(self) -> str:
        raise BadOption("observable", 'a circuit needs one, as in --observable "Z0 Z1"')


@lru_cache(maxsize=8)
def _load(path: Path, *_version: int) -> tuple[int, list[Gate], str]:
    from runbench.problems.circuit_gates import lower_circuit

    circuit = read_circuit(path)
    try:
        gates = lower_circuit(circuit)
    except ValueError as error:
        raise BadOption("circuit", f"cannot run {path}: {error}") from None
    if not gates:
        raise BadOption("circuit", f"{path} has no gates")
    return circuit.num_qubits, gates, digest([circuit.num_qubits, gates])
