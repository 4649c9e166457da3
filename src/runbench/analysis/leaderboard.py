"""Sums up each engine's contests on one machine."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from runbench.analysis.contests import Contest, Outcome
from runbench.analysis.grouping import one_size_key
from runbench.analysis.series import Series
from runbench.groups import group


@dataclass(frozen=True)
class Score:
    """One engine's line. Each mean is geometric, and of ratios to the best engine on the same problem."""

    entrant: Series
    outcomes: Counter[Outcome]
    wins: int
    unsure: int  # where it is among the quickest, and nobody has won
    time: float | None  # over the problems that it solved
    time_with_unfinished: float | None
    memory: float | None  # over the problems that it solved


@dataclass(frozen=True)
class Leaderboard:
    """The engine that solved the most comes first, and of equals the quicker."""

    machine: str
    contests: list[Contest]
    scores: list[Score]

    @property
    def is_of_several_problems(self) -> bool:
        """Two targets on one problem make no suite, and a sweep has a table and a figure of its own."""
        return len({one_size_key(contest.record).question for contest in self.contests}) > 1

    @property
    def is_at_equal_error(self) -> bool:
        return self.contests[0].target is not None


def leaderboards(contests: Sequence[Contest]) -> list[Leaderboard]:
    """One for each machine on which two engines met."""
    boards = []
    for machine, own in group(contests, lambda contest: contest.machine).items():
        entrants = sorted({entrant for contest in own for entrant in contest.entries})
        if len(entrants) > 1:
            scores = [_score(entrant, own) for entrant in entrants]
            scores.sort(key=lambda score: (-score.outcomes[Outcome.SOLVED], score.time_with_unfinished or math.inf))
            boards.append(Leaderboard(machine, own, scores))
    return sorted(boards, key=lambda board: board.machine)


def _score(entrant: Series, contests: list[Contest]) -> Score:
    wins = sum(contest.winner == entrant for contest in contests)
    contested = [contest for contest in contests if not contest.is_walkover]
    times = [contest.time_ratios.get(entrant) for contest in contested]
    time = _mean(times)
    penalties = [_penalty(entrant, contest, at_least=time or 1.0) for contest in contested]
    return Score(
        entrant=entrant,
        outcomes=Counter(contest.entry(entrant).outcome for contest in contests),
        wins=wins,
        unsure=sum(entrant in contest.leaders for contest in contests) - wins,
        time=time,
        time_with_unfinished=_mean(times + penalties),
        memory=_mean(contest.memory_ratios.get(entrant) for contest in contested),
    )


def _penalty(entrant: Series, contest: Contest, at_least: float) -> float | None:
    """What it did not finish counts as taking the time limit, and never as so little that failing would help it.

    What it cannot run, or what is open, says nothing of its speed. Nor does a problem that nobody solved.
    """
    entry = contest.entry(entrant)
    if entry.outcome is not Outcome.UNFINISHED or not entry.cell or not contest.least_seconds:
        return None
    at_limit = (entry.cell.record.timeout_s or 0.0) / contest.least_seconds
    return max(at_limit, at_least, *contest.time_ratios.values())


def _mean(ratios: Iterable[float | None]) -> float | None:
    known = list(filter(None, ratios))
    return geometric_mean(known) if known else None
