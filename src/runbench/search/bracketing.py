"""Chooses one engine's next setting, closing in on the loosest that reaches the target."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from runbench.analysis.cells import Cell
from runbench.records.schema import FAULTS
from runbench.search.contenders import Contender, Round
from runbench.verdict import policy
from runbench.verdict.errors import Bracket, tightness
from runbench.verdict.evidence import distance
from runbench.verdict.policy import cost_factor
from runbench.work.truncation import Setting, setting_of


@dataclass(frozen=True)
class Bracketing:
    """One engine's search. `hints` are the settings at which another engine missed and passed, loosest first.

    Engines that truncate alike end at the same settings, so a hint usually spares an engine all but two runs. A hint
    only says where to look: the engine's own runs decide.
    """

    contender: Contender
    bracket: Bracket
    hints: Sequence[Setting]
    this_round: Round
    allowance_s: float  # for one run
    worth_s: float  # the most that a run is waited for, however large the budget

    def settings(self, slack: float) -> Iterator[Setting | None]:
        """Yield the settings that are worth a run, the most useful first, until the bracket is within `slack`."""
        credited = self.bracket.credited
        if credited is None:
            yield self._beyond_a_lone_fault()
            yield from self._hints_inside(self._wall)
            yield self._towards_a_pass()
        elif not self.bracket.is_narrow(slack):
            yield from self._hints_inside(credited)
            yield self._looser_than(credited)

    @cached_property
    def _wall(self) -> Cell | None:
        """The loosest run beyond the miss that was too hard for the engine."""
        runs = [run for run in self.contender.runs if self.bracket.is_beyond_miss(run)]
        return min(filter(self._is_too_hard, runs), key=tightness, default=None)

    def _is_too_hard(self, run: Cell) -> bool:
        """Return whether the run failed, or took more time than this command could give it.

        One that an earlier command gave up for its pace is not tried again, unless it is now worth far more time.
        """
        cause = run.failure.stopped_for if run.status != "ok" and run.failure else None
        if cause == "pace":
            return policy.CLOSE_LEAD * run.seconds_so_far > self.worth_s or self._was_asked_for(run)
        return run.has_failed or (cause == "budget" and self._was_asked_for(run))

    def _was_asked_for(self, run: Cell) -> bool:
        return not self.this_round.is_new(self.contender.point(run.setting))

    def _beyond_a_lone_fault(self) -> Setting | None:
        """Return a tighter setting if the engine has crashed just once, since that may be peculiar to one setting."""
        faulty = [run for run in self.contender.runs if run.status in FAULTS]
        return self.contender.moved(faulty[0].setting, policy.LATE_STRIDE) if len(faulty) == 1 else None

    def _hints_inside(self, end: Cell | None) -> list[Setting]:
        """Return the hints between the miss and `end`. The engine's own passes for other purposes come first."""
        start = tightness(self.bracket.miss) if self.bracket.miss else -math.inf
        hints = [*(run.setting for run in self.bracket.passes[:1]), *self.hints]
        return [hint for hint in hints if start < hint.tightness < (tightness(end) if end else math.inf)]

    def _towards_a_pass(self) -> Setting | None:
        """Return a setting beyond the miss, and short of any wall. None if there is nothing left to try."""
        miss, wall = self.bracket.miss, self._wall
        if miss is None:
            return self._far_looser_than(wall) if wall and wall.status not in FAULTS else None
        if self.bracket.is_exhausted or (wall and self.bracket.gap_to(wall) <= policy.GAP_TO_A_LIMIT):
            return None
        affordable = self.allowance_s / max(miss.seconds_so_far, policy.CLOCK_DOUBT_S)
        setting = self.contender.moved(miss.setting, min(self._stride(miss), max(policy.SHORT_STRIDE, affordable)))
        if wall and setting and setting.tightness >= tightness(wall):
            return self.contender.between(miss.setting, wall.setting)
        return setting

    def _stride(self, miss: Cell) -> float:
        """Return the cost factor to move on by: the nearer a pass seems, the smaller."""
        errors = self.bracket.errors
        values = errors.first_miss(miss)
        error = distance(miss, errors.values, values)
        if self.hints and 1 <= cost_factor(self.hints[-1], miss.setting) <= policy.SHORT_STRIDE:
            return policy.SHORT_STRIDE
        for looser in self.contender.runs:
            if cost_factor(looser.setting, miss.setting) >= policy.ROUNDING * policy.PLATEAU_STRIDE:
                earlier = errors.first_miss(looser)
                if earlier.keys() == values.keys() and distance(miss, earlier, values) < policy.PLATEAU * error:
                    return policy.PLATEAU_STRIDE
        if max(values) == max(errors.values):  # only then is its whole error known, which falls about as the cost grows
            return min(policy.STRIDE, policy.SHORT_STRIDE * max(1.0, error / errors.allowed))
        return policy.LATE_STRIDE if max(values) >= policy.LATE_STEPS * max(errors.values) else policy.STRIDE

    def _looser_than(self, credited: Cell) -> Setting | None:
        """Return a setting between the miss and the credited run, leaning to where that run's error puts the edge.

        A run with little room for more error is near the edge. A short step from it will probably miss, and so end
        the search.
        """
        miss, errors = self.bracket.miss, self.bracket.errors
        if miss is None:
            return self._far_looser_than(credited)
        share = 0.5
        if credited.record.atol and len(self.bracket.passes) < policy.GUIDED_PASSES:
            room = errors.allowed / max(errors.of(credited), policy.EXACT_ERROR)
            share = math.log(max(room, policy.FINEST_STEP)) / math.log(self.bracket.gap_to(credited))
            share = min(max(share, policy.LEAST_SHARE), policy.MOST_SHARE)
        return self.contender.between(miss.setting, credited.setting, 1 - share)

    def _far_looser_than(self, run: Cell) -> Setting | None:
        """Return a setting one stride looser. An engine's own setting may have no loose end, so the span is bounded."""
        if cost_factor(run.setting, setting_of(self.contender.template)) >= policy.WIDEST_SPAN:
            return None
        return self.contender.moved(run.setting, 1 / policy.STRIDE)
