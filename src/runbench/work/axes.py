"""The quantities that a sweep can run over: a model's parameter, a noise strength, or the cutoff."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from runbench.work.wording import exact_number

if TYPE_CHECKING:
    from runbench.work.fields import ProblemFields


class Axis(NamedTuple):
    """A field of the work and, if that holds several numbers, the name of one of them."""

    field: str
    name: str

    def value_in(self, work: object) -> float:
        """No noise is a strength of 0, and no cutoff an infinite one."""
        held = getattr(work, self.field)
        return float((held or math.inf) if self == CUTOFF else held.get(self.name, 0.0))

    def number_in(self, work: object) -> str:
        value = self.value_in(work)
        return "none" if math.isinf(value) else exact_number(value)

    def words_in(self, work: object) -> str:
        return f"{self.name}={self.number_in(work)}"


CUTOFF = Axis("cutoff", "cutoff")


def axes_of(problem: ProblemFields) -> list[Axis]:
    """All that it could be swept over, but for the kinds of noise that it lacks."""
    parameters = [Axis("parameters", name) for name in problem.parameters]
    return [*parameters, *(Axis("noise", name) for name in problem.noise), CUTOFF]


def place_on(axes: Sequence[Axis], work: object) -> tuple[float, ...]:
    return tuple([axis.value_in(work) for axis in axes])
