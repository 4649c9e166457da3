"""An estimated reference: the surest method's tightest run, held against the other methods. It never extrapolates."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from runbench.analysis.convergence import Convergence, convergence_of
from runbench.analysis.curves import Curve, worst_difference
from runbench.analysis.families import Family

MOST_GAIN = 3  # by which agreement may shrink an uncertainty; two methods can also be wrong alike
_BONDS_APART = 4  # on a chain, a PEPS is a matrix product state


@dataclass(frozen=True)
class Estimate:
    """The evidence, surest first, and what follows from it."""

    evidence: list[Convergence]
    uncertainty: float
    conflict: Convergence | None = None

    @property
    def values(self) -> Curve:
        return self.evidence[0].curve if self.evidence else {}

    def distance_to(self, other: Convergence) -> float:
        return worst_difference(self.values, other.curve)

    def surest_by_method(self) -> list[Convergence]:
        by_method: dict[str, Convergence] = {}
        for each in self.evidence:
            by_method.setdefault(each.tightest.record.method, each)
        return list(by_method.values())

    def __str__(self) -> str:
        if not self.evidence:
            return "no run that could be evidence has finished"
        basis, *others = self.surest_by_method()
        if basis.shortfall:
            return "; ".join(map(str, (basis, *others)))
        settled = [other for other in others if other != self.conflict and other.counts]
        pieces = [str(basis)]
        if self.conflict:
            pieces.append(
                f"{self.conflict.name} is {self.distance_to(self.conflict):.1e} away, more than either allows"
            )
        pieces += [f"{other.name} is {self.distance_to(other):.1e} away" for other in settled]
        return "; ".join(
            pieces if settled or self.conflict else [*pieces, "no method of another kind got far enough to say"]
        )


def estimate(families: Sequence[Family]) -> Estimate:
    evidence = sorted(filter(None, map(convergence_of, families)), key=lambda each: (each.uncertainty, each.drift))
    if not evidence or math.isinf(evidence[0].uncertainty):
        return Estimate(evidence, math.inf)
    basis, *others = evidence
    distances = [worst_difference(basis.curve, other.curve) for other in others]
    for other, distance in zip(others, distances, strict=True):
        if distance > basis.uncertainty + other.uncertainty:  # then one of the two is too sure, and either may be
            return Estimate(evidence, distance + other.uncertainty, conflict=other)
    uncertainty = basis.uncertainty
    for other, distance in zip(others, distances, strict=True):
        if other.counts and _is_independent(basis, other):
            uncertainty = min(uncertainty, max(basis.uncertainty / MOST_GAIN, 2 * distance + other.drift))
    return Estimate(evidence, uncertainty)


def _is_independent(basis: Convergence, other: Convergence) -> bool:
    """Engines of one method share their errors, so their agreement is no evidence."""
    one, another = basis.tightest, other.tightest
    if one.record.method == another.record.method:
        return False
    if one.record.bond_dimension and another.record.bond_dimension:
        return one.record.bond_dimension >= _BONDS_APART * another.record.bond_dimension
    return True
