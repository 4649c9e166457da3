"""Asks the strategies of a campaign's sweeps for their points, round by round."""

from __future__ import annotations

from runbench.campaign.grid import Grid
from runbench.campaign.options import Campaign
from runbench.campaign.point import Point
from runbench.campaign.strategies import Results
from runbench.engines.catalog import Catalog
from runbench.errors import BadInput
from runbench.limits import MAX_POINTS


class Planner:
    """Making one checks the whole campaign, so that bad input stops it before anything is written."""

    def __init__(self, campaign: Campaign, catalog: Catalog) -> None:
        self._grids = [Grid(sweep, catalog) for sweep in campaign.sweeps]
        if sum(map(len, self._grids)) > MAX_POINTS:
            raise BadInput(
                f"the campaign has more than the limit of {MAX_POINTS:,} points; lower --repeats or split it"
            )

    def next_points(self, results: Results) -> list[Point]:
        """A point that several sweeps ask for runs once, and with a reference if any of them measures errors."""
        points: dict[str, Point] = {}
        for grid in self._grids:
            for point in grid.strategy.next_points(grid, results):
                if point.id not in points or grid.strategy.measures_error:
                    points[point.id] = point
        return list(points.values())
