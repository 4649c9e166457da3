"""Whether one figure got worse, from repeats of it on both sides."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median, variance
from typing import Literal

from scipy.special import stdtrit

# Per figure, for the comparison as a whole, if every cell stood right at the limit. Equal engines are well inside it.
FALSE_ALARMS = 0.1
MIN_REPEATS = 5
MOST_REPEATS = 200
# To pass, an interval need not lie wholly under the limit, which equal engines rarely manage on a noisy
# machine. It has to rule out a slow-down this much beyond it.
PASS_MARGIN = 1.15

Finding = Literal["pass", "regression", "inconclusive"]


@dataclass(frozen=True)
class Estimate:
    ratio: float  # the median of candidate over baseline
    low: float | None
    high: float | None
    repeats: int
    paired: bool
    finding: Finding
    more_repeats: int | None = None  # None also where no sensible number would settle it


def estimate(
    baseline: Sequence[float],
    candidate: Sequence[float],
    paired: bool,
    cells: int,
    max_ratio: float,
    strict: bool = False,
) -> Estimate:
    """Student's interval on log ratios, widened for the number of cells (Bonferroni)."""
    before, after = [math.log(x) for x in baseline], [math.log(x) for x in candidate]
    repeats = min(len(before), len(after))
    differences = [b - a for a, b in zip(before, after, strict=True)] if paired else []
    ratio = math.exp(median(differences) if paired else median(after) - median(before))
    if repeats < 2:
        return Estimate(ratio, None, None, repeats, paired, "inconclusive", MIN_REPEATS - repeats)

    centre = fmean(after) - fmean(before)
    if paired:
        error, freedom = variance(differences) / repeats, repeats - 1.0
    else:  # Welch
        shares = [(variance(side) / len(side), len(side) - 1) for side in (before, after)]
        error = sum(share for share, _ in shares)
        freedom = error**2 / sum(share**2 / count for share, count in shares) if error else repeats - 1.0

    def judge(count: int) -> tuple[float, float, Finding]:
        quantile = stdtrit(freedom * (count - 1) / (repeats - 1), 1 - FALSE_ALARMS / cells)
        reach = min(float(quantile) * math.sqrt(error * repeats / count), 50.0)
        low, high = math.exp(centre - reach), math.exp(centre + reach)
        if count < MIN_REPEATS:
            return low, high, "inconclusive"
        if strict:
            return low, high, "pass" if ratio <= 1 else "regression"
        if low > max_ratio:
            return low, high, "regression"
        return low, high, "pass" if ratio <= max_ratio and high <= max_ratio * PASS_MARGIN else "inconclusive"

    low, high, finding = judge(repeats)
    if finding != "inconclusive":
        return Estimate(ratio, low, high, repeats, paired, finding)
    enough = next((n for n in range(repeats + 1, MOST_REPEATS + 1) if judge(n)[2] != "inconclusive"), None)
    return Estimate(ratio, low, high, repeats, paired, finding, enough and enough - repeats)
