"""Expectation values by step, and how far apart two runs' are."""

from __future__ import annotations

from collections.abc import Mapping

_ABSOLUTE_ROUNDING = 1e-9
_RELATIVE_ROUNDING = 1e-7

Curve = Mapping[int, float]  # a step whose value is unknown is left out


def same_value(one: float, other: float) -> bool:
    """Equal but for rounding, which differs with the order in which terms are summed."""
    return abs(one - other) <= _ABSOLUTE_ROUNDING + _RELATIVE_ROUNDING * max(abs(one), abs(other))


def same_curve(one: Curve, other: Curve) -> bool:
    """At the steps that both have."""
    return all(same_value(value, other[step]) for step, value in one.items() if step in other)


def worst_difference(one: Curve, other: Curve) -> float:
    """Over the steps that both have, since two curves can cross at any one step by chance."""
    return max((abs(value - other[step]) for step, value in one.items() if step in other), default=0.0)
