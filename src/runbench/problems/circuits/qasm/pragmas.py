"""Braket's pragmas, some of which are part of the circuit. No other tool's are known to be."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from runbench.problems.circuits.circuit import CircuitError, Parts
from runbench.problems.circuits.native import Arity, moved
from runbench.problems.circuits.qasm.gates import Gate, Size

_UNITARY = re.compile(r"braket\s+unitary\s*\(\s*\[(?P<rows>.*)\]\s*\)(?P<operands>[^()]*)")


class MatrixGate(Gate):
    """A gate that is given as a matrix, whose first qubit is the most significant bit."""

    name = "unitary"

    def __init__(self, rows: list[list[complex]]) -> None:
        import numpy as np

        from runbench.problems.circuits.synthesis import from_matrix

        if len(rows) < 2 or len(rows).bit_count() != 1 or any(len(row) != len(rows) for row in rows):
            raise CircuitError("one of its matrices is not square, with a power of two as its size")
        self.arity = Arity(len(rows).bit_length() - 1, 0)
        self._parts = from_matrix(np.array(rows))
        self.size = Size(gates=len(self._parts))

    def expand(self, parts: Parts, angles: Sequence[float], sites: tuple[int, ...], with_phase: bool) -> None:
        parts += moved(self._parts, sites, with_phase)


class PragmaGate(NamedTuple):
    """A gate that a pragma applies, and its qubits as they are written."""

    gate: MatrixGate
    operands: str


def gate_in(pragma: str) -> PragmaGate | None:
    """None for a pragma that leaves the circuit as it is."""
    words = pragma.split(maxsplit=2)[:2]
    if words[:1] != ["braket"] or words[1:] in (["result"], ["verbatim"]):
        return None
    match = _UNITARY.fullmatch(pragma.partition("//")[0].strip())
    if not match:
        raise CircuitError(f"it has the pragma {pragma[:40]!r}, which changes the circuit and is not a unitary gate")
    try:
        rows = [row.split(",") for row in re.findall(r"\[([^][]*)\]", match["rows"])]
        entries = [[complex("".join(entry.split()).replace("im", "j")) for entry in row] for row in rows]
    except ValueError:
        raise CircuitError("one of its matrices has an entry that is not a number") from None
    return PragmaGate(MatrixGate(entries), match["operands"])
