"""The built-in models."""

from __future__ import annotations

import math
import random
from itertools import count, pairwise
from math import pi
from typing import ClassVar

from runbench.errors import BadOption
from runbench.limits import MAX_GATES, MAX_OBSERVABLE_TERMS
from runbench.problems.model import Model, Parameters, Shape, read_shape
from runbench_drivers.problem import Gate, Group, Rotation, Term

_DEGREE = 3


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


class RandomMajorana(Model):
    """Rotations about random Majorana strings, and an observable of many such strings, drawn from a seed."""

    name = "random"
    family = "majorana"
    size_unit = "modes"
    cutoff_kind = "length"
    defaults: ClassVar[Parameters] = {"num_generators": 100, "gen_length": 4, "obs_terms": 10_000, "seed": 0}
    atol = 0.0
    cutoff = 6
    pictures = ("heisenberg", "schrodinger")
    ladder = ("32", "64", "128")
    single_size = "128"
    accuracy_size = "12"
    quick_ladder = ("16", "24", "32")

    def __init__(self, size: str, parameters: Parameters) -> None:
        super().__init__(size, parameters)
        self.length = int(parameters["gen_length"])
        if self.length % 2 or not 2 <= self.length <= min(2 * self.num_qubits, 64):
            raise BadOption("set", "gen_length must be even, from 2 to 64, and at most twice the modes")
        strings = math.comb(2 * self.num_qubits, self.length)
        for name, most in (("num_generators", MAX_GATES), ("obs_terms", min(MAX_OBSERVABLE_TERMS, strings))):
            if not 1 <= parameters[name] <= most:
                raise BadOption("set", f"{name} must be from 1 to {most:,} at {self.num_qubits} modes")

    def gates(self) -> list[Gate]:
        draw = self._stream("gates")
        count = int(self.parameters["num_generators"])
        return [Rotation("", self._string(draw), 0.2 * draw.gauss() * draw.gauss()) for _ in range(count)]

    def observable(self) -> str:
        return f"{int(self.parameters['obs_terms'])} random terms"

    def generated_observable(self) -> list[Term]:
        draw = self._stream("observable")
        terms: dict[tuple[int, ...], float] = {}
        while len(terms) < self.parameters["obs_terms"]:
            # Only paired strings have a value in a basis state. Left to chance there would be none, and
            # a value of 0 would agree with any fault.
            terms[self._paired_string(draw) if draw.random() < 0.1 else self._string(draw)] = draw.gauss()
        return [Term("", sites, coefficient) for sites, coefficient in terms.items()]

    def _stream(self, purpose: str) -> random.Random:
        return random.Random(f"{purpose} {int(self.parameters['seed'])}")

    def _string(self, draw: random.Random) -> tuple[int, ...]:
        return _choose(draw, self.length, 2 * self.num_qubits)

    def _paired_string(self, draw: random.Random) -> tuple[int, ...]:
        return tuple(2 * mode + half for mode in _choose(draw, self.length // 2, self.num_qubits) for half in (0, 1))


def _choose(draw: random.Random, count: int, population: int) -> tuple[int, ...]:
    """Python promises a stable sequence for random(), but not for sample()."""
    chosen: set[int] = set()
    while len(chosen) < count:
        chosen.add(int(draw.random() * population))
    return tuple(sorted(chosen))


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


class Qaoa(Model):
    """MaxCut on a random 3-regular graph. The angles ramp linearly, around those that are best for one round."""

    name = "qaoa"
    defaults: ClassVar[Parameters] = {"layers": 3, "seed": 0, "gamma": 0.616, "beta": pi / 8}
    atol = 1e-4
    ladder = ("16", "32", "64")
    single_size = "32"
    accuracy_size = "16"
    quick_ladder = ("8", "12", "16")

    def __init__(self, size: str, parameters: Parameters) -> None:
        super().__init__(size, parameters)
        if self.num_qubits % 2 or self.num_qubits <= _DEGREE:
            raise BadOption("sizes", f"a 3-regular graph has an even number of vertices from 4, not {size}")
        most = 2 * MAX_GATES // (5 * self.num_qubits)
        if not 1 <= parameters["layers"] <= max(1, most):
            raise BadOption("set", f"layers must be from 1 to {most:,} at {self.num_qubits} qubits")

    def gates(self) -> list[Gate]:
        """Each round is exp(-i gamma C), where C is the size of the cut, and then exp(-i beta X) on each qubit."""
        edges, layers = self._edges(), int(self.parameters["layers"])
        gates: list[Gate] = []
        for layer in range(layers):
            progress = (layer + 0.5) / layers
            gamma = 2 * progress * self.parameters["gamma"]
            beta = 2 * (1 - progress) * self.parameters["beta"]
            gates += [Rotation("ZZ", edge, -gamma) for edge in edges]
            gates += [Rotation("X", (site,), 2 * beta) for site in range(self.num_qubits)]
        return gates

    def observable(self) -> str:
        return "size of the cut"

    def generated_observable(self) -> list[Term]:
        edges = self._edges()
        return [Term("", (), len(edges) / 2), *(Term("ZZ", edge, -0.5) for edge in edges)]

    def initial_state(self) -> str:
        return "+"

    def _edges(self) -> list[tuple[int, int]]:
        """Three ends for each vertex are paired at random, until no pair is a loop or a double edge.

        Python promises a stable sequence for random(), but not for shuffle().
        """
        draw = random.Random(f"graph {int(self.parameters['seed'])}")
        while True:
            ends = sorted([*range(self.num_qubits)] * _DEGREE, key=lambda _: draw.random())
            pairs = zip(ends[::2], ends[1::2], strict=True)
            edges = {(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}
            if 2 * len(edges) == len(ends):
                return sorted(edges)


MODELS: dict[str, type[Model]] = {
    model.name: model for model in (TransverseFieldIsing, Hubbard, KickedIsing, RandomMajorana, Xxz, Qaoa)
}
