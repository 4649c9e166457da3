from __future__ import annotations

import math
from typing import ClassVar

from runbench.problems.model import Model, Parameters
from runbench_drivers.problem import Gate, Group, Rotation


class Hubbard(Model):
    """A chain or a grid in which mode 2s is site s with spin up, and mode 2s + 1 the same with spin down."""

    name = "hubbard"
    family = "majorana"
    size_unit = "sites"
    takes_grids = True
    cutoff_kind = "support"
    defaults: ClassVar[Parameters] = {"t": 1.0, "u": 1.5, "dt": 0.07}
    steps = 20
    atol = 1e-8
    cutoff = 10
    ladder = ("20", "40", "60")
    single_size = "60"
    accuracy_size = "8"
    quick_ladder = ("4", "6", "10")
    quick_steps = 6

    @property
    def sites(self) -> int:
        return math.prod(self.shape)

    @property
    def num_qubits(self) -> int:
        return 2 * self.sites

    def gates(self) -> list[Gate]:
        t, u, dt = (self.parameters[name] for name in ("t", "u", "dt"))
        return [
            *(_hop(2 * one + spin, 2 * other + spin, -t * dt) for spin in (0, 1) for one, other in self.bonds()),
            *(part for site in range(self.sites) for part in _repulsion(site, u * dt)),
        ]

    def observable(self) -> str:
        return f"N{2 * (self.sites // 2 - 1)}"

    def occupied(self) -> tuple[int, ...]:
        """A chequerboard of spins, with site 0 up."""
        columns = self.shape[0]
        return tuple(2 * site + (site // columns + site % columns) % 2 for site in range(self.sites))


def _hop(left: int, right: int, phase: float) -> Group:
    """exp(-i phase (c†c + h.c.))"""
    return Group((Rotation("", (2 * left, 2 * right + 1), phase), Rotation("", (2 * left + 1, 2 * right), -phase)))


def _repulsion(site: int, phase: float) -> list[Rotation]:
    """exp(-i phase n↑ n↓), in the published order: the parts commute, but term counts depend on it."""
    up, down = (4 * site, 4 * site + 1), (4 * site + 2, 4 * site + 3)
    return [Rotation("", down, phase / 2), Rotation("", up, phase / 2), Rotation("", up + down, -phase / 2)]
