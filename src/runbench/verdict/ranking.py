"""The order of the engines on one problem and one machine, and whether anyone has won.

This is the only place that names a winner. Answers, JSON, figures, the leaderboard and the search all read `Ranking`.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Literal, NamedTuple

from runbench.analysis.cells import Cell
from runbench.analysis.gathering import by_machine, by_series, by_work
from runbench.analysis.series import Series
from runbench.groups import group
from runbench.records.schema import CANNOT_RUN, FAULTS, LIMITS
from runbench.verdict import policy
from runbench.verdict.errors import Bracket, Errors, has_no_terms_left, tightness, undisturbed_seconds
from runbench.verdict.leads import Lead
from runbench.work.truncation import Setting

Status = Literal["won", "tied", "walkover", "provisional", "undecided"]


class Outcome(Enum):
    """What became of one engine on one problem, from the best to the worst."""

    SOLVED = "solved"
    OPEN = "open"  # it was not entered, or its search has not come to an end
    UNFINISHED = "did not finish"  # it hit a limit, failed, or misses the target at every setting
    CANNOT_RUN = "cannot run"  # it lacks an ability, or is not installed


class Doubt(Enum):
    """Why further runs could still change who is first."""

    REFERENCE = auto()  # it is only a best estimate
    OPEN_RIVAL = auto()  # a rival has not reached the target, and has not yet taken as long as the leader
    LOWER_LIMIT = auto()  # a rival hit a limit that was lower than the leader's
    WIDE_BRACKET = auto()  # a setting between those that a rival ran could put it ahead
    UNTRIED_SETTING = auto()  # the leader and a close rival have not both run at each other's settings
    LUCK = auto()  # no tighter run confirms the leader's pass
    VARYING_VALUES = auto()  # the leader's repeats differ so much in value that another could miss
    SINGLE_RUN = auto()  # a place, or a rival's running out of time, rests on one run


class Standing(NamedTuple):
    """One series' outcome. `run` is the run that it is credited with, or else the one that says why it has none."""

    series: Series
    outcome: Outcome
    run: Cell
    bracket: Bracket | None = None  # None where engines meet at one setting


@dataclass(frozen=True, eq=False)
class Ranking:
    """The standing of every series that was entered. `errors` is None where they meet at one setting."""

    machine: str
    standings: list[Standing]
    errors: Errors | None = None

    @cached_property
    def _eligible(self) -> list[Standing]:
        """A series with a known fault, or one that solves another problem, takes no place."""
        return [standing for standing in self.standings if standing.series.may_win]

    @cached_property
    def _placed(self) -> list[Standing]:
        solved = [standing for standing in self._eligible if standing.outcome is Outcome.SOLVED]
        return sorted(solved, key=lambda standing: (standing.run.seconds, standing.series))

    @cached_property
    def order(self) -> list[Cell]:
        """The credited runs, quickest first."""
        return [standing.run for standing in self._placed]

    @cached_property
    def _opponents(self) -> list[Standing]:
        """The leader's opponents. Its own other variants are none, unless only variants of one engine ran."""
        leader = self._placed[0]
        able = [standing for standing in self._eligible if standing.outcome is not Outcome.CANNOT_RUN]
        other_engines = [standing for standing in able if standing.series.entrant != leader.series.entrant]
        return other_engines or [standing for standing in able if standing is not leader]

    @cached_property
    def leads(self) -> list[Lead]:
        """The leader's lead over each credited opponent, narrowest first."""
        rivals = {standing.run for standing in self._opponents} if self.order else set()
        return [Lead(self.order[0], run) for run in self.order if run in rivals]

    @cached_property
    def leaders(self) -> list[Cell]:
        """The quickest run, and those that it has no clear lead over."""
        return [*self.order[:1], *(lead.rival for lead in self.leads if not lead.is_clear)]

    @property
    def failed_opponents(self) -> list[Standing]:
        return [each for each in self._opponents if each.outcome is Outcome.UNFINISHED and each.run.has_failed]

    @property
    def is_contested(self) -> bool:
        """Whether two series could run the problem."""
        return sum(standing.outcome is not Outcome.CANNOT_RUN for standing in self._eligible) > 1

    @cached_property
    def status(self) -> Status:
        if not self.order:
            return "undecided"
        if self.doubts:
            return "provisional"
        if not self.is_contested:
            return "walkover"
        return "tied" if len(self.leaders) > 1 else "won"

    @property
    def winner(self) -> Cell | None:
        return self.order[0] if self.status in ("won", "walkover") else None

    @cached_property
    def doubts(self) -> dict[Doubt, list[Series]]:
        """Each reason why the ranking is provisional, with the series that it concerns."""
        found = group(dict.fromkeys(self._doubts() if self.errors and self.order else ()), lambda each: each[0])
        return {doubt: [series for _, series in found[doubt]] for doubt in Doubt if doubt in found}

    def _doubts(self) -> Iterator[tuple[Doubt, Series]]:
        leader = self._placed[0]
        assert self.errors and leader.bracket
        if not self.errors.reference.is_sure:
            yield Doubt.REFERENCE, leader.series
        for opponent in self._opponents:
            if doubt := _could_be_quicker(opponent, leader.bracket):
                yield doubt, opponent.series
        for standing, _ in self.untried_settings():
            yield Doubt.UNTRIED_SETTING, standing.series
        if leader.bracket.may_be_lucky:
            yield Doubt.LUCK, leader.series
        if self.errors.of(leader.run) + leader.run.value_range > self.errors.allowed:
            yield Doubt.VARYING_VALUES, leader.series
        for standing in self._placed if len(self._placed) > 1 else ():
            if len(standing.run.times) < policy.FEWEST_REPEATS:
                yield Doubt.SINGLE_RUN, standing.series

    def untried_settings(self) -> Iterator[tuple[Standing, Setting]]:
        """Yield the settings at which the leader or a close rival has yet to run.

        Errors are jagged in the setting, so an engine can lead only because it happened to try a lucky setting, or
        never tried an unlucky one. Each must therefore run where the other is credited, and where the other missed if
        a miss there would cost it its own credit.
        """
        close = {lead.rival for lead in self.leads if lead.ratio < policy.CLOSE_LEAD}
        for rival in self._placed:
            if rival.run in close and kind_of_setting(rival.run) == kind_of_setting(self.order[0]):
                yield from _not_tried_by(self._placed[0], rival)
                yield from _not_tried_by(rival, self._placed[0])


