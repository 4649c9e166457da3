from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from runbench.errors import BadOption
from runbench_drivers.problem import Gate, Term

Parameters = Mapping[str, float]


class Model:
    """One size of a named family of problems. The class holds the family's defaults."""

    name: ClassVar[str]
    family: ClassVar[str] = "pauli"
    size_unit: ClassVar[str] = "qubits"
    cutoff_kind: ClassVar[str] = "weight"
    defaults: ClassVar[Parameters]  # an integer default makes the parameter a count
    steps: ClassVar[int]
    atol: ClassVar[float]
    cutoff: ClassVar[int | None] = None
    ladder: ClassVar[tuple[str, ...]]
    single_size: ClassVar[str]
    accuracy_size: ClassVar[str]  # small enough for an exact reference, where the model allows
    quick_ladder: ClassVar[tuple[str, ...]]
    quick_steps: ClassVar[int]

    size: str
    num_qubits: int

    def __init__(self, size: str, parameters: Parameters) -> None:
        """Checks the size and builds nothing, so that an absurd one costs nothing."""
        self.parameters = parameters

    def gates(self) -> list[Gate]:
        raise NotImplementedError

    def observable(self) -> str:
        raise NotImplementedError

    def generated_observable(self) -> list[Term] | None:
        """The default observable's terms, where `observable` only describes them."""
        return None

    def occupied(self) -> tuple[int, ...]:
        return ()

    def _count(self, size: str, minimum: int) -> int:
        if not size.isdecimal() or len(size) > 12 or int(size) < minimum:
            raise BadOption("sizes", f"{size!r} is not a size of {self.name}; give {minimum} or more {self.size_unit}")
        return int(size)
