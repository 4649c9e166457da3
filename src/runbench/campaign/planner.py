"""The points that a campaign begins with, and the course that leads on from them round by round."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence

from runbench.campaign.grid import Grid
from runbench.campaign.options import Campaign
from runbench.campaign.point import Point
from runbench.engines.catalog import Catalog
from runbench.errors import BadInput, BadOption
from runbench.limits import MAX_POINTS
from runbench.records.joining import merged_axes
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


def first_points(campaign: Campaign, catalog: Catalog) -> list[Point]:
    """Checks the whole campaign, so that bad input stops it before anything is written.

    A point that several sweeps ask for runs once, and with a reference if any of them measures errors.
    """
    grids = [Grid(sweep, catalog) for sweep in campaign.sweeps]
    if sum(map(len, grids)) > MAX_POINTS:
        raise BadInput(f"the campaign has more than the limit of {MAX_POINTS:,} points; lower --repeats or split it")
    requests = _requests_by_problem(grids)
    points: dict[str, Point] = {}
    for grid in grids:
        for point in grid.points:
            if point.id in points:
                point = _asked_twice(points[point.id], point, grid.strategy.measures_error)
            if grid.strategy.measures_error:
                point = point.changed(**requests[point.problem.hash])
            points[point.id] = point
    return list(points.values())


def _asked_twice(earlier: Point, later: Point, later_measures_error: bool) -> Point:
    """The earlier one, unless the later begins a search. It is in both sweeps."""
    kept, other = (later, earlier) if later_measures_error else (earlier, later)
    return kept.changed(
        searched=kept.searched or other.searched,
        reference=other.reference if kept.reference is None else kept.reference,
        sweep_axes=merged_axes(kept.sweep_axes, other.sweep_axes),
    )


def _requests_by_problem(grids: Sequence[Grid]) -> dict[str, dict[str, object]]:
    """Sweeps that ask about one problem share its runs: every target is judged, on the sum of their budgets."""
    asking: dict[str, list[Point]] = {}
    for grid in grids:
        if grid.strategy.measures_error:
            for problem, point in {point.problem.hash: point for point in grid.points}.items():
                asking.setdefault(problem, []).append(point)
    requests: dict[str, dict[str, object]] = {}
    for problem, points in asking.items():
        given = {point.reference for point in points} - {None}
        if len(given) > 1:
            raise BadOption("reference", "two sweeps give different values for one problem")
        requests[problem] = {
            "reference": given.pop() if given else None,
            "target_errors": tuple(dict.fromkeys(target for point in points for target in point.target_errors)),
            "budget_s": sum(point.budget_s or 0 for point in points),
        }
    return requests
