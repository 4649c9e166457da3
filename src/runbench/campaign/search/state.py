"""What every stage of a search goes by, and how it asks for a run."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from runbench.analysis.cells import Cell
from runbench.analysis.forecast import Growth, NoForecast
from runbench.campaign.point import Point
from runbench.engines.engine import Engine
from runbench.records.schema import FAULTS, LIMITS, Record
from runbench.work.truncation import BOND_DIMENSION, Setting, setting_of

_TIME_PER_BOND = 2.5  # as an exponent
_START_UP_S = 0.3  # of a worker, unless its records show more


class Contender(NamedTuple):
    """One engine on one number of threads, under one cutoff: any of its points, and its runs so far."""

    template: Point
    engine: Engine
    cells: list[Cell]

    def point(self, setting: Setting, **changes: object) -> Point:
        return self.template.changed(**setting.fields() | {"repeat": 0, "allowance_s": None} | changes)

    def cell_at(self, setting: Setting) -> Cell | None:
        return next((cell for cell in self.cells if cell.setting == setting), None)

    @property
    def is_out(self) -> bool:
        """It cannot take the problem, or failed without finishing a run."""
        if any(cell.status in ("unsupported", "unavailable", "wrong") for cell in self.cells):
            return True
        return bool(self.cells) and all(cell.status in FAULTS for cell in self.cells)

    @property
    def seconds_spent(self) -> float:
        return sum(record.time_s or 0 for cell in self.cells for record in cell.records)

    @property
    def start_up_s(self) -> float:
        measured = [sum(cell.record.startup.values()) for cell in self.cells if cell.record.startup]
        return max(_START_UP_S, min(measured, default=0.0))

    def knowing(self, runs: Sequence[Cell]) -> Contender:
        """With its engine's other runs of the problem, whatever they were for, to forecast from."""
        own = [cell for cell in runs if cell.record.engine_spec == str(self.engine.spec) and cell not in self.cells]
        return self._replace(cells=[*own, *self.cells])

    def expected_seconds(self, setting: Setting) -> float:
        """For a run at this setting, from the nearest that it finished. 0 with none."""
        finished = [cell for cell in self.cells if math.isfinite(cell.seconds) and cell.setting.value]
        if not finished or not setting.value:
            return 0.0
        try:
            return Growth.of(finished).at(setting.value).time_s.estimate
        except NoForecast:
            nearest = min(finished, key=lambda cell: abs(cell.setting.tightness - setting.tightness))
            exponent = _TIME_PER_BOND if setting.name == BOND_DIMENSION else 1.0
            return nearest.seconds * math.exp(exponent * (setting.tightness - nearest.setting.tightness))


@dataclass(frozen=True)
class State:
    """One round's view of a search."""

    contenders: Sequence[Contender]
    asked: frozenset[str]  # the points that this command has asked for; none is asked for twice, so every search ends
    budget_s: float
    remaining_s: float

    def is_new(self, point: Point) -> bool:
        return point.id not in self.asked

    def is_beyond(self, contender: Contender, cell: Cell) -> bool:
        """Whether it failed at that setting, or took more than this command could give it."""
        was_cut_short = cell.status in ("stopped", "skipped") and not self.is_new(contender.point(cell.setting))
        return cell.status in (*LIMITS, *FAULTS) or was_cut_short


def as_it_ran(template: Point, record: Record) -> Point | None:
    """The template's point at the record's setting and repeat, if that is the record's own."""
    point = template.changed(**setting_of(record).fields(), repeat=record.repeat)
    return point if point.id == record.id else None
