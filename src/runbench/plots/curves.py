"""The costs and curves that several figures share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from runbench import units
from runbench.analysis.cells import Cell, Spread, median_of
from runbench.analysis.gathering import by_series
from runbench.analysis.series import Series
from runbench.groups import group
from runbench.plots.axes import log_axis, size_axis
from runbench.plots.canvas import Canvas
from runbench.plots.style import hollow, look, tint
from runbench.records.schema import LIMITS
from runbench.reports.accuracy_tables import errors_across_methods
from runbench.reports.table import Table
from runbench.reports.tables import result_tables

REFERENCE: dict[str, Any] = {"color": "#999999", "linewidth": 5, "alpha": 0.45, "zorder": 1.5, "marker": "."}
MEDIANS = "Markers are medians; bars and bands span the repeats. Each engine is shown at its best thread count."


class Cost(NamedTuple):
    """What a run takes, as a panel shows it."""

    label: str
    of: Callable[[Cell], Spread | None]
    limit: Callable[[Cell], float | None] = lambda cell: None  # the limit on this cost, if that is what stopped the run
    unit: float = units.MIB

    def lower_bound(self, cell: Cell) -> float | None:
        """Return the least that a run which hit a limit would have needed: that limit, or else what it had used."""
        return (self.limit(cell) or median_of(self.of(cell))) if cell.status in LIMITS else None


def _exceeded_memory(cell: Cell) -> float | None:
    failure = cell.failure if cell.status == "out_of_memory" else None
    return failure.memory_limit_bytes if failure and failure.over_memory_limit else None


COSTS = {
    "time": Cost("Runtime (s)", lambda cell: cell.time, lambda cell: cell.exceeded_timeout_s, unit=1),
    "memory": Cost("Peak host memory (MiB)", lambda cell: cell.memory, _exceeded_memory),
    "working set": Cost("Peak host + device memory (MiB)", lambda cell: cell.working_set, _exceeded_memory),
    "device": Cost("Device memory (MiB)", lambda cell: cell.device_memory),
}


class Marker(NamedTuple):
    """A place on a curve. One with no spread was not measured, and is not drawn."""

    x: float
    spread: Spread | None


def curve(axes: Axes, series: Series, markers: Sequence[Marker], unit: float = 1, bars: bool = True) -> None:
    """Medians, with the range of the repeats as bars or as a band."""
    xs = [marker.x for marker in markers if marker.spread]
    spreads = [marker.spread for marker in markers if marker.spread]
    if not spreads:
        return
    medians = [spread.median / unit for spread in spreads]
    lows = [spread.low / unit for spread in spreads]
    highs = [spread.high / unit for spread in spreads]

    marked = None if bars else _staggered(series, len(xs))
    axes.plot(xs, medians, markevery=marked, **look(series))
    if lows == highs:
        return
    if bars:
        axes.vlines(xs, lows, highs, **tint(series), linewidth=0.8)
    else:
        axes.fill_between(xs, lows, highs, **tint(series), alpha=0.2, linewidth=0)


def _staggered(series: Series, count: int) -> list[int]:
    """About ten places to mark, other ones for each series, so that curves that coincide can be told apart."""
    stride = max(1, count // 10)
    last = count - 1
    return [*range(series.position % stride, last, stride), last]


def ladder(canvas: Canvas, axes: Axes, cells: Sequence[Cell], cost: Cost) -> None:
    """Draw a cost against size. A point that hit a limit is hollow, at the least that it would have needed."""
    for series, members in by_series(cells).items():
        finished = [Marker(cell.record.num_qubits, cost.of(cell)) for cell in members if cell.complete]
        curve(axes, series, finished, cost.unit)
        bounds = [(cell.record.num_qubits, bound / cost.unit) for cell in members if (bound := cost.lower_bound(cell))]
        if bounds:
            smaller = [(size, spread.median / cost.unit) for size, spread in finished if spread and size < bounds[0][0]]
            axes.plot(*zip(*smaller[-1:], bounds[0], strict=True), ":", **tint(series), linewidth=0.8)
            # See-through, since engines that time out at one size land on one spot.
            axes.plot(*zip(*bounds, strict=True), **hollow(series, face="none"))
            canvas.explain_hollow("hit a limit: a lower bound")
    size_axis(canvas, axes, cells)
    log_axis(axes, cost.label)


def by_device_panel(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """Give a panel to each way of measuring device memory, since two of them never share an axis."""
    on_device = [cell for cell in cells if cell.device_memory]
    return group(on_device, lambda cell: f"device: {cell.record.device_memory_method}")


def run_tables(cells: Sequence[Cell]) -> list[Table]:
    """Return the numbers that go beside a figure of costs."""
    return result_tables(cells, errors_across_methods(cells))
