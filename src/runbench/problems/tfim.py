from __future__ import annotations

import re
from typing import ClassVar

from runbench.errors import BadOption
from runbench.problems.model import Model, Parameters
from runbench_drivers.problem import Gate, Rotation


class TransverseFieldIsing(Model):
    name = "tfim"
    defaults: ClassVar[Parameters] = {"hx": 1.0, "hz": 1.0, "j": 1.5, "dt": 0.05}
    steps = 28
    atol = 1e-6
    ladder = ("6", "8", "10", "12", "14", "16", "18")
    single_size = "12"
    accuracy_size = "4"
    quick_ladder = ("4", "6", "8")
    quick_steps = 12

    def __init__(self, size: str, parameters: Parameters) -> None:
        super().__init__(size, parameters)
        match = re.fullmatch(r"(\d{1,12})(?:[x×](\d{1,12}))?", size)
        self.nx, self.ny = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        self.size, self.num_qubits = f"{self.nx}x{self.ny}", self.nx * self.ny
        if self.num_qubits < 2:
            raise BadOption("sizes", f"{size!r} is not a grid of two qubits or more; write 6 or 12x4")

    def gates(self) -> list[Gate]:
        hx, hz, j, dt = (self.parameters[name] for name in ("hx", "hz", "j", "dt"))
        sites = range(self.num_qubits)
        bonds = []
        for site in sites:
            if (site + 1) % self.nx:
                bonds.append((site, site + 1))
            if site + self.nx < self.num_qubits:
                bonds.append((site, site + self.nx))
        return [
            *(Rotation("ZZ", bond, dt * j) for bond in bonds),
            *(Rotation("Z", (site,), dt * hz) for site in sites),
            *(Rotation("X", (site,), dt * hx) for site in sites),
        ]

    def observable(self) -> str:
        first = min((self.ny // 2) * self.nx + max(self.nx // 2 - 1, 0), self.num_qubits - 2)
        return f"Z{first} Z{first + 1}"
