"""Whether one run is surely quicker than another, given the noise in their repeats and other work on the machine."""

from __future__ import annotations

from dataclasses import dataclass

from runbench.analysis.cells import Cell
from runbench.records.schema import Record
from runbench.verdict import policy


@dataclass(frozen=True)
class Lead:
    """The quicker of two finished runs, and the other."""

    best: Cell
    rival: Cell

    @property
    def ratio(self) -> float:
        return self.rival.seconds / self.best.seconds

    @property
    def repeats(self) -> int:
        return min(len(self.best.times), len(self.rival.times))

    @property
    def is_too_short(self) -> bool:
        return self.rival.seconds - self.best.seconds < policy.CLOCK_DOUBT_S

    @property
    def is_clear(self) -> bool:
        """Whether the medians are well apart, and the repeats keep that order even on a quiet machine."""
        if self.ratio < policy.SMALLEST_LEAD or self.is_too_short:
            return False
        if self.ratio < policy.WIDE_LEAD and self.repeats < policy.MOST_REPEATS:
            return False
        pairs = [(own, others) for own in self.best.times for others in undisturbed_times(self.rival)]
        upsets = sum(others <= own for own, others in pairs)
        return upsets <= policy.MOST_UPSETS * len(pairs)


def is_steady(run: Cell) -> bool:
    return max(run.times) <= policy.STEADY * min(run.times)


def undisturbed_times(run: Cell) -> list[float]:
    """Return the least that each repeat might have taken on a quiet machine.

    Time spent waiting for a core is never the engine's. Nor is any other idle time of a starved run, unless steady
    repeats show that the engine always idles.
    """
    always_idles = len(run.times) >= policy.USUAL_REPEATS and is_steady(run)
    counts_idling = was_starved(run) and not always_idles
    times = []
    for record in run.records:
        if record.status == "ok" and record.time_s:
            times.append(record.time_s - _lost_seconds(record, counts_idling))
        elif record.status == "timeout" and record.timeout_s:
            times.append(record.timeout_s)
    return times


def least_share_of_a_core(run: Cell) -> float:
    """Return the share of its time for which the run had a core, in the repeat that had it least."""
    shares = [1.0]
    for record in run.finished_records:
        lost = _lost_seconds(record, counts_idling=True)
        if record.time_s and lost > policy.CLOCK_DOUBT_S:
            shares.append(1 - lost / record.time_s)
    return min(shares)


def was_starved(run: Cell) -> bool:
    return least_share_of_a_core(run) < policy.STARVED


def _lost_seconds(record: Record, counts_idling: bool) -> float:
    """Return how long the run's threads waited for a core, or if that is longer and counts, how long they idled.

    A GPU engine idles by design.
    """
    seconds, busy_cores = record.time_s or 0.0, record.busy_cores
    lost = record.waited_s
    if counts_idling and busy_cores is not None and not record.gpu:
        lost = max(lost, seconds * (1 - busy_cores / record.ranks))
    return min(lost, seconds)
