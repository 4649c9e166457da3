from __future__ import annotations

from itertools import count, pairwise
from math import pi
from typing import ClassVar

from runbench.errors import BadOption
from runbench.problems.lattice import Shape
from runbench.problems.model import Model, Parameters
from runbench_drivers.problem import Gate, Rotation


class KickedIsing(Model):
    """IBM's kicked Ising circuit on its heavy-hex lattice."""

    name = "kicked-ising"
    defaults: ClassVar[Parameters] = {"theta": pi / 4}
    steps = 20
    atol = 1e-4
    ladder = ("127",)
    quick_steps = 4

    def read_size(self, size: str) -> Shape:
        if size != "127":
            raise BadOption("sizes", f"kicked-ising has the one size 127, not {size!r}")
        return (127,)

    def gates(self) -> list[Gate]:
        return [
            *(Rotation("X", (site,), self.parameters["theta"]) for site in range(self.num_qubits)),
            *(Rotation("ZZ", edge, -pi / 2) for edge in heavy_hex_edges()),
        ]

    def observable(self) -> str:
        return "Z62"


def heavy_hex_edges() -> list[tuple[int, int]]:
    """IBM's Eagle lattice: seven rows, joined at every fourth column by a qubit numbered between them."""
    numbers = count()
    edges: list[tuple[int, int]] = []
    bridges: dict[int, int] = {}
    for row in range(7):
        qubits = {column: next(numbers) for column in range(row == 6, 15 - (row == 0))}
        edges += pairwise(qubits.values())
        edges += [(bridge, qubits[column]) for column, bridge in bridges.items()]
        bridges = {column: next(numbers) for column in range(2 * (row % 2), 15, 4) if row < 6}
        edges += [(qubits[column], bridge) for column, bridge in bridges.items()]
    return sorted(edges)
