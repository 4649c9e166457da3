"""The median and range of repeated measurements."""

from __future__ import annotations

import math
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple


class Spread(NamedTuple):
    """The median of some repeats, with the smallest and the largest."""

    median: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: Iterable[float | None], censored: int = 0) -> Spread | None:
        """`censored` more samples are known only to be larger; leaving them out would flatter the median."""
        known = [sample for sample in samples if sample is not None]
        if not known:
            return None
        centre = median(known + [math.inf] * censored)
        if not math.isfinite(centre):
            return None
        return cls(centre, min(known), max(known))


def median_of(spread: Spread | None) -> float | None:
    return None if spread is None else spread.median
