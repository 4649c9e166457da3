from __future__ import annotations

import math
import random
from typing import ClassVar

from runbench.errors import BadOption
from runbench.limits import MAX_GATES, MAX_OBSERVABLE_TERMS
from runbench.problems.model import Model, Parameters
from runbench_drivers.problem import Gate, Rotation, Term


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
