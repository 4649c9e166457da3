"""Who reaches a target error soonest on one machine, and how surely."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from runbench.analysis.accuracy import Assessment
from runbench.analysis.brackets import FINE, slack
from runbench.analysis.cells import Cell, by_series
from runbench.analysis.dead_ends import is_dead_end
from runbench.analysis.leads import close_rivals
from runbench.analysis.machines import by_machine
from runbench.analysis.series import Series
from runbench.groups import group
from runbench.records.schema import FAULTS, LIMITS
from runbench.work.truncation import BOND_DIMENSION

_CONFIRMING_SPAN = 3  # closer thresholds often keep the very same terms that matter
_CONFIRMING_BOND = 1.5


@dataclass(frozen=True)
class Race:
    """The part of an assessment that ran on one machine."""

    assessment: Assessment
    machine: str
    cells: list[Cell]

    @cached_property
    def ranking(self) -> list[Cell]:
        """Each engine in its quickest variant, quickest first. A series with a known fault cannot win."""
        credited = [self.assessment.cheapest[series] for series in by_series(self.cells) if series.may_win]
        ranked = sorted(filter(None, credited), key=lambda cell: cell.seconds)
        engines = group(ranked, lambda cell: cell.series.entrant)
        if len(engines) == 1:  # then the race is between its variants
            return ranked
        return [variants[0] for variants in engines.values()]

    @cached_property
    def too_close(self) -> list[Cell]:
        """The quickest and those that it has no clear lead over. Empty if it leads them all."""
        close = close_rivals(self.ranking[0], self.ranking) if self.ranking else []
        return [self.ranking[0], *close] if close else []

    @property
    def winner(self) -> Cell | None:
        return self.ranking[0] if self.ranking and not self.too_close else None

    @property
    def is_provisional(self) -> bool:
        """Whether further runs of a search could still take the lead from the quickest."""
        return bool(self.ranking) and bool(self.still_open() or self.may_be_lucky() or self.could_overtake())

    def may_be_lucky(self) -> bool:
        """No run that is well tighter has shown that the quickest does not reach the target by chance."""
        best, assessment = self.ranking[0], self.assessment
        own_rule = assessment.family_of[best].cells
        span = _CONFIRMING_BOND if best.setting.name == BOND_DIMENSION else _CONFIRMING_SPAN
        tighter = [cell for cell in own_rule if cell.setting.tightness >= best.setting.tightness + math.log(span)]
        return assessment.may_pass_by_luck(best) and not any(map(assessment.reaches, tighter))

    def slack_of_other_rules(self) -> dict[Cell, float]:
        """Engines of the quickest's rule share its setting, so a finer one would move them alike."""
        family_of = self.assessment.family_of
        others = [cell for cell in self.ranking if family_of[cell] is not family_of[self.ranking[0]]]
        return {cell: slack(self.assessment, cell) for cell in others}

    def could_overtake(self) -> list[Cell]:
        """Those that a setting between the ones that ran could put ahead."""
        coarse = {cell: factor for cell, factor in self.slack_of_other_rules().items() if factor > FINE}
        return [cell for cell, factor in coarse.items() if cell.seconds / factor < self.ranking[0].seconds]

    def still_open(self) -> list[Series]:
        """Those that could yet be quickest: they have not reached the target, come to an end, or taken longer."""
        ranked = {cell.series.entrant for cell in self.ranking}
        open_series = []
        for series, cells in by_series(self.cells).items():
            is_out = any(cell.status in (*FAULTS, *LIMITS, "unsupported", "unavailable") for cell in cells)
            is_out = is_out or is_dead_end(self.assessment, self.assessment.family_of[cells[0]])
            longest = max((cell.time.median for cell in cells if cell.time), default=0.0)
            is_slower = bool(self.ranking) and longest > self.ranking[0].seconds
            if series.may_win and series.entrant not in ranked and not is_out and not is_slower:
                open_series.append(series)
        return open_series


def races(assessment: Assessment) -> list[Race]:
    """A machine on which nothing finished a step has no race, unless there is no other."""
    machines = by_machine(assessment.cells)
    measured = {key: cells for key, cells in machines.items() if any(cell.last_step for cell in cells)}
    return [Race(assessment, key, cells) for key, cells in (measured or machines).items()]


def winner_of(assessment: Assessment) -> Cell | None:
    """There is none across machines."""
    first, *others = races(assessment)
    return None if others else first.winner
