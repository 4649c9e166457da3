"""Small problems with no symmetry that could hide a reversed, mirrored or mis-signed translation."""

from __future__ import annotations

import random

from runbench_drivers.problem import Clifford, Gate, Group, Problem, Rotation, Term


def asymmetric_problem(family: str, seed: int = 0) -> Problem:
    draw = random.Random(seed)

    def turn(letters: str, *sites: int) -> Rotation:
        return Rotation(letters, sites, (0.2 + 1.1 * draw.random()) * (1 if draw.random() < 0.6 else -1))

    gates: tuple[Gate, ...]
    if family == "pauli":
        gates = (
            turn("X", 0), Clifford("h", (1,)), turn("ZZ", 0, 1), turn("Y", 2), Clifford("cx", (3, 1)),
            Clifford("s", (2,)), turn("XX", 2, 4), turn("Z", 4), Clifford("sx", (0,)), Clifford("cz", (0, 3)),
            turn("YY", 1, 3), Clifford("y", (4,)), turn("XZY", 0, 2, 3), Clifford("sdg", (1,)),
            Clifford("swap", (1, 4)), Group((turn("XY", 1, 2), turn("YX", 1, 2))), Clifford("x", (3,)),
            Clifford("sxdg", (2,)), turn("X", 3), Clifford("cx", (0, 4)), Clifford("z", (0,)), turn("Y", 4),
        )  # fmt: skip
        observable = (Term("XY", (1, 4), 0.7), Term("Y", (0,), -0.4), Term("ZZX", (0, 2, 3), 0.25))
    else:
        hop = turn("", 0, 5)
        gates = (
            turn("", 1, 2), Group((hop, Rotation("", (1, 4), -hop.angle))), turn("", 0, 3, 6, 9), turn("", 4, 5),
            turn("", 2, 3, 4, 7), turn("", 7, 8), turn("", 0, 1, 2, 5, 6, 8), turn("", 3, 9), turn("", 6, 7, 8, 9),
        )  # fmt: skip
        observable = (Term("", (2, 3), 0.7), Term("", (0, 1, 4, 9), -0.4), Term("", (1, 2, 3, 5, 6, 7), 0.25))
    return Problem(family, 5, gates, 2, (Term("", (), 0.5), *observable), occupied=(0, 3))
