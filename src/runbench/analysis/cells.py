"""A cell is the repeats of one measurement."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from runbench.analysis.curves import Curve
from runbench.analysis.grouping import work_key
from runbench.analysis.series import Series
from runbench.analysis.spread import Spread, median_of
from runbench.groups import group
from runbench.records.schema import LIMITS, NOT_RUN, Progress, Record, Status, Step
from runbench.work.truncation import Setting, setting_of

STARVED = 0.75  # of one core for each rank
_CLOCK_DOUBT_S = 2e-4  # a wait that is shorter than this may be the clocks' own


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

    @cached_property
    def least_busy_share(self) -> float | None:
        """The CPU time for each second and rank, in the repeat that waited most. A GPU engine waits by design."""
        shares = []
        for record in self.finished_records:
            busy, seconds = record.busy_cores, record.time_s
            if busy is not None and seconds and not record.gpu and (1 - busy / record.ranks) * seconds > _CLOCK_DOUBT_S:
                shares.append(busy / record.ranks)
        return min(shares, default=None)

    @property
    def was_starved(self) -> bool:
        return self.least_busy_share is not None and self.least_busy_share < STARVED

    @property
    def lost_everything(self) -> bool:
        """The value is below the threshold, as it is when truncation has removed all that adds to it."""
        return self.value is not None and abs(self.value) < (self.record.atol or 0)

    @property
    def may_win(self) -> bool:
        """Not if its series is marked, nor by losing every term. An engine that has no terms has lost none."""
        return self.series.may_win and self.terms != 0

    @property
    def seconds(self) -> float:
        """For ranking: infinite unless the cell finished."""
        if self.complete and self.time:
            return self.time.median
        return math.inf


def competing(cells: Sequence[Cell]) -> list[Cell]:
    """Without the runs that only serve a reference, whose times mean nothing."""
    return [cell for cell in cells if not cell.record.purpose]


def by_series(cells: Sequence[Cell]) -> dict[Series, list[Cell]]:
    """The cells of each series of one study, in display order."""
    members = group(cells, lambda cell: cell.series)
    return {series: members[series] for series in sorted(members)}


def by_series_across_studies(cells: Sequence[Cell]) -> list[list[Cell]]:
    """A series can have another name in another study, so this goes by its key."""
    groups = group(cells, lambda cell: cell.series.key).values()
    return sorted(groups, key=lambda members: members[0].series)


def by_work(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The cells that did the same work, and so may be ranked against each other."""
    return list(group(cells, lambda cell: work_key(cell.record)).values())
