"""Closes in on the cheapest setting at which one truncation rule reaches the target."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from runbench.analysis.accuracy import Assessment
from runbench.analysis.brackets import slack
from runbench.analysis.cells import Cell
from runbench.analysis.dead_ends import is_dead_end
from runbench.analysis.families import Family
from runbench.analysis.spread import median_of
from runbench.campaign.point import Point, StopRule
from runbench.campaign.search.settings import between, moved
from runbench.campaign.search.state import Contender, State
from runbench.work.truncation import BOND_DIMENSION, THRESHOLD, Setting

_GUARD_SPAN = 1.8  # how much tighter a run must also reach the target
_GUARD_SPAN_OF_FEW_STEPS = 8
_GUARD_STRIDE = 2.0
_SHORT_GUARD_STRIDE = 1.4  # near the edge, where a bump in the error can hide between two runs
_NEAR_EDGE = 0.7  # of the allowed error
_GUARD_LEEWAY = 1.5  # as an exponent: a run that is already there may be this much further on
_BOND_PER_THRESHOLD = 0.4  # as an exponent: the step in a bond dimension that costs as much
_AS_GOOD_AS_EXACT = 1e-6  # of the allowed error
_COST_OF_A_BOND_STRIDE = 16  # in time, on the high side
_LOOSEST_STRIDES = 8  # beyond the first setting, for one that has no end of its own
_FINEST_STRIDE = 1.17  # between a pass and the next looser threshold that is tried
_LEAST_SHARE = 0.2  # of the bracket's width, for that step
_MOST_SHARE = 0.7


def stop_rule(assessment: Assessment) -> StopRule:
    values = {step: assessment.truth.values[step] for step in assessment.steps}
    return StopRule(values=values, allowed_error=assessment.allowed_error)


@dataclass
class Bracket:
    """One rule's search. The prober makes the runs, and the other members then need only the setting that it finds."""

    assessment: Assessment
    state: State
    family: Family
    members: list[Contender]
    prober: Contender

    @cached_property
    def miss(self) -> Cell | None:
        return self.assessment.tightest_miss(self.family)

    @cached_property
    def passes(self) -> list[Cell]:
        """Loose to tight."""
        return sorted(filter(self.assessment.reaches, self.family.cells), key=lambda cell: cell.setting.tightness)

    @property
    def slack(self) -> float:
        return slack(self.assessment, self.passes[0])

    def probe(self, setting: Setting | None) -> Point | None:
        point = setting and self.prober.point(setting, stop_rule=stop_rule(self.assessment))
        return point if point and self.state.is_new(point) else None

    def _stride(self, share: float) -> float:
        """A bond dimension's time grows so steeply that it never more than doubles."""
        longest = 2 if self.prober.engine.truncation == BOND_DIMENSION else 10
        return float(longest**share)

    def towards_a_pass(self, hint: Setting | None, allowance_s: float) -> Setting | None:
        """`hint` is how far another rule with the same setting has got. None if there is nothing left to try."""
        engine = self.prober.engine
        walls = [cell for cell in self.prober.cells if self._is_wall(cell)]
        wall = min((cell.setting for cell in walls), key=lambda setting: setting.tightness, default=None)
        if self.miss is None:
            return moved(engine, wall, 1 / self._stride(1)) if wall else self._first_setting()
        if is_dead_end(self.assessment, self.family):
            return None
        setting = moved(engine, self.miss.setting, self._stride(self._share_of_stride(self.miss)))
        if hint and hint.tightness > self.miss.setting.tightness:
            setting = hint
        elif hint and self.miss.setting.tightness - hint.tightness < math.log(2):
            setting = moved(engine, self.miss.setting, self._stride(0.2))
        setting = setting and self._within_means(setting, allowance_s)
        if setting and wall and setting.tightness >= wall.tightness:
            is_wide = wall.tightness - self.miss.setting.tightness > math.log(self._stride(0.4))
            return between(engine, self.miss.setting, wall) if is_wide else None
        return setting

    def expected_seconds(self, setting: Setting) -> float:
        return self.prober.knowing(self.family.cells).expected_seconds(setting)

    def _within_means(self, setting: Setting, allowance_s: float) -> Setting:
        """A shorter stride, where the whole one would take too long. Forecasts can be high, so there always is one."""
        assert self.miss
        if setting.name == BOND_DIMENSION and _COST_OF_A_BOND_STRIDE * (median_of(self.miss.time) or 0) < allowance_s:
            return setting  # no forecast can be made from runs that were stopped, but the last was cheap
        while self.expected_seconds(setting) > allowance_s:
            shorter = between(self.prober.engine, self.miss.setting, setting, 0.8)
            if shorter is None or shorter.tightness - self.miss.setting.tightness < math.log(self._stride(0.25)):
                break
            setting = shorter
        return setting

    def _first_setting(self) -> Setting:
        template = self.prober.template
        return self.prober.engine.setting(template.atol or template.bond_dimension or template.truncation)

    def _is_wall(self, cell: Cell) -> bool:
        is_tighter = self.miss is None or cell.setting.tightness > self.miss.setting.tightness
        return is_tighter and self.state.is_beyond(self.prober, cell) and not self.assessment.misses(cell)

    def _share_of_stride(self, miss: Cell) -> float:
        """A miss costs little if it comes early, but a pass that is far too tight costs a lot."""
        if miss.complete or miss.last_step == self.assessment.steps[-1]:
            excess = self.assessment.least_error(miss) / self.assessment.allowed_error
            return min(1.0, max(0.3, math.log10(excess) + 0.15))
        return 1.0 if miss.last_step < 0.6 * self.assessment.steps[-1] else 0.6

    def finer(self, hint: Setting | None) -> Setting | None:
        """Between the miss and the loosest pass, leaning to where the pass's error says that the edge is."""
        best, engine = self.passes[0], self.prober.engine
        room = self.assessment.allowed_error / max(self.assessment.least_error(best), 1e-300)
        if self.miss is None:
            is_far = self._first_setting().tightness - best.setting.tightness > _LOOSEST_STRIDES * math.log(10)
            return None if is_far else moved(engine, best.setting, 1 / self._stride(1))
        width = best.setting.tightness - self.miss.setting.tightness
        if best.setting.name != THRESHOLD:
            return between(engine, self.miss.setting, best.setting)
        # Errors go roughly as the threshold. A small step from the pass is likely to miss, and so to end the search.
        least_step = max(math.log(_FINEST_STRIDE), _LEAST_SHARE * width if hint is None else 0)
        step = min(max(math.log(room), least_step), _MOST_SHARE * width)
        gaps = [cell.setting.tightness - best.setting.tightness for cell in self._distinct_passes()]
        if sum(gap < math.log(2) for gap in gaps) > 2:
            step = width / 2  # the errors are no guide here
        return between(engine, self.miss.setting, best.setting, 1 - step / width)

    def _distinct_passes(self) -> list[Cell]:
        return list({cell.setting: cell for cell in self.passes}.values())

    @property
    def is_prone_to_luck(self) -> bool:
        return self.assessment.may_pass_by_luck(self.passes[0])

    def guard(self) -> Setting | None:
        """A tighter setting that must pass too, lest the credited one pass by luck. None once enough have."""
        best, *tighter = self._distinct_passes()
        engine = self.prober.engine
        power = _BOND_PER_THRESHOLD if engine.truncation == BOND_DIMENSION else 1.0
        span = (_GUARD_SPAN_OF_FEW_STEPS if self.is_prone_to_luck else _GUARD_SPAN) ** power
        is_exact = self.assessment.least_error(best) < _AS_GOOD_AS_EXACT * self.assessment.allowed_error
        if is_exact and not self.is_prone_to_luck:
            return None
        reached = best
        for following in [*tighter, None]:
            if not reached.setting.value or reached.setting.tightness - best.setting.tightness >= math.log(span):
                break
            is_near_edge = any(self._is_near_edge(cell) for cell in (reached, following) if cell)
            stride = (_SHORT_GUARD_STRIDE if is_near_edge else _GUARD_STRIDE) ** power
            furthest = moved(engine, reached.setting, stride**_GUARD_LEEWAY)
            if following is None or (furthest and following.setting.tightness > furthest.tightness):
                return moved(engine, reached.setting, stride)
            reached = following
        return None

    def _is_near_edge(self, cell: Cell) -> bool:
        return self.assessment.least_error(cell) > _NEAR_EDGE * self.assessment.allowed_error
