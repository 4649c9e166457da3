"""Sums up the rankings of several problems on one machine. A performance profile is drawn from the same contests."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import geometric_mean

from runbench.analysis.cells import Cell, median_of
from runbench.analysis.gathering import at_best_threads
from runbench.analysis.grouping import sweep_key
from runbench.analysis.series import Series, name_series, series_key
from runbench.groups import group
from runbench.records.schema import Record
from runbench.verdict.questions import Question
from runbench.verdict.ranking import Outcome, Ranking, Standing, rank_at_equal_setting
from runbench.work.truncation import propagates_by_threshold


@dataclass(frozen=True)
class Contest:
    """One ranking, with each engine's best standing in it. `target` is None where engines met at one threshold."""

    ranking: Ranking
    target: float | None
    standings: dict[Series, Standing]

    @property
    def record(self) -> Record:
        return self.ranking.standings[0].run.record

    def outcome(self, entrant: Series) -> Outcome:
        return self.standings[entrant].outcome if entrant in self.standings else Outcome.OPEN

    @cached_property
    def solutions(self) -> dict[Series, Cell]:
        return {entrant: own.run for entrant, own in self.standings.items() if own.outcome is Outcome.SOLVED}

    def is_won_by(self, entrant: Series) -> bool:
        """A walkover solves the problem, but is no win."""
        return self.ranking.status == "won" and self.solutions.get(entrant) is self.ranking.order[0]

    @cached_property
    def time_ratios(self) -> dict[Series, float]:
        return {entrant: run.seconds / self.ranking.order[0].seconds for entrant, run in self.solutions.items()}

    @cached_property
    def memory_ratios(self) -> dict[Series, float]:
        peaks = {entrant: peak for entrant, run in self.solutions.items() if (peak := median_of(run.working_set))}
        return {entrant: peak / min(peaks.values()) for entrant, peak in peaks.items()}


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
        return len({sweep_key(contest.record).problem for contest in self.contests}) > 1

    @property
    def is_at_equal_error(self) -> bool:
        return self.contests[0].target is not None


def leaderboards_at_equal_error(races: Sequence[Question]) -> list[Leaderboard]:
    """Return a leaderboard for each machine on which two engines met. A reference in doubt makes no contest."""
    return _leaderboards([(each, race.target) for race in races if race.reference.is_sure for each in race.rankings])


def leaderboards_at_equal_threshold(runs: Sequence[Cell]) -> list[Leaderboard]:
    comparable = at_best_threads([run for run in runs if propagates_by_threshold(run.record)])
    return _leaderboards([(ranking, None) for ranking in rank_at_equal_setting(comparable)])


def _leaderboards(rankings: Sequence[tuple[Ranking, float | None]]) -> list[Leaderboard]:
    entrant_of = _entrants(standing.run for ranking, _ in rankings for standing in _entered(ranking))
    contests = []
    for ranking, target in rankings:
        by_entrant = group(_entered(ranking), lambda standing: entrant_of[standing.series.key])
        contests.append(
            Contest(ranking, target, {entrant: min(own, key=_merit) for entrant, own in by_entrant.items()})
        )
    boards = []
    for machine, own_contests in sorted(group(contests, lambda contest: contest.ranking.machine).items()):
        entrants = sorted({entrant for contest in own_contests for entrant in contest.standings})
        scores = [_score(entrant, own_contests) for entrant in entrants]
        scores.sort(key=lambda score: (-score.outcomes[Outcome.SOLVED], score.time_with_unfinished or math.inf))
        if len(scores) > 1:
            boards.append(Leaderboard(machine, own_contests, scores))
    return boards


def _entered(ranking: Ranking) -> list[Standing]:
    """Leave out a series that may not win, and one that was not installed, which says nothing of the engine."""
    return [each for each in ranking.standings if each.series.may_win and each.run.status != "unavailable"]


def _merit(standing: Standing) -> tuple[int, float, Series]:
    return list(Outcome).index(standing.outcome), standing.run.seconds, standing.series


def _entrants(runs: Iterable[Cell]) -> dict[str, Series]:
    """Return the name under which each series enters, by its key.

    An engine enters with all its variants under one name, unless only its variants ran. Each build and each edit of a
    driver enters apart, so that nobody collects the best of many versions.
    """
    by_key = {run.series.key: run for run in runs}
    records = {key: run.record for key, run in by_key.items()}
    if len({run.series.entrant for run in by_key.values()}) > 1:
        by_variant = group(records.values(), lambda record: (record.engine, record.variant)).values()
        edited = {own[0].engine for own in by_variant if len({record.driver_hash for record in own}) > 1}
        for key, record in records.items():
            driver_hash = record.driver_hash if record.engine in edited else None
            records[key] = record.model_copy(update={"variant": None, "driver_hash": driver_hash})
    named = name_series(records.values())
    return {key: named[series_key(record)] for key, record in records.items()}


def _score(entrant: Series, contests: list[Contest]) -> Score:
    contested = [contest for contest in contests if contest.ranking.is_contested]
    wins = sum(contest.is_won_by(entrant) for contest in contested)
    times = [contest.time_ratios.get(entrant) for contest in contested]
    time = _mean(times)
    penalties = [_penalty(entrant, contest, at_least=time or 1.0) for contest in contested]
    return Score(
        entrant=entrant,
        outcomes=Counter(contest.outcome(entrant) for contest in contests),
        wins=wins,
        unsure=sum(contest.solutions.get(entrant) in contest.ranking.leaders for contest in contested) - wins,
        time=time,
        time_with_unfinished=_mean(times + penalties),
        memory=_mean(contest.memory_ratios.get(entrant) for contest in contested),
    )


def _penalty(entrant: Series, contest: Contest, at_least: float) -> float | None:
    """Return the ratio for a problem that the engine did not finish: its time limit, or more if failing would help it.

    What it cannot run, or what is open, says nothing of its speed. Nor does a problem that nobody solved.
    """
    if contest.outcome(entrant) is not Outcome.UNFINISHED or not contest.solutions:
        return None
    at_limit = (contest.standings[entrant].run.record.timeout_s or 0.0) / contest.ranking.order[0].seconds
    return max(at_limit, at_least, *contest.time_ratios.values())


def _mean(ratios: Iterable[float | None]) -> float | None:
    known = list(filter(None, ratios))
    return geometric_mean(known) if known else None
