"""Speed-up and parallel efficiency against the thread count."""

from __future__ import annotations

from matplotlib.ticker import NullLocator, PercentFormatter

from runbench.analysis.cells import Cell, Spread
from runbench.analysis.titles import describe
from runbench.groups import group
from runbench.plots.canvas import GREY, Canvas
from runbench.plots.curves import curve
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.reports import table as entries
from runbench.reports import tables
from runbench.reports.table import Table


def draw_threads(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    finished = group((cell for cell in cells if cell.complete and cell.threads), lambda cell: cell.series)
    if not (sweeps := {series: members for series, members in sorted(finished.items()) if len(members) > 1}):
        return None
    swept = [cell for members in sweeps.values() for cell in members]
    counts = sorted({cell.threads or 1 for cell in swept})
    canvas = Canvas(2, describe(cells[0].record), options)
    canvas.name_series(swept, threads=False)
    speedup_axes, efficiency_axes = canvas.axes
    rows = []
    for series, members in sweeps.items():
        base, speedups, efficiencies = members[0], [], []
        for cell in members:
            assert cell.time and cell.threads and base.threads
            speedup = Spread(*(base.seconds / time for time in (cell.time.median, cell.time.high, cell.time.low)))
            efficiency = Spread(*(part * base.threads / cell.threads for part in speedup))
            speedups.append((cell.threads, speedup))
            efficiencies.append((cell.threads, efficiency))
            rows.append(
                {
                    "Engine": series.name,
                    "Threads": entries.number(cell.threads, "d"),
                    "Time": entries.seconds(cell.seconds),
                    "Speed-up": entries.times(speedup.median),
                    "Efficiency": entries.number(efficiency.median, ".0%"),
                    "Busy": entries.number(cell.busy_cores, ".1f"),
                }
            )
        curve(speedup_axes, series, speedups)
        curve(efficiency_axes, series, efficiencies)
    ideal = {"color": GREY, "linestyle": ":", "linewidth": 0.8}
    speedup_axes.plot(counts, [count / counts[0] for count in counts], **ideal)  # type: ignore[arg-type]
    efficiency_axes.axhline(1, **ideal)  # type: ignore[arg-type]
    canvas.explain("ideal", **ideal)
    for axes, label in ((speedup_axes, "Speed-up over fewest threads"), (efficiency_axes, "Parallel efficiency")):
        axes.set(xscale="log", xlabel="Threads", ylabel=label, ylim=(0, 1.05 * axes.get_ylim()[1]))
        ticks = counts if len(counts) <= 8 else [count for count in counts if count.bit_count() == 1]
        axes.set_xticks(ticks, map(str, ticks))
        axes.xaxis.set_minor_locator(NullLocator())
    efficiency_axes.yaxis.set_major_formatter(PercentFormatter(1))
    numbers = [Table.of("By thread count", rows), *tables.thread_tables(swept)]
    return canvas.finish("threads", "Speed-up and efficiency against the thread count, as medians.", numbers, swept)
