"""Speed-up and parallel efficiency against the thread count."""

from __future__ import annotations

from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, PercentFormatter

from runbench.analysis.cells import Cell, by_series
from runbench.analysis.spread import Spread
from runbench.analysis.titles import describe_group
from runbench.plots.canvas import GREY, Canvas
from runbench.plots.curves import Marker, curve
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.reports import columns, entries, tables
from runbench.reports.columns import Row, row_of
from runbench.reports.table import Table

_IDEAL: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 0.8}
_MOST_TICKS = 8


class _Gain(NamedTuple):
    """What one thread count gains over the fewest that its series finished with."""

    cell: Cell
    threads: int
    speedup: Spread
    efficiency: Spread  # the speed-up over the ideal one


def _gain(cell: Cell, fewest: Cell) -> _Gain:
    assert cell.time and cell.threads and fewest.threads
    speedup = Spread(
        median=fewest.seconds / cell.time.median,
        low=fewest.seconds / cell.time.high,
        high=fewest.seconds / cell.time.low,
    )
    efficiency = Spread._make(part * fewest.threads / cell.threads for part in speedup)
    return _Gain(cell, cell.threads, speedup, efficiency)


def draw_threads(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    """Shows the series that finished at two thread counts or more."""
    finished = [cell for cell in cells if cell.complete and cell.threads]
    sweeps = [sweep for sweep in by_series(finished).values() if len(sweep) > 1]
    if not sweeps:
        return None
    swept = [cell for sweep in sweeps for cell in sweep]
    canvas = Canvas(["speedup", "efficiency"], describe_group(cells[0].record), options)
    canvas.name_series(swept, threads=False)
    gains = [[_gain(cell, sweep[0]) for cell in sweep] for sweep in sweeps]
    counts = sorted({cell.threads or 1 for cell in swept})
    for name, axes in canvas.panels.items():
        for own in gains:
            curve(axes, own[0].cell.series, [Marker(gain.threads, getattr(gain, name)) for gain in own])
        if name == "speedup":
            axes.plot(counts, [count / counts[0] for count in counts], **_IDEAL)
            _finish_axes(axes, counts, "Speed-up over fewest threads")
        else:
            axes.axhline(1, **_IDEAL)
            _finish_axes(axes, counts, "Parallel efficiency")
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    canvas.explain("ideal", **_IDEAL)
    rows = [_row(gain) for own in gains for gain in own]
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


def _row(gain: _Gain) -> Row:
    return {
        **row_of(gain.cell, [columns.ENGINE, columns.THREADS, columns.TIME]),
        "Speed-up": entries.times(gain.speedup.median),
        "Efficiency": entries.number(gain.efficiency.median, ".0%"),
        columns.BUSY: gain.cell.busy_cores,
    }
