"""Points round by round, each round chosen from the records so far."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence

from runbench.campaign.point import Point
from runbench.records.schema import Record

Clock = Callable[[], float]  # seconds from any fixed start
Results = Mapping[str, Record]  # by point id


class Course:
    """The simplest course, a fixed list."""

    def __init__(self, first_points: Sequence[Point]) -> None:
        self.first_points = first_points
        self.deadline = math.inf  # on the clock; whatever still runs then is stopped

    def begin(self) -> None:
        """The first points are about to run."""

    def points_on_record(self, history: Sequence[Record]) -> list[Point]:
        """Further points whose earlier records it can go on from. None of them is run."""
        return []

    def next_points(self, results: Results) -> list[Point]:
        """After the first points, and after each later round. Nothing once it is done."""
        return []
