from __future__ import annotations

from typing import ClassVar

from runbench.problems.model import Model, Parameters
from runbench_drivers.problem import Gate, Rotation


class Xxz(Model):
    """The Heisenberg model with an anisotropy, on a chain or a grid, from a domain wall."""

    name = "xxz"
    takes_grids = True
    defaults: ClassVar[Parameters] = {"j": 1.0, "delta": 0.5, "dt": 0.1}
    steps = 12
    atol = 1e-5
    ladder = ("12", "24", "48", "96")
    single_size = "24"
    accuracy_size = "16"
    quick_ladder = ("8", "12", "24")
    quick_steps = 6

    def gates(self) -> list[Gate]:
        angle = 2 * self.parameters["dt"] * self.parameters["j"]
        angles = {"XX": angle, "YY": angle, "ZZ": angle * self.parameters["delta"]}
        return [Rotation(axis, bond, angles[axis]) for bond in self.bonds() for axis in angles]

    def observable(self) -> str:
        return f"Z{self.num_qubits // 2}"

    def occupied(self) -> tuple[int, ...]:
        return tuple(range(self.num_qubits // 2, self.num_qubits))
