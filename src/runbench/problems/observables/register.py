"""What an observable acts on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from runbench.limits import MAX_QUBITS


@dataclass(frozen=True)
class Register:
    """The qubits or fermionic modes of a problem."""

    family: str  # "pauli" or "majorana"
    num_qubits: int
    open_ended: bool = False  # a circuit on physical qubits ($3) does not say how many the device has
    names: Mapping[str, int] = field(default_factory=dict, hash=False)  # of a Cirq export: {"q(2)": 0, "q(5)": 1}

    @property
    def capacity(self) -> int:
        """How many sites an observable may use."""
        return MAX_QUBITS if self.open_ended else self.num_qubits

    @property
    def unit(self) -> str:
        return "qubit" if self.family == "pauli" else "mode"
