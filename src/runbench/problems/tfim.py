from __future__ import annotations

from typing import ClassVar

from runbench.errors import BadOption
from runbench.problems.lattice import Shape, read_shape
from runbench.problems.model import Model, Parameters
from runbench_drivers.problem import Gate, Rotation


class TransverseFieldIsing(Model):
    """An open grid of spins, numbered row by row, in a tilted field."""

    name = "tfim"
    defaults: ClassVar[Parameters] = {"hx": 1.0, "hz": 1.0, "j": 1.5, "dt": 0.05}
    steps = 28
    atol = 1e-6
    ladder = ("6", "8", "10", "12", "14", "16", "18")
    single_size = "12"
    accuracy_size = "4"
    quick_ladder = ("4", "6", "8")
    quick_steps = 12

    def read_size(self, size: str) -> Shape:
        sides = read_shape(size) or (0,)
        nx, ny = sides[0], sides[-1]
        if nx * ny < 2:
            raise BadOption("sizes", f"{size!r} is not a grid of two qubits or more; write 6 or 12x4")
        return nx, ny

    def gates(self) -> list[Gate]:
        hx, hz, j, dt = (self.parameters[name] for name in ("hx", "hz", "j", "dt"))
        nx, _ = self.shape
        sites = range(self.num_qubits)
        bonds = []
        for site in sites:
            if (site + 1) % nx:
                bonds.append((site, site + 1))
            if site + nx < self.num_qubits:
                bonds.append((site, site + nx))
        return [
            *(Rotation("ZZ", bond, dt * j) for bond in bonds),
            *(Rotation("Z", (site,), dt * hz) for site in sites),
            *(Rotation("X", (site,), dt * hx) for site in sites),
        ]

    def observable(self) -> str:
        nx, ny = self.shape
        first = min((ny // 2) * nx + max(nx // 2 - 1, 0), self.num_qubits - 2)
        return f"Z{first} Z{first + 1}"
