"""How surely one run is quicker than another."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from runbench import units
from runbench.analysis.cells import Cell

FEW_REPEATS = 3  # enough for a wide lead
ENOUGH_REPEATS = 5  # for a narrow one: equal engines then seem apart in three races of a hundred, before the margin
WIDE_LEAD = 1.5
_SMALLEST_LEAD = 1.1  # a search leaves each time uncertain by this much
_SMALLEST_GAP_S = 2e-4  # below this, times are those of the clock and the interpreter
_STEADY = 1.25
_MOST_UPSETS = 0.1  # the share of pairs of repeats that may have the other order


@dataclass(frozen=True)
class Lead:
    """The quicker of two finished cells, and the other."""

    best: Cell
    rival: Cell

    @property
    def ratio(self) -> float:
        return self.rival.seconds / self.best.seconds

    @property
    def repeats(self) -> int:
        return min(len(self.best.times), len(self.rival.times))

    @property
    def is_clear(self) -> bool:
        """The medians must be well apart, and the repeats must keep the order. A narrow lead needs more of them."""
        if self.ratio < _SMALLEST_LEAD or self.is_too_short:
            return False
        if self.ratio < WIDE_LEAD and self.repeats < ENOUGH_REPEATS:
            return False
        pairs = [(own, others) for own in self.best.times for others in self._least_times_of_rival()]
        return sum(others <= own for own, others in pairs) <= _MOST_UPSETS * len(pairs)

    def _least_times_of_rival(self) -> list[float]:
        """A starved run might have taken only its CPU time, unless steady repeats show that it always waits."""
        times = self.rival.times
        is_steady = self.repeats >= FEW_REPEATS and max(times) <= _STEADY * min(times)
        if is_steady or not self.rival.was_starved:
            return times
        records = self.rival.finished_records
        return [(each.time_s or 0) * min(1.0, (each.busy_cores or 0) / each.ranks) for each in records]

    @property
    def is_too_short(self) -> bool:
        return self.rival.seconds - self.best.seconds < _SMALLEST_GAP_S

    def words(self) -> str:
        """Of a clear lead: the ratio, no more surely than the repeats allow."""
        name = self.rival.series.name
        if self.repeats < 2:
            two_digits = float(f"{self.ratio:.2g}")
            words = f"{name} takes about {two_digits:,.15g}× as long"
            words += ", from single runs, which noise can move by a factor of two or more"
        else:
            low, high = min(self.rival.times) / max(self.best.times), max(self.rival.times) / min(self.best.times)
            extremes = f"{units.significant(low)}× to {units.significant(high)}× over {self.repeats} repeats"
            words = f"{name} takes {units.significant(self.ratio)}× as long ({extremes})"
        return words + self.starvation()

    def starvation(self) -> str:
        starved = [cell.series.name for cell in (self.best, self.rival) if cell.was_starved]
        return f", but a run of {' and of '.join(starved)} was starved of CPU" if starved else ""


def close_rivals(best: Cell, others: Iterable[Cell]) -> list[Cell]:
    """Those that the quickest has no clear lead over."""
    return [rival for rival in others if rival is not best and not Lead(best, rival).is_clear]