def kind_of_setting(run: Cell) -> Hashable:
    """Return what two engines share if one value of their setting means about the same to both."""
    return run.record.method, run.setting.name, run.setting.smaller_is_tighter, run.record.whole_setting


def _not_tried_by(standing: Standing, other: Standing) -> Iterator[tuple[Standing, Setting]]:
    assert standing.bracket and other.bracket
    errors, miss = standing.bracket.errors, other.bracket.miss
    answered = [run for run in errors.own_runs(standing.run) if run.complete or errors.misses(run)]
    tried = {run.setting for run in answered} | {run.setting for run in standing.bracket.runs if run.has_failed}
    wanted = [other.run, miss] if miss and tightness(miss) > tightness(standing.run) else [other.run]
    for run in wanted:
        if run.setting not in tried:
            yield standing, run.setting


def _could_be_quicker(opponent: Standing, leader: Bracket) -> Doubt | None:
    """Return why an opponent might yet reach the target sooner than the leader, or None if it cannot."""
    bracket = opponent.bracket
    assert bracket and leader.credited
    if bracket.least_seconds >= leader.credited.seconds:
        return None
    if opponent.outcome is Outcome.OPEN:
        return Doubt.LOWER_LIMIT if bracket.failure else Doubt.OPEN_RIVAL
    if opponent.run is bracket.lone_stall:
        return Doubt.SINGLE_RUN
    if opponent.outcome is Outcome.SOLVED:
        has_room = not bracket.is_narrow()
    else:
        has_room = opponent.run.status in LIMITS and policy.GAP_TO_A_LIMIT < bracket.gap_to(opponent.run) < math.inf
    # Where both lie between the same two settings, as on a list that the user gave, neither has been favoured.
    ends = [run and run.setting for run in (bracket.miss, opponent.run)]
    leaders_ends = [run and run.setting for run in (leader.miss, leader.credited)]
    return Doubt.WIDE_BRACKET if has_room and ends != leaders_ends else None


def rank_at_equal_error(runs: Sequence[Cell], errors: Errors) -> list[Ranking]:
    """Return a ranking for each machine on which a run finished a step, since times compare only within one."""
    machines = by_machine(runs)
    measured = {machine: own for machine, own in machines.items() if any(run.last_step for run in own)}
    rankings = []
    for machine, own in (measured or machines).items():
        brackets = {series: Bracket(errors, members) for series, members in by_series(own).items()}
        credited = [bracket.credited for bracket in brackets.values() if bracket.credited]
        quickest = min(credited, key=lambda run: run.seconds, default=None)
        standings = [Standing(series, *_outcome(bracket, quickest), bracket) for series, bracket in brackets.items()]
        rankings.append(Ranking(machine, standings, errors))
    return rankings


def _outcome(bracket: Bracket, quickest: Cell | None) -> tuple[Outcome, Cell]:
    """Return an engine's outcome, and the run that shows it. Only what the engine did itself counts against it."""
    tightest, failure = max(bracket.runs, key=tightness), bracket.failure
    if bracket.credited:
        return Outcome.SOLVED, bracket.credited
    if all(run.status in CANNOT_RUN for run in bracket.runs):
        return Outcome.CANNOT_RUN, tightest
    if failure:
        is_unfair = quickest is not None and _had_a_lower_limit(failure, quickest)
        return Outcome.OPEN if is_unfair else Outcome.UNFINISHED, failure
    return Outcome.UNFINISHED if bracket.is_exhausted else Outcome.OPEN, tightest


def _had_a_lower_limit(failed: Cell, other: Cell) -> bool:
    """Return whether a run hit a limit that the other did not have, or that other work on the machine used up."""
    assert failed.failure
    if failed.status in FAULTS:
        return False
    if failed.status == "timeout" and undisturbed_seconds(failed) < other.seconds:
        return True
    limit = "timeout_s" if failed.status == "timeout" else "memory_limit_bytes"
    others_limit = max(getattr(record, limit) or 0 for record in other.records)
    return bool((getattr(failed.failure, limit) or 0) < others_limit)


def rank_at_equal_setting(runs: Sequence[Cell]) -> list[Ranking]:
    """Return a ranking for each piece of work and each machine. It says nothing of the engines' errors."""
    rankings = []
    for rivals in by_work(runs):
        for machine, own in by_machine(rivals).items():
            rankings.append(Ranking(machine, [Standing(run.series, _outcome_of_run(run), run) for run in own]))
    return rankings


def _outcome_of_run(run: Cell) -> Outcome:
    if run.status in CANNOT_RUN:
        return Outcome.CANNOT_RUN
    if math.isfinite(run.seconds) and not has_no_terms_left(run):
        return Outcome.SOLVED
    return Outcome.OPEN if run.status == "interrupted" else Outcome.UNFINISHED
