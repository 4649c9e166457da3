"""How far one method's tightest run can be from the truth, by its own looser runs and the norm that it kept."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from runbench import units
from runbench.analysis.cells import Cell, Curve
from runbench.groups import group
from runbench.records.schema import Scales
from runbench.verdict import policy
from runbench.work.truncation import BOND_DIMENSION, propagates_by_threshold

_MOST_LOST_NORM = 0.5  # runs that have lost more agree with each other on whatever is left
_NARROWEST_SPAN = 10  # of thresholds
_THRESHOLDS_APART = 2.5  # closer ones agree while the value still drifts
_BONDS_APART = 1.9
_SAFETY = 1.25
_ROUNDING = 1e-9  # of the observable's norm; Aer drops amplitudes below 1e-8 without a word


@dataclass(frozen=True)
class Convergence:
    """One rule's finished runs with no cutoff, loose to tight."""

    runs: list[Cell]
    curve: Curve  # of the tightest
    drift: float  # how far the looser runs that count are from it
    lost_norm: float | None
    uncertainty: float  # infinite where it falls short
    shortfall: str | None = None

    @property
    def tightest(self) -> Cell:
        return self.runs[-1]

    @property
    def counts(self) -> bool:
        """Whether its agreement with another method says anything."""
        return math.isfinite(self.drift) and (self.lost_norm or 0) <= _MOST_LOST_NORM

    @property
    def is_at_its_limit(self) -> bool:
        """Its uncertainty is mostly rounding, which no tighter run removes."""
        scales = self.tightest.record.scales
        return scales is not None and self.uncertainty <= 2 * _ROUNDING * scales.value_scale

    @property
    def name(self) -> str:
        return f"{self.tightest.record.engine_title or self.tightest.record.engine} at {self.tightest.setting}"

    def __str__(self) -> str:
        if self.shortfall:
            return f"{self.name} {self.shortfall}"
        return f"{self.name} moves by {self.drift:.1e} from its looser runs and loses {self.lost_norm:.1e} of its norm"


def convergence_of(own: list[Cell]) -> Convergence:
    by_setting = {run.setting: run for run in sorted(own, key=lambda run: run.kept_norm is not None)}
    runs = sorted(by_setting.values(), key=lambda run: run.setting.tightness)
    curves = [run.curve for run in runs]
    distances = [worst_difference(curves[-1], curve) for curve in curves]
    scales = next((cell.record.scales for cell in reversed(runs) if cell.record.scales), None)
    # Tighter runs lose less, so where the tightest has no figure a looser one's is on the safe side.
    lost = next((abs(1 - cell.kept_norm) for cell in reversed(runs) if cell.kept_norm is not None), None)
    by_threshold = propagates_by_threshold(runs[0].record)
    drift = _threshold_drift(runs, distances, scales) if by_threshold else _bond_drift(runs, distances, lost)

    def falling_short(shortfall: str) -> Convergence:
        return Convergence(runs, curves[-1], drift, lost, math.inf, shortfall)

    if lost is not None and lost > _MOST_LOST_NORM:
        return falling_short(f"has lost {lost:.0%} of its norm")
    if math.isinf(drift):
        span = f", down from {units.significant(_span(scales))} times that" if by_threshold else ""
        return falling_short(f"needs two more runs that are well apart{span}")
    if lost is None or scales is None or not (by_threshold or runs[0].setting.name == BOND_DIMENSION):
        return falling_short(f"moves by {drift:.1e} from its looser runs, but has no measure of what it lost")
    if by_threshold:
        uncertainty = _SAFETY * drift + lost * scales.value_scale + scales.unseen_effect
    else:  # most of what a state loses lies away from the observable
        uncertainty = drift + lost * scales.value_scale / 2
    return Convergence(runs, curves[-1], drift, lost, uncertainty + _ROUNDING * scales.value_scale)


def _span(scales: Scales | None) -> float:
    """Each further order in a small angle appears only at a threshold that is smaller by that angle."""
    return max(_NARROWEST_SPAN, 1 / scales.gentlest_turn) if scales else _NARROWEST_SPAN


def _threshold_drift(runs: list[Cell], distances: list[float], scales: Scales | None) -> float:
    """The furthest of the runs within the span. Beyond a decade they count as errors fall: by the root of the ratio."""
    drift, runs_apart, last_ratio = 0.0, 0, 1.0
    for cell, distance in zip(reversed(runs), reversed(distances), strict=True):
        ratio = math.exp(runs[-1].setting.tightness - cell.setting.tightness)
        drift = max(drift, distance * min(1.0, math.sqrt(_NARROWEST_SPAN / ratio)))
        if ratio >= _THRESHOLDS_APART * last_ratio:
            runs_apart, last_ratio = runs_apart + 1, ratio
        if runs_apart >= 2 and ratio >= 0.9 * _span(scales):  # 3e-6 stands for half a decade
            return drift
    return math.inf


def _bond_drift(runs: list[Cell], distances: list[float], lost: float | None) -> float:
    """The furthest back to half the setting. With no lost norm to show up a false plateau, back two runs at least."""
    fewest_runs = 2 if lost is not None else 3
    for count in range(fewest_runs, len(runs) + 1):
        if len(runs) >= 3 and runs[-1].setting.tightness - runs[-count].setting.tightness >= math.log(_BONDS_APART):
            return max(distances[-count:])
    return math.inf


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


def estimate(runs: Sequence[Cell]) -> Estimate:
    by_witness = group((run for run in runs if run.setting.value), lambda run: run.record.engine).values()
    evidence = sorted(map(convergence_of, by_witness), key=lambda each: (each.uncertainty, each.drift))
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


def same_value(one: float | None, other: float | None) -> bool:
    """Equal but for rounding, which differs with the order in which terms are summed."""
    if one is None or other is None:
        return False
    return abs(one - other) <= policy.ABSOLUTE_ROUNDING + policy.RELATIVE_ROUNDING * max(abs(one), abs(other))


def same_curve(one: Curve, other: Curve) -> bool:
    """At the steps that both have."""
    return all(same_value(value, other[step]) for step, value in one.items() if step in other)


def worst_difference(one: Curve, other: Curve) -> float:
    """Over the steps that both have, since two curves can cross at any one step by chance."""
    return max((abs(value - other[step]) for step, value in one.items() if step in other), default=0.0)
