"""Chooses the next runs of one race: whose turn it is to search, and what to repeat."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator

from runbench.analysis.cells import Cell
from runbench.campaign.point import Point, StopRule
from runbench.groups import group
from runbench.records.schema import CUT_SHORT
from runbench.search.bracketing import Bracketing
from runbench.search.contenders import Contender, Round
from runbench.verdict import policy
from runbench.verdict.errors import Bracket, tightness
from runbench.verdict.leads import Lead, is_steady
from runbench.verdict.questions import Question
from runbench.verdict.ranking import kind_of_setting
from runbench.work.truncation import Setting, setting_of


class Racing:
    """One round of one race. With `fewest_repeats` above 1 it times every engine finely, and not only the leaders."""

    def __init__(self, question: Question, this_round: Round, fewest_repeats: int) -> None:
        self.question, self.round, self.fewest_repeats = question, this_round, fewest_repeats
        self.errors = question.errors
        entrants = [each for each in this_round.contenders if set(each.runs) & set(question.runs) and not each.is_out]
        self.brackets = {each: Bracket(self.errors, each.runs) for each in sorted(entrants, key=_cost_of_a_probe)}
        self.credited = {each: bracket.credited for each, bracket in self.brackets.items() if bracket.credited}
        self.best_s = min((run.seconds for run in self.credited.values()), default=math.inf)
        share = policy.SHARE_OF_A_RUN if len(entrants) > 1 else policy.SHARE_OF_A_LONE_RUN
        self._allowance_s = share * this_round.remaining_s
        self._worth_s = max(policy.ALWAYS_WORTH_S, policy.NOT_WORTH_WAITING_FOR * self.best_s)

    def points(self) -> list[Point]:
        """Return the most urgent runs, so that a budget that ends early has still been spent on the verdict.

        First come the engines that could be quickest, then their guards, the repeats, and last the engines that are far
        behind. On few steps guards are costly, so those of the leader's rivals wait. They cannot change who leads.
        """
        far_behind = [each for each in self.brackets if self._is_far_behind(each)]
        close = [each for each in self.brackets if each not in far_behind]
        leading = [each for each, run in self.credited.items() if run.seconds == self.best_s]
        urgent = [each for each in close if each in leading or not self.brackets[each].has_few_steps]
        return (
            self._searching(close)
            or self._guards(urgent)
            or self._at_rivals_settings()
            or self._repeats()
            or self._guards(close)
            or self._searching(far_behind)
        )

    def _is_far_behind(self, contender: Contender) -> bool:
        return self.fewest_repeats == 1 and self.brackets[contender].least_seconds > policy.CLOSE_LEAD * self.best_s

    def _searching(self, contenders: list[Contender]) -> list[Point]:
        """Return the next run of as many engines as there are jobs.

        Of engines with like settings, the cheapest goes ahead and the others wait for its hints. It gives way when it
        has had its turn without a result, so that a faulty engine cannot keep them waiting.
        """
        turn_s = policy.TURN * self.round.budget_s
        wanted: dict[Contender, Point] = {}
        for alike in group(contenders, _kind_of_setting).values():
            for contender in sorted(alike, key=lambda each: each not in self.credited and each.seconds_spent // turn_s):
                if point := self._next_point(contender):
                    wanted[contender] = point
                    if self.round.jobs == 1 or not self._hints_for(contender):
                        break
        least_served = sorted(wanted, key=lambda each: each.seconds_spent)
        return [wanted[each] for each in least_served[: self.round.jobs]]

    def _next_point(self, contender: Contender) -> Point | None:
        if (replay := self._replay(contender)) or not contender.template.searched:
            return replay or self._second_chance(contender)
        if self._is_quick_to_check(contender) and (guard := self._guard(contender)):
            return guard
        hints = self._hints_for(contender)
        search = Bracketing(contender, self.brackets[contender], hints, self.round, self._allowance_s, self._worth_s)
        slack = policy.COARSE_SLACK if self._is_far_behind(contender) else policy.FINE_SLACK
        probes = (self._probe(contender, setting) for setting in search.settings(slack))
        return next(filter(None, probes), None) or self._second_chance(contender)

    def _is_quick_to_check(self, contender: Contender) -> bool:
        """A quick pass on few steps may well be luck, and guarding it costs less than refining it in vain."""
        credited = self.credited.get(contender)
        return bool(credited and credited.seconds < contender.start_up_s and self.brackets[contender].has_few_steps)

    def _guards(self, contenders: list[Contender]) -> list[Point]:
        searched = [each for each in contenders if each in self.credited and each.template.searched]
        return list(filter(None, map(self._guard, searched)))[: self.round.jobs]

    def _guard(self, contender: Contender) -> Point | None:
        """Return a tighter run that must pass too, lest the credited run have passed by luck."""
        bracket, credited = self.brackets[contender], self.credited[contender]
        if bracket.is_exact:
            return None
        factors = policy.GUARDS_WITH_FEW_STEPS if bracket.has_few_steps else policy.GUARDS
        lacking = [factor for factor in factors if not bracket.is_guarded_at(factor, policy.GUARD_REACH)]
        probes = (self._probe(contender, contender.moved(credited.setting, factor)) for factor in lacking)
        return next(filter(None, probes), None)

    def _second_chance(self, contender: Contender) -> Point | None:
        """Return a repeat of the engine's one run that ran out of time, if that alone keeps it from the lead."""
        bracket = self.brackets[contender]
        stall = bracket.lone_stall
        if stall is None or bracket.credited or not bracket.least_seconds < self.best_s < math.inf:
            return None
        point = self._stoppable(contender, stall.setting).changed(repeat=len(stall.records))
        return point if point.repeat < policy.USUAL_REPEATS and self.round.is_new(point) else None

    def _hints_for(self, contender: Contender) -> list[Setting]:
        """Return the ends of the bracket of an engine that went ahead, if possible one that declares the same rule."""
        alike = [each for each in self.brackets if _kind_of_setting(each) == _kind_of_setting(contender)]
        ahead = [each for each in alike[: alike.index(contender)] if each in self.credited]
        if not ahead:
            return []
        bracket = self.brackets[min(ahead, key=lambda each: each.engine.rule != contender.engine.rule)]
        return [run.setting for run in (bracket.miss, bracket.credited) if run and run.setting.value]

    def _at_rivals_settings(self) -> list[Point]:
        """Return the runs that the ranking wants of close rivals, once each has found its own setting."""
        probes = {}
        for ranking in self.question.rankings:
            for standing, setting in ranking.untried_settings():
                contender = next((each for each in self.brackets if standing.run in each.runs), None)
                if contender and contender.template.searched and (probe := self._probe(contender, setting)):
                    probes[probe.id] = probe
        return list(probes.values())[: self.round.jobs]

    def _probe(self, contender: Contender, setting: Setting | None) -> Point | None:
        """Return a run at this setting. None if it has been tried, or is expected to be stopped for its time."""
        if setting is None:
            return None
        point, credited = self._stoppable(contender, setting), self.credited.get(contender)
        expected_s = credited.seconds * policy.cost_factor(credited.setting, setting) if credited else 0.0
        fits = contender.start_up_s + expected_s < min(self._allowance_s, self._worth_s)
        return point if fits and self.round.is_new(point) else None

    def _replay(self, contender: Contender) -> Point | None:
        """Return a replay of a one-call run that passes at its last step, if no other run shows its earlier ones.

        Of listed settings with many steps only the loosest is replayed, since the others are not needed as guards.
        """
        bracket = self.brackets[contender]
        finished = [run for run in contender.runs if run.complete and bracket.is_beyond_miss(run)]
        finished.sort(key=tightness)
        for run in finished if contender.template.searched or bracket.has_few_steps else finished[:1]:
            if not contender.engine.stepped and not self.errors.is_whole(run):
                replay = self._stoppable(contender, run.setting).changed(purpose="replay", patience_s=None)
                if self.round.is_new(replay):
                    return replay
        return None

    def _stoppable(self, contender: Contender, setting: Setting) -> Point:
        """Return a point that is stopped at its first miss, or once it has had its share of the time."""
        return contender.point(
            setting,
            stop_rule=StopRule(values=self.errors.values, allowed_error=self.errors.allowed),
            allowance_s=self._allowance_s,
            patience_s=contender.start_up_s + self._worth_s,
            skip_after_fail=False,  # the search knows its own walls, and one may have been a stall
        )

    def _repeats(self) -> list[Point]:
        """Return one more run of each credit that has the fewest so far, in an order that turns from round to round.

        The engines so take turns, and drift in the machine's speed hits them alike.
        """
        points = []
        for contender, run in self.credited.items():
            made = {record.repeat for record in run.records if record.status not in CUT_SHORT}
            point = contender.point(run.setting, repeat=min(set(range(len(made) + 1)) - made))
            fits = contender.start_up_s + min(run.times) < self.round.remaining_s
            if len(made) < max(self._repeats_wanted(run)) and fits and self.round.is_new(point):
                points.append(point)
        repeat = min((point.repeat for point in points), default=0)
        points = [point for point in points if point.repeat == repeat]
        first = repeat % len(points) if points else 0
        return points[first:] + points[:first]

    def _repeats_wanted(self, run: Cell) -> Iterator[int]:
        """Yield the number of runs that each rule asks of a credit."""
        yield self.fewest_repeats
        if len(self.brackets) > 1:
            yield policy.FEWEST_REPEATS if is_steady(run) else policy.USUAL_REPEATS
        for ranking in self.question.rankings:
            for place, lead in enumerate(ranking.leads):
                if run in (lead.best, lead.rival) and (place == 0 or _is_in_doubt(lead)):
                    is_wide = lead.is_clear and lead.ratio >= policy.WIDE_LEAD
                    yield policy.USUAL_REPEATS if is_wide else policy.MOST_REPEATS


def _is_in_doubt(lead: Lead) -> bool:
    return lead.ratio < policy.CLOSE_LEAD or not lead.is_clear


def _kind_of_setting(contender: Contender) -> Hashable:
    return kind_of_setting(contender.runs[0])


def _cost_of_a_probe(contender: Contender) -> tuple[bool, float]:
    """Order engines by their first run, which all make at one setting. One that cannot stop early goes last.

    That run is short, and says little of long ones, so the cost that the driver declares counts too.
    """
    first = contender.run_at(setting_of(contender.template))
    return not contender.engine.stepped, contender.engine.relative_cost * (first.seconds if first else math.inf)
