from __future__ import annotations

import random
from math import pi
from typing import ClassVar

from runbench.errors import BadOption
from runbench.limits import MAX_GATES
from runbench.problems.model import Model, Parameters
from runbench_drivers.problem import Gate, Rotation, Term

_DEGREE = 3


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
