"""Speed-up and parallel efficiency against the thread count."""

from __future__ import annotations

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, PercentFormatter

from runbench.analysis.cells import Cell, Spread
from runbench.analysis.gathering import by_series
from runbench.analysis.titles import describe_group
from runbench.plots.canvas import GREY, Canvas
from runbench.plots.curves import Marker, curve
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.reports import columns, entries, tables
from runbench.reports.columns import Row, row_of
from runbench.reports.table import Table

_IDEAL: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 0.8}
_MOST_TICKS = 8


def _gains(cell: Cell, fewest: Cell) -> dict[str, Spread]:
    """Return the speed-up over the fewest threads, and the efficiency, which is that over the ideal speed-up."""
    assert cell.time and cell.threads and fewest.threads
    time = cell.time
    speedup = Spread(fewest.seconds / time.median, low=fewest.seconds / time.high, high=fewest.seconds / time.low)
    return {"speedup": speedup, "efficiency": Spread._make(part * fewest.threads / cell.threads for part in speedup)}


def draw_threads(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    """Shows the series that finished at two thread counts or more."""
    finished = [cell for cell in cells if cell.complete and cell.threads]
    sweeps = [sweep for sweep in by_series(finished).values() if len(sweep) > 1]
    if not sweeps:
        return None
    gains = {cell: _gains(cell, sweep[0]) for sweep in sweeps for cell in sweep}
    swept = list(gains)
    canvas = Canvas(["speedup", "efficiency"], describe_group(cells[0].record), options)
    canvas.name_series(swept, threads=False)
    counts = sorted({cell.threads or 1 for cell in swept})
    for name, axes in canvas.panels.items():
        for sweep in sweeps:
            curve(axes, sweep[0].series, [Marker(cell.threads or 1, gains[cell][name]) for cell in sweep])
        if name == "speedup":
            axes.plot(counts, [count / counts[0] for count in counts], **_IDEAL)
            _finish_axes(axes, counts, "Speed-up over fewest threads")
        else:
            axes.axhline(1, **_IDEAL)
            _finish_axes(axes, counts, "Parallel efficiency")
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    canvas.explain("ideal", **_IDEAL)
    canvas.note_unconverged(swept)
    rows = [_row(cell, **gains[cell]) for cell in swept]
    numbers = [Table.of("By thread count", rows), *tables.thread_tables(swept)]
    caption = "The gain from threads, against their number, as medians."
    return canvas.finish("threads", caption, numbers, swept, at_equal_settings=False)


def _finish_axes(axes: Axes, counts: list[int], label: str) -> None:
    _, top = axes.get_ylim()
    axes.set(xscale="log", xlabel="Threads", ylabel=label, ylim=(0, 1.05 * top))
    powers_of_two = [count for count in counts if count.bit_count() == 1]
    ticks = counts if len(counts) <= _MOST_TICKS else powers_of_two
    axes.set_xticks(ticks, map(str, ticks))
    axes.xaxis.set_minor_locator(NullLocator())


def _row(cell: Cell, speedup: Spread, efficiency: Spread) -> Row:
    return {
        **row_of(cell, [columns.ENGINE, columns.THREADS, columns.TIME]),
        "Speed-up": entries.times(speedup.median),
        "Efficiency": entries.number(efficiency.median, ".0%"),
        columns.BUSY: cell.busy_cores,
    }
