"""Chooses the next runs of one race: which rule to search, whom to credit, and what to repeat."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property

from runbench.analysis.accuracy import Assessment
from runbench.analysis.brackets import FINE
from runbench.analysis.cells import Cell
from runbench.analysis.families import Family
from runbench.analysis.leads import ENOUGH_REPEATS, FEW_REPEATS, WIDE_LEAD, Lead
from runbench.analysis.races import races
from runbench.campaign.point import Point
from runbench.campaign.search.bracketing import Bracket, stop_rule
from runbench.campaign.search.state import Contender, State
from runbench.work.truncation import THRESHOLD, Setting, setting_of

_HOPELESS = 2.0  # times the quickest, even at the loose end of its bracket
_COARSE = 2.0  # the slack that a hopeless rule is left with
_NOT_WORTH_WAITING_FOR = 30  # times the quickest
_ALWAYS_WORTH_S = 12.0  # more than the suite's time limit, so that there the limit decides
_RUNS_IN_RESERVE = 4  # of a setting, which refining it must leave for the other engines and the repeats
_TICK_S = 0.1  # shorter times are too noisy to choose a prober by


class Racing:
    """One round of one race. With `fewest_repeats` above 1 it times every engine finely, and not only the leaders."""

    def __init__(self, assessment: Assessment, state: State, fewest_repeats: int) -> None:
        self.assessment, self.state, self._fewest_repeats = assessment, state, fewest_repeats
        credited = [cell for cell in assessment.cheapest.values() if cell and cell.series.may_win]
        self.best_s = min((cell.seconds for cell in credited), default=math.inf)
        # Not by cell, since a contender's thread count may not be the one that is shown.
        in_race = {(cell.series, cell.record.cutoff) for cell in assessment.cells}
        self.entrants = [
            each
            for each in state.contenders
            if not each.template.purpose
            and not each.is_out
            and any((cell.series, cell.record.cutoff) in in_race for cell in each.cells)
        ]

    def next_points(self, jobs: int) -> list[Point]:
        """Settings first, the most promising rule before the others; then the repeats that decide the order."""
        points = [*self._searching(jobs), *self._replays()]
        return points[:jobs] or self._repeats()

    @cached_property
    def _brackets(self) -> list[Bracket]:
        members: dict[Family, list[Contender]] = {}
        for entrant in self.entrants:
            if entrant.template.searched:
                fullest = max(entrant.cells, key=lambda cell: len(cell.curve))
                members.setdefault(self.assessment.family_of[fullest], []).append(entrant)
        brackets = []
        for family, alike in members.items():
            alike.sort(key=_slowness)
            brackets.append(Bracket(self.assessment, self.state, family, alike, self._prober(alike)))
        return sorted(brackets, key=lambda bracket: _slowness(bracket.members[0]))

    def _prober(self, members: list[Contender]) -> Contender:
        """The quickest that shows every step, unless it has run out of memory or failed and another has not."""
        fitting = [each for each in members if each.engine.stepped or len(self.assessment.steps) == 1]
        unfailed = [each for each in fitting if all(cell.status in ("ok", "stopped", "timeout") for cell in each.cells)]
        return (unfailed or fitting or [self._replayer(members[0])])[0]

    def _replayer(self, entrant: Contender) -> Contender:
        template = entrant.template.changed(purpose="replay")
        return next(each for each in self.state.contenders if each.template.id == template.id)

    def _searching(self, jobs: int) -> Iterator[Point]:
        """A rule waits for an earlier one with the same setting, whose answer spares it most of its own runs."""
        wanted: list[tuple[float, list[Point]]] = []
        hints: dict[str | None, Setting] = {}
        given_up: dict[str | None, Setting] = {}
        busy: set[str | None] = set()
        for bracket in self._brackets:
            name = bracket.prober.engine.truncation
            is_alike = name == THRESHOLD
            if name in busy and is_alike and (jobs == 1 or name not in hints):
                continue
            points = self._points_of(bracket, (given_up | hints).get(name) if is_alike else None)
            if points:
                busy.add(name)
                wanted.append((bracket.prober.seconds_spent, points))
            if bracket.passes:
                hints.setdefault(name, bracket.passes[0].setting)
            elif bracket.miss and not points:
                given_up.setdefault(name, bracket.miss.setting)
        for _, points in sorted(wanted, key=lambda each: each[0]):
            yield from points

    def _points_of(self, bracket: Bracket, hint: Setting | None) -> list[Point]:
        """A pass that luck may have given is guarded before it is refined, and any other afterwards."""
        if not bracket.passes:
            return self._probe(bracket, bracket.towards_a_pass(hint, self._allowance(bracket)))
        timed = [cell.seconds for cell in bracket.passes if not cell.record.purpose]
        quickest_s = min([bracket.expected_seconds(bracket.passes[0].setting), *timed])
        is_hopeless = quickest_s / bracket.slack > _HOPELESS * self.best_s
        guard = self._probe(bracket, bracket.guard())
        if guard and bracket.is_prone_to_luck:
            return guard
        allowed_slack = _COARSE if is_hopeless and self._fewest_repeats == 1 else FINE
        if bracket.slack > allowed_slack and (finer := self._probe(bracket, bracket.finer(hint))):
            return finer
        return guard if guard and not is_hopeless else self._credits(bracket)

    def _allowance(self, bracket: Bracket) -> float:
        """For one run. It leaves time for the other rules, and for a looser try."""
        is_alone = len(self._brackets) == 1 and not bracket.passes
        share_s = self.state.remaining_s * (0.9 if is_alone else 0.6)
        worth_s = max(_ALWAYS_WORTH_S, _NOT_WORTH_WAITING_FOR * self.best_s)
        return min(share_s, bracket.prober.start_up_s + worth_s)

    def _probe(self, bracket: Bracket, setting: Setting | None) -> list[Point]:
        """Nothing if it has been tried, or if a rule that has a pass cannot afford it."""
        point = bracket.probe(setting)
        if point is None or setting is None:
            return []
        if bracket.passes and _RUNS_IN_RESERVE * bracket.expected_seconds(setting) > self.state.remaining_s:
            return []
        return [point.changed(allowance_s=self._allowance(bracket))]

    def _credits(self, bracket: Bracket) -> list[Point]:
        """Each member's own run at the setting that was found."""
        setting = bracket.passes[0].setting
        points = []
        for member in bracket.members:
            cell = member.cell_at(setting)
            point = member.point(setting, stop_rule=stop_rule(self.assessment))
            if (cell is None or cell.status in ("stopped", "interrupted")) and self.state.is_new(point):
                points.append(point.changed(allowance_s=self.state.remaining_s / 2 if self.best_s < math.inf else None))
        return points

    def _replays(self) -> Iterator[Point]:
        """For a listed one-call run that may reach the target, if no other run shows its earlier steps."""
        assessment = self.assessment
        for entrant in self.entrants:
            if entrant.engine.stepped or entrant.template.searched:
                continue
            for cell in sorted(entrant.cells, key=lambda cell: cell.setting.tightness):
                miss = assessment.tightest_miss(assessment.family_of[cell])
                if not cell.complete or (miss and miss.setting.tightness >= cell.setting.tightness):
                    continue
                point = self._replayer(entrant).point(cell.setting, stop_rule=stop_rule(assessment))
                if not assessment.has_every_step(cell) and self.state.is_new(point):
                    yield point
                break

    def _repeats(self) -> list[Point]:
        """One more of each run that needs it, so that they take turns. The order is rotated from round to round."""
        points = []
        for cell, wanted in self._wanted_repeats().items():
            done = {record.repeat for record in cell.records if record.status not in ("stopped", "interrupted")}
            repeat = min(set(range(len(done) + 1)) - done)
            entrant = next((each for each in self.entrants if cell in each.cells), None)
            if entrant and len(done) < wanted and cell.seconds + entrant.start_up_s < self.state.remaining_s:
                points.append(entrant.point(cell.setting, repeat=repeat))
        points = list(filter(self.state.is_new, points))
        first = points[0].repeat % len(points) if points else 0
        return points[first:] + points[:first]

    def _wanted_repeats(self) -> dict[Cell, int]:
        """The quickest, the next, and any that noise could have put behind them; more while a lead is narrow."""
        wanted = dict.fromkeys(filter(None, self.assessment.cheapest.values()), self._fewest_repeats)
        for race in races(self.assessment):
            if len(race.ranking) < 2:
                continue
            best, runner_up, *_ = race.ranking
            ranked = [cell for cell in wanted if cell in race.cells and cell is not best and cell.series.may_win]
            for rival in ranked:
                lead = Lead(best, rival)
                if rival is runner_up or lead.ratio < _HOPELESS or not lead.is_clear:
                    is_settled = lead.repeats < FEW_REPEATS or (lead.is_clear and lead.ratio >= WIDE_LEAD)
                    for cell in (best, rival):
                        wanted[cell] = max(wanted[cell], FEW_REPEATS if is_settled else ENOUGH_REPEATS)
        return wanted


def _slowness(contender: Contender) -> tuple[int, float]:
    """By its first run, which all engines make at one setting; by what its driver says, if that was too short."""
    first = contender.cell_at(setting_of(contender.template))
    ticks = first.seconds / _TICK_S if first and math.isfinite(first.seconds) else 1e9
    return int(math.log2(1 + ticks)), contender.engine.relative_cost
