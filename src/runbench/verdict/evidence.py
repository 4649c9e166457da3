"""What one witness's runs show about their own error.

A witness is run at ever tighter settings. Its tightest run may come with a proven *bound*. Failing that, the witness
has *settled* if its looser runs show how far the value still moves, which is its *drift*. Drift proves nothing alone:
a method can stand still at a wrong value. `reference` therefore asks for a second method.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from runbench.analysis.cells import Cell, Curve
from runbench.groups import group
from runbench.verdict import policy
from runbench.work.quantities import quantity_of


class Shortfall(Enum):
    """Why a witness has not settled."""

    OUT_OF_RANGE = "gives a value that the observable cannot have"
    NORM_UNKNOWN = "cannot tell how much of the norm it lost"
    NORM_LOST = "has lost most of the norm"
    TOO_FEW_RUNS = "needs more runs, each of which loses clearly less of the norm than the one before"


@dataclass(frozen=True, eq=False)
class Testimony:
    """One witness's finished runs of one problem, from loose to tight."""

    runs: list[Cell]

    @property
    def tightest(self) -> Cell:
        return self.runs[-1]

    @property
    def kind(self) -> str | None:
        """What the witness truncates. Witnesses of one kind can be wrong alike, so they do not confirm each other.

        Where there is no state, as for an autocorrelation, all truncate an operator: by its terms, or by its bonds.
        """
        record = self.tightest.record
        return record.truncates if quantity_of(record.quantity).has_initial_state else record.truncated_by

    @property
    def lost_norm(self) -> float | None:
        return _lost_norm(self.tightest)

    @property
    def bound(self) -> float:
        """The proven bound on the tightest run's error: 0 if it truncated nothing, and infinite if there is none."""
        if not self.tightest.setting.value:
            return 0.0
        proven = self.tightest.at(self.tightest.last_step, "error_bound")
        return proven.high if proven else math.inf

    @cached_property
    def is_in_range(self) -> bool:
        scales = self.tightest.record.scales
        lowest, highest = scales.value_range if scales and scales.value_range else (-math.inf, math.inf)
        return all(same_value(value, min(max(value, lowest), highest)) for value in self.tightest.curve.values())

    @cached_property
    def _milestones(self) -> list[Cell]:
        """The tightest run, and then each looser one that is well apart from the last and lost clearly more.

        A run that lost about as much as the last has dropped the same terms, so its agreement shows nothing. That is
        how a plateau looks. Only where nothing is being lost do values that stand still count.
        """
        milestones = [self.tightest]
        for run in reversed(self.runs):
            lost, lost_by_last = _lost_norm(run), _lost_norm(milestones[-1])
            if lost is None or lost_by_last is None:
                continue
            is_apart = policy.cost_factor(run.setting, milestones[-1].setting) >= policy.MILESTONES_APART
            if is_apart and (lost >= policy.FALL_IN_LOSS * lost_by_last or lost_by_last <= policy.NO_LOSS):
                milestones.append(run)
        return milestones

    @property
    def shortfall(self) -> Shortfall | None:
        if not self.is_in_range:
            return Shortfall.OUT_OF_RANGE
        if self.lost_norm is None:
            return Shortfall.NORM_UNKNOWN
        if self.lost_norm > policy.MOST_LOST_NORM:
            return Shortfall.NORM_LOST
        return Shortfall.TOO_FEW_RUNS if len(self._milestones) < 3 else None

    @cached_property
    def drift(self) -> float:
        """How far the value still moves as the setting tightens. Infinite unless the witness has settled.

        It is worked out from how far the value has moved since the previous milestone. Errors are jagged, so that move
        can be small by chance, and the runs in between and the milestone before it count too.
        """
        if self.shortfall:
            return math.inf
        _, previous, earlier, *_ = self._milestones
        since_previous = max(distance(run, self.tightest.curve) for run in self.runs[self.runs.index(previous) :])
        since_earlier = distance(earlier, self.tightest.curve)
        return max(since_previous * self._share_to_come(previous), since_earlier * self._share_to_come(earlier))

    def _share_to_come(self, milestone: Cell) -> float:
        """Return the tightest run's error, as a share of how far the value has moved since a milestone.

        The error is taken to fall as the size of what is dropped, which is the root of the lost norm.
        """
        now, then = (max(_lost_norm(run) or 0.0, policy.NO_LOSS) for run in (self.tightest, milestone))
        return policy.DRIFT_MARGIN / (math.sqrt(max(then / now, policy.FALL_IN_LOSS)) - 1)

    @property
    def own_error(self) -> float:
        """How far off the witness says that it may be."""
        return min(self.bound, self.drift)

    @property
    def promise(self) -> tuple[bool, float, float]:
        """Orders witnesses from the likeliest to be right to the least."""
        lost = math.inf if self.lost_norm is None else self.lost_norm
        return not self.is_in_range, self.drift if self.bound else 0.0, lost


def _lost_norm(run: Cell) -> float | None:
    """Some rules can end with more than the norm that they began with, which is no better than less."""
    return None if run.kept_norm is None else abs(1 - run.kept_norm)


def is_evidence(run: Cell) -> bool:
    """Return whether a witness finished this run with no cutoff, whose bias no tighter setting would show."""
    record = run.record
    is_witness = record.witness and record.gate == "passed"
    return is_witness and run.complete and bool(run.curve) and record.cutoff is None and not record.pare


def testimonies(every_run: Sequence[Cell]) -> list[Testimony]:
    """Return each witness's testimony, the most promising first. Runs that tell their norm are preferred."""
    found = []
    for own in group(filter(is_evidence, every_run), lambda run: (run.record.engine, run.record.variant)).values():
        telling = [run for run in own if run.kept_norm is not None or not run.setting.value] or own
        by_setting = {run.setting: run for run in sorted(telling, key=lambda run: bool(run.record.purpose))}
        found.append(Testimony(sorted(by_setting.values(), key=lambda run: run.setting.tightness)))
    return sorted(found, key=lambda testimony: testimony.promise)


def distance(run: Cell, values: Curve, curve: Curve | None = None) -> float:
    """Return the furthest that a run, or one `curve` of it, is from some values at any step that both have."""
    between = quantity_of(run.record.quantity).distance
    own = run.curve if curve is None else curve
    return max((between(value, values[step]) for step, value in own.items() if step in values), default=0.0)


def same_value(one: float | None, other: float | None) -> bool:
    """Return whether both are known, and equal but for rounding."""
    if one is None or other is None:
        return False
    return abs(one - other) <= policy.ABSOLUTE_ROUNDING + policy.RELATIVE_ROUNDING * max(abs(one), abs(other))
