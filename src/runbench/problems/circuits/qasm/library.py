"""The gates that a file may use without defining them. A definition of its own always wins."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from runbench.problems.circuits.native import NATIVE, Arity
from runbench.problems.circuits.qasm.gates import Gate, StandardGate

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
