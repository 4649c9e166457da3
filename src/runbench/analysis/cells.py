"""A cell is the repeats of one measurement."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median
from typing import NamedTuple

from runbench.analysis.series import Series
from runbench.records.schema import FAILURES, LIMITS, NOT_RUN, Progress, Record, Status, Step
from runbench.work.truncation import Setting, setting_of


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


Curve = Mapping[int, float]  # values by step; one that is unknown is left out


class _Repeat(NamedTuple):
    """How far one repeat got. Both mappings are by step number."""

    steps: dict[int, Step]
    elapsed_s: dict[int, float | None]  # up to the end of the step; None until a step has been timed
    hit_limit: bool


def _repeat(record: Record) -> _Repeat:
    """The steps of an engine that failed the correctness check count for nothing."""
    repeat = _Repeat(steps={}, elapsed_s={}, hit_limit=record.status in LIMITS)
    if record.status == "wrong":
        return repeat
    elapsed_s = 0.0
    for step in record.steps:
        elapsed_s += step.wall_s or 0
        repeat.steps[step.step] = step
        repeat.elapsed_s[step.step] = elapsed_s or None
    return repeat


def _host_plus_device(record: Record) -> int | None:
    """Unknown for a GPU run that lacks either part, since the other alone would flatter it."""
    host, device = record.peak_rss_bytes, record.peak_device_bytes
    if not record.gpu:
        return host
    if host and device:
        return host + device
    return None


class _FailureRank(NamedTuple):
    """The failure that explains more has the larger rank. The fields count in this order."""

    hit_limit: bool
    was_run: bool
    last_step: int
    share_of_next_step: float


def _failure_rank(record: Record) -> _FailureRank:
    share = record.progress.share_of_gates if record.progress else 0.0
    return _FailureRank(record.status in LIMITS, record.status not in NOT_RUN, record.last_step, share)


@dataclass(eq=False)
class Cell:
    """The repeats of one piece of work, by one series at one thread count."""

    series: Series
    records: list[Record]
    peers: Sequence[Cell] = field(default=(), repr=False)  # all that did the same work by the same declared rule

    @property
    def record(self) -> Record:
        """The first repeat, for the fields that all of them share."""
        return self.records[0]

    @property
    def threads(self) -> int | None:
        return self.record.threads

    @property
    def finished_records(self) -> list[Record]:
        return [record for record in self.records if record.status == "ok"]

    @cached_property
    def _repeats(self) -> list[_Repeat]:
        return [_repeat(record) for record in self.records]

    def _reached(self, number: int) -> list[_Repeat]:
        return [repeat for repeat in self._repeats if number in repeat.steps]

    @cached_property
    def _limited(self) -> list[_Repeat]:
        return [repeat for repeat in self._repeats if repeat.hit_limit]

    def _stopped_before(self, number: int) -> int:
        """How many repeats hit a limit before they finished this step."""
        return sum(number not in repeat.steps for repeat in self._limited)

    @cached_property
    def step_numbers(self) -> list[int]:
        """The steps that more repeats finished than hit a limit before, since only those have a median time."""
        reported: set[int] = set()
        for repeat in self._repeats:
            reported.update(repeat.steps)
        return [number for number in sorted(reported) if len(self._reached(number)) > self._stopped_before(number)]

    @property
    def last_step(self) -> int:
        return self.step_numbers[-1] if self.step_numbers else 0

    @cached_property
    def complete(self) -> bool:
        """One lucky repeat is not enough: the step that it ended on must also count for the cell."""
        return any(record.last_step == self.last_step for record in self.finished_records)

    @cached_property
    def failure(self) -> Record | None:
        """The repeat that best says why not all of them finished."""
        failed = [record for record in self.records if record.status != "ok"]
        return max(failed, key=_failure_rank, default=None)

    @property
    def status(self) -> Status:
        """A complete cell is ok even if some of its repeats failed."""
        if self.complete or self.failure is None:
            return "ok"
        return self.failure.status

    @property
    def has_failed(self) -> bool:
        return self.status in FAILURES

    @property
    def exceeded_timeout_s(self) -> float | None:
        """The time limit, if that is what stopped the cell: a lower bound on its time."""
        if self.status == "timeout" and self.failure:
            return self.failure.timeout_s
        return None

    def time_through(self, number: int) -> Spread | None:
        """Seconds up to the end of a step. A repeat that hit a limit first counts as slower than all the rest."""
        times = [repeat.elapsed_s[number] for repeat in self._reached(number)]
        return Spread.of(times, censored=self._stopped_before(number))

    def at(self, number: int, metric: str) -> Spread | None:
        """A field of `Step`, over the repeats that finished this step."""
        return Spread.of([getattr(repeat.steps[number], metric) for repeat in self._reached(number)])

    def over_repeats(self, metric: Callable[[Record], float | None]) -> Spread | None:
        """Of the finished repeats; or, in a cell that did not finish, of whatever each got to."""
        if self.complete:
            return Spread.of(map(metric, self.finished_records))
        return Spread.of(metric(record) for record in self.records if record.status != "wrong")

    @cached_property
    def time(self) -> Spread | None:
        return self.time_through(self.last_step)

    @cached_property
    def memory(self) -> Spread | None:
        return self.over_repeats(lambda record: record.peak_rss_bytes)

    @property
    def memory_exact(self) -> bool:
        """One sampled repeat makes the whole cell inexact."""
        return all(record.memory_exact for record in self.records if record.steps)

    @property
    def baseline_memory(self) -> Spread | None:
        return self.over_repeats(lambda record: record.baseline_rss_bytes)

    @property
    def process_memory(self) -> Spread | None:
        return self.over_repeats(lambda record: record.process_peak_rss_bytes)

    @cached_property
    def device_memory(self) -> Spread | None:
        return self.over_repeats(lambda record: record.peak_device_bytes)

    @property
    def working_set(self) -> Spread | None:
        return self.over_repeats(_host_plus_device)

    @cached_property
    def busy_cores(self) -> float | None:
        return median_of(self.over_repeats(lambda record: record.busy_cores))

    @cached_property
    def terms(self) -> int | None:
        """At the last step. None for an engine that has no terms, which is not the same as losing them all."""
        terms = self.at(self.last_step, "terms")
        return None if terms is None else round(terms.median)

    @cached_property
    def peak_terms(self) -> int | None:
        """The most that were seen on the way, which is what memory goes by."""
        terms = self.over_repeats(lambda record: record.peak_terms)
        return None if terms is None else round(terms.median)

    @property
    def progress(self) -> Progress | None:
        """How far an unfinished cell got into the step after its last."""
        if self.complete or self.failure is None or self.failure.last_step != self.last_step:
            return None
        return self.failure.progress

    @cached_property
    def value(self) -> float | None:
        return median_of(self.at(self.last_step, "value"))

    @cached_property
    def curve(self) -> Curve:
        values = {step: median_of(self.at(step, "value")) for step in self.step_numbers}
        return {step: value for step, value in values.items() if value is not None}

    @cached_property
    def curves(self) -> list[Curve]:
        """The values of each repeat, which a sound engine gives alike."""
        steps = [repeat.steps.values() for repeat in self._repeats]
        return [{step.step: step.value for step in own if step.value is not None} for own in steps]

    @cached_property
    def value_range(self) -> float:
        """How far apart the repeats' values are, at the step where they differ most."""
        spreads = [self.at(step, "value") for step in self.step_numbers] if len(self.records) > 1 else []
        return max((spread.high - spread.low for spread in spreads if spread), default=0.0)

    @cached_property
    def kept_norm(self) -> float | None:
        return median_of(self.at(self.last_step, "kept_norm"))

    @cached_property
    def setting(self) -> Setting:
        return setting_of(self.record)

    @cached_property
    def times(self) -> list[float]:
        """Of the finished repeats, and for each that timed out its limit."""
        times = [record.time_s for record in self.finished_records]
        times += [record.timeout_s for record in self.records if record.status == "timeout"]
        return list(filter(None, times))

    @property
    def seconds_so_far(self) -> float:
        """How long the run took, or if it did not finish, how long it is known to have run."""
        if self.complete or self.failure is None:
            return median_of(self.time) or 0.0
        unfinished_s = self.failure.unfinished_s or (self.progress and self.progress.wall_s) or 0.0
        return self.exceeded_timeout_s or (self.failure.time_s or 0.0) + unfinished_s

    @property
    def seconds(self) -> float:
        """For ranking: infinite unless the cell finished."""
        if self.complete and self.time:
            return self.time.median
        return math.inf
