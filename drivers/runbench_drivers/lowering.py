"""Rewrites the gates that an engine lacks, up to a global phase."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import pairwise
from math import pi

from runbench_drivers.problem import Clifford, Gate, Group, Rotation, flattened, parts

# A Clifford as rotations by quarter turns, in the order they act: (a letter per qubit, turns).
_QUARTER_TURNS = {
    "x": [("X", 2)],
    "y": [("Y", 2)],
    "z": [("Z", 2)],
    "s": [("Z", 1)],
    "sdg": [("Z", -1)],
    "sx": [("X", 1)],
    "sxdg": [("X", -1)],
    "h": [("Z", 2), ("Y", 1)],
    "cx": [("ZX", -1), ("ZI", 1), ("IX", 1)],
    "cz": [("ZZ", -1), ("ZI", 1), ("IZ", 1)],
    "swap": [("XX", 1), ("YY", 1), ("ZZ", 1)],
}
CLIFFORDS = frozenset(_QUARTER_TURNS)
_INTO_Z = {"X": "h", "Y": "sx"}
_OUT_OF_Z = {"X": "h", "Y": "sxdg"}


def rotation_on(letters: str, sites: Iterable[int], angle: float) -> Rotation:
    """A rotation from letters in any site order, with identities allowed."""
    active = sorted((site, letter) for site, letter in zip(sites, letters, strict=True) if letter != "I")
    return Rotation("".join(letter for _, letter in active), tuple(site for site, _ in active), angle)


def _as_rotations(gate: Rotation | Clifford) -> list[Rotation]:
    if isinstance(gate, Rotation):
        return [gate]
    return [rotation_on(letters, gate.sites, turns * pi / 2) for letters, turns in _QUARTER_TURNS[gate.name]]


def as_ladder(rotation: Rotation) -> list[Rotation | Clifford]:
    """Cliffords around one rotation about Z."""
    turned = [(p, q) for p, q in zip(rotation.letters, rotation.sites, strict=True) if p != "Z"]
    ladder = [Clifford("cx", pair) for pair in pairwise(rotation.sites)]
    return [
        *(Clifford(_INTO_Z[letter], (site,)) for letter, site in turned),
        *ladder,
        Rotation("Z", rotation.sites[-1:], rotation.angle),
        *reversed(ladder),
        *(Clifford(_OUT_OF_Z[letter], (site,)) for letter, site in turned),
    ]


def rotations(gates: Iterable[Gate]) -> list[Rotation]:
    """The circuit as nothing but rotations."""
    return [rotation for part in flattened(gates) for rotation in _as_rotations(part)]


def lower(gates: Iterable[Gate], cliffords: Collection[str], axes: Collection[str] | None = None) -> list[Group]:
    """One group per gate, of only the named Cliffords and of rotations about `axes` (default: any).

    Limiting `axes` takes h, sx, sxdg, cx and rotations about Z.
    """

    def native(part: Rotation | Clifford) -> list[Rotation | Clifford]:
        if isinstance(part, Rotation):
            return [part] if axes is None or part.letters in axes else as_ladder(part)
        if part.name in cliffords:
            return [part]
        return [piece for rotation in _as_rotations(part) for piece in native(rotation)]

    return [Group(tuple(piece for part in parts(gate) for piece in native(part))) for gate in gates]
