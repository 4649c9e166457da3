"""The standard gates that are Cliffords or a few rotations, with the matrices that Qiskit gives them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from math import pi
from typing import NamedTuple

from runbench.problems.circuits.circuit import CircuitError, Parts
from runbench_drivers.lowering import CLIFFORDS, rotation_on
from runbench_drivers.problem import Clifford, Rotation

_PROBE_TOLERANCE = 1e-12


class Turn(NamedTuple):
    """A rotation with a letter for each of a gate's qubits, or with none for a global phase."""

    letters: str
    angle: float


class Recipe(NamedTuple):
    """How many qubits and angles a gate takes, and its rotations as a function of the angles."""

    num_qubits: int
    num_angles: int
    turns: Callable[..., list[Turn]]


def _phase(angle: float) -> Turn:
    return Turn("", -2 * angle)


def _euler(theta: float, phi: float, lam: float) -> list[Turn]:
    return [Turn("Z", lam), Turn("Y", theta), Turn("Z", phi), _phase((phi + lam) / 2)]


def _phase_shift(angle: float) -> list[Turn]:
    return [Turn("Z", angle), _phase(angle / 2)]


def _controlled_phase(angle: float) -> list[Turn]:
    return [Turn("ZI", angle / 2), Turn("IZ", angle / 2), Turn("ZZ", -angle / 2), _phase(angle / 4)]


def _about(axis: str) -> Recipe:
    return Recipe(len(axis), 1, lambda angle: [Turn(axis, angle)])


def _controlled(axis: str) -> Recipe:
    return Recipe(2, 1, lambda angle: [Turn(f"I{axis}", angle / 2), Turn(f"Z{axis}", -angle / 2)])


_RECIPES = {
    **{f"r{axis.lower()}": _about(axis) for axis in ("X", "Y", "Z", "XX", "YY", "ZZ", "ZX")},
    **{f"cr{axis.lower()}": _controlled(axis) for axis in "XYZ"},
    **dict.fromkeys(("p", "u1"), Recipe(1, 1, _phase_shift)),
    **dict.fromkeys(("cp", "cu1"), Recipe(2, 1, _controlled_phase)),
    **dict.fromkeys(("u", "u3"), Recipe(1, 3, _euler)),
    "u2": Recipe(1, 2, lambda phi, lam: _euler(pi / 2, phi, lam)),
    "t": Recipe(1, 0, lambda: _phase_shift(pi / 4)),
    "tdg": Recipe(1, 0, lambda: _phase_shift(-pi / 4)),
    "id": Recipe(1, 0, list),
    "global_phase": Recipe(0, 1, lambda angle: [_phase(angle)]),
}


class Arity(NamedTuple):
    """How many qubits and angles a gate takes."""

    num_qubits: int
    num_angles: int


NATIVE = {name: Arity(2 if name in ("cx", "cz", "swap") else 1, 0) for name in sorted(CLIFFORDS)} | {
    name: Arity(recipe.num_qubits, recipe.num_angles) for name, recipe in _RECIPES.items()
}


def add_native(parts: Parts, name: str, angles: Sequence[float], sites: tuple[int, ...], with_phase: bool) -> None:
    if name in CLIFFORDS:
        parts.append(Clifford(name, sites))
        return
    for letters, angle in _RECIPES[name].turns(*angles):
        if letters or with_phase:
            add_rotation(parts, letters, sites if letters else (), angle)


def add_rotation(parts: Parts, letters: str, sites: Sequence[int], angle: float) -> None:
    """One by no angle is left out, since an engine would spend a pass over every term on it."""
    if not math.isfinite(angle):
        raise CircuitError(f"one of its gates has the angle {angle}")
    if angle and len(letters) == 1:
        parts.append(Rotation(letters, (sites[0],), angle))
    elif angle:
        parts.append(rotation_on(letters, sites, angle))


def add_phase(parts: Parts, angle: float) -> None:
    add_native(parts, "global_phase", [angle], (), with_phase=True)


def moved(parts: Parts, sites: Sequence[int] | Mapping[int, int], with_phase: bool) -> Parts:
    """Gates on qubits 0, 1, … as gates on `sites`."""
    placed: Parts = []
    for part in parts:
        own = tuple([sites[site] for site in part.sites])
        if isinstance(part, Clifford):
            placed.append(Clifford(part.name, own))
        elif own or with_phase:
            add_rotation(placed, part.letters, own, part.angle)
    return placed


def is_same_as_native(parts: Parts, name: str, angles: Sequence[float]) -> bool:
    """Up to a global phase, for `parts` on qubits 0, 1, …

    Exporters spell out gates such as rzz as CNOT ladders, which would slow every engine down.
    """
    import numpy as np

    from runbench.problems.tensors import unitary

    width = NATIVE[name].num_qubits
    standard: Parts = []
    add_native(standard, name, angles, tuple(range(width)), with_phase=False)
    quotient = unitary(standard, width).conj().T @ unitary(parts, width)
    return bool(np.allclose(quotient, quotient[0, 0] * np.eye(2**width), rtol=0, atol=_PROBE_TOLERANCE))
