"""The gates that a file may use without defining them: the standard ones, and the matrices of Braket's pragmas."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from runbench.problems.circuits.circuit import CircuitError, Parts
from runbench.problems.circuits.native import NATIVE, Arity, moved
from runbench.problems.circuits.qasm.gates import Gate, Size, StandardGate

_FOLDER = Path(__file__).with_name("libraries")
BRAKET = _FOLDER / "braket.inc"
# The includes that need no file of the user's, and the definitions that each adds to the standard gates.
KNOWN_INCLUDES = {"qelib1.inc": None, "stdgates.inc": None, "hqslib1.inc": _FOLDER / "quantinuum.inc"}

# Exporters use these under either standard include, or none, and agree on them.
_BEYOND_NATIVE = {
    **dict.fromkeys(("cy", "ch", "cs", "csdg", "csx", "iswap"), Arity(2, 0)),
    **dict.fromkeys(("ccx", "ccz", "cswap", "rccx"), Arity(3, 0)),
    **dict.fromkeys(("c3x", "c3sx", "rcccx"), Arity(4, 0)),
    "c4x": Arity(5, 0),
    "cu3": Arity(2, 3),
    "cu": Arity(2, 4),
}
_OTHER_NAMES = {
    "U": "u", "CX": "cx", "phase": "p", "cphase": "cp", "gphase": "global_phase", "rc3x": "rcccx", "c3sqrtx": "c3sx",
}  # fmt: skip
# From the definitions of U, u2 and u3 in the standard and its stdgates.inc, against Qiskit's matrices.
_DISPUTED_PHASES: dict[str, Callable[..., float]] = {
    "U": lambda theta, phi, lam: theta / 2,
    "u3": lambda theta, phi, lam: (phi + lam) / 2,
    "u2": lambda phi, lam: (phi + lam) / 2,
}
_UNITARY = re.compile(r"braket\s+unitary\s*\(\s*\[(?P<rows>.*)\]\s*\)(?P<operands>[^()]*)")


class _Idle(Gate):
    """OpenQASM 2's ways to wait for a time."""

    arity = Arity(1, 1)

    def __init__(self, name: str) -> None:
        self.name = name

    def expand(self, *_: object, **__: object) -> None:
        pass


def standard_gates() -> dict[str, Gate]:
    arities = NATIVE | _BEYOND_NATIVE
    names = {name: name for name in arities if name != "global_phase"} | _OTHER_NAMES
    gates: dict[str, Gate] = {name: _Idle(name) for name in ("u0", "delay")}
    for name, qiskit_name in names.items():
        gates[name] = StandardGate(name, arities[qiskit_name], qiskit_name, _DISPUTED_PHASES.get(name))
    return gates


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


def gate_in(pragma: str) -> tuple[MatrixGate, str] | None:
    """Return the gate that a pragma applies, and its qubits as written. Return None if it leaves the circuit alone."""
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
    return MatrixGate(entries), match["operands"]
