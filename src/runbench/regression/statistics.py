"""Whether one metric got worse, from repeats of it on both sides."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median, variance
from typing import Literal, NamedTuple

from scipy.special import stdtrit

# Per metric, for the comparison as a whole, if every cell stood right at the limit. Equal engines are well inside it.
FALSE_ALARMS = 0.1
MIN_REPEATS = 5
MOST_REPEATS = 200
# To pass, an interval need not lie wholly under the limit, which equal engines rarely manage on a noisy
# machine. It has to rule out a slow-down this much beyond it.
PASS_MARGIN = 1.15
_WIDEST_LOG_INTERVAL = 50.0  # each way; keeps exp() finite

Finding = Literal["pass", "regression", "inconclusive"]


@dataclass(frozen=True)
class Estimate:
    """One metric's ratio of candidate over baseline, its confidence interval, and what follows from them."""

    ratio: float  # the median of candidate over baseline
    low: float | None
    high: float | None
    repeats: int
    paired: bool
    finding: Finding
    more_repeats: int | None = None  # None also where no sensible number would settle it


class _Interval(NamedTuple):
    """A confidence interval on the ratio."""

    low: float
    high: float


class _MeanLogRatio(NamedTuple):
    """The mean of log(candidate / baseline), with what Student's interval needs."""

    mean: float
    squared_error: float
    degrees_of_freedom: float
    repeats: int

    def interval(self, confidence: float, repeats: int) -> _Interval:
        """The interval that this many repeats would give, if the mean and the scatter stayed as they are."""
        degrees_of_freedom = self.degrees_of_freedom * (repeats - 1) / (self.repeats - 1)
        quantile = float(stdtrit(degrees_of_freedom, confidence))
        standard_error = math.sqrt(self.squared_error * self.repeats / repeats)
        half_width = min(quantile * standard_error, _WIDEST_LOG_INTERVAL)
        return _Interval(math.exp(self.mean - half_width), math.exp(self.mean + half_width))


def estimate(
    baseline: Sequence[float],
    candidate: Sequence[float],
    paired: bool,
    cells: int,
    max_ratio: float,
    strict: bool = False,
) -> Estimate:
    """Student's interval on log ratios, widened for the number of cells (Bonferroni)."""
    before = [math.log(sample) for sample in baseline]
    after = [math.log(sample) for sample in candidate]
    repeats = min(len(before), len(after))
    ratio = _median_ratio(before, after, paired)
    if repeats < 2:
        return Estimate(ratio, None, None, repeats, paired, "inconclusive", MIN_REPEATS - repeats)

    log_ratio = _paired_mean(before, after) if paired else _unpaired_mean(before, after)
    confidence = 1 - FALSE_ALARMS / cells

    def finding_after(count: int) -> Finding:
        return _finding(ratio, log_ratio.interval(confidence, count), count, max_ratio, strict)

    finding = finding_after(repeats)
    more_repeats = None
    if finding == "inconclusive":
        for count in range(repeats + 1, MOST_REPEATS + 1):
            if finding_after(count) != "inconclusive":
                more_repeats = count - repeats
                break
    interval = log_ratio.interval(confidence, repeats)
    return Estimate(ratio, interval.low, interval.high, repeats, paired, finding, more_repeats)


def _finding(ratio: float, interval: _Interval, repeats: int, max_ratio: float, strict: bool) -> Finding:
    """A regression needs the whole interval over the limit; the strict rule goes by the median alone."""
    if repeats < MIN_REPEATS:
        return "inconclusive"
    if strict:
        return "pass" if ratio <= 1 else "regression"
    if interval.low > max_ratio:
        return "regression"
    if ratio <= max_ratio and interval.high <= max_ratio * PASS_MARGIN:
        return "pass"
    return "inconclusive"


def _median_ratio(before: list[float], after: list[float], paired: bool) -> float:
    """From logarithms: the median of the pairs' ratios, or without pairs the ratio of the medians."""
    if paired:
        return math.exp(median(_differences(before, after)))
    return math.exp(median(after) - median(before))


def _differences(before: list[float], after: list[float]) -> list[float]:
    return [new - old for old, new in zip(before, after, strict=True)]


def _paired_mean(before: list[float], after: list[float]) -> _MeanLogRatio:
    """Only the scatter of the differences counts, so a drift that both sides share cancels."""
    repeats = len(before)
    squared_error = variance(_differences(before, after)) / repeats
    return _MeanLogRatio(fmean(after) - fmean(before), squared_error, repeats - 1.0, repeats)


def _unpaired_mean(before: list[float], after: list[float]) -> _MeanLogRatio:
    """Welch's method, since the two sides need not be equally noisy."""
    repeats = min(len(before), len(after))
    before_share = variance(before) / len(before)
    after_share = variance(after) / len(after)
    squared_error = before_share + after_share
    degrees_of_freedom = repeats - 1.0
    if squared_error:
        weighted_shares = before_share**2 / (len(before) - 1) + after_share**2 / (len(after) - 1)
        degrees_of_freedom = squared_error**2 / weighted_shares
    return _MeanLogRatio(fmean(after) - fmean(before), squared_error, degrees_of_freedom, repeats)
