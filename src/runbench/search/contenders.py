"""The engines that one round of a search can ask for a run."""

from __future__ import annotations

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass

from runbench.analysis.cells import Cell
from runbench.campaign.point import Point
from runbench.engines.engine import Engine
from runbench.records.schema import CANNOT_RUN
from runbench.verdict import policy
from runbench.work.truncation import Setting


@dataclass(frozen=True, eq=False)
class Contender:
    """One engine on one number of threads, under one cutoff and for one purpose, with its runs so far."""

    template: Point  # any of its points
    engine: Engine
    runs: list[Cell]

    def point(self, setting: Setting, **changes: object) -> Point:
        return self.template.changed(**setting.fields() | {"repeat": 0, "allowance_s": None} | changes)

    def run_at(self, setting: Setting) -> Cell | None:
        return next((run for run in self.runs if run.setting == setting), None)

    @property
    def competes(self) -> bool:
        return not self.template.purpose

    @property
    def is_out(self) -> bool:
        """Whether it cannot take the problem, or has failed the correctness check."""
        return any(run.status in CANNOT_RUN or run.record.gate == "failed" for run in self.runs)

    @property
    def start_up_s(self) -> float:
        return min((sum(run.record.startup.values()) for run in self.runs if run.record.startup), default=0.0)

    @property
    def seconds_spent(self) -> float:
        return sum((self.start_up_s + run.seconds_so_far) * len(run.records) for run in self.runs)

    def moved(self, setting: Setting, factor: float) -> Setting | None:
        """Return a setting that is tighter by a cost factor above 1, or looser by one below. None if there is none.

        It is rounded so that people can quote it. A count moves by one at least.
        """
        assert setting.value
        ratio = factor ** (1 / policy.time_exponent(setting))
        exact = setting.value / ratio if setting.smaller_is_tighter else setting.value * ratio
        value = float(f"{exact:.2g}")
        if self.engine.has_whole_setting:
            whole = round(float(f"{exact:.3g}"))
            value = int(max(whole, setting.value + 1) if exact > setting.value else min(whole, setting.value - 1))
        return self.engine.setting(value) if 0 < value < math.inf else None

    def between(self, looser: Setting, tighter: Setting, share: float = 0.5) -> Setting | None:
        """Return the setting that share of the way to the tighter, on a logarithmic scale, or failing that halfway."""
        for own_share in (share, 0.5):
            middle = self.moved(looser, policy.cost_factor(looser, tighter) ** own_share)
            if middle and looser.tightness < middle.tightness < tighter.tightness:
                return middle
        return None


@dataclass(frozen=True)
class Round:
    """What one round of a search goes by."""

    contenders: Sequence[Contender]
    asked: Set[str]  # the ids of the points that this command has asked for
    budget_s: float
    remaining_s: float
    jobs: int

    def is_new(self, point: Point) -> bool:
        return point.id not in self.asked
