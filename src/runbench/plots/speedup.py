"""Speed-up relative to a baseline engine, against size."""

from __future__ import annotations

from runbench import units
from runbench.analysis.cells import Cell, Spread, at_best_threads
from runbench.analysis.speedup import quickest, ratios
from runbench.analysis.titles import describe
from runbench.groups import group
from runbench.plots.canvas import GREY, Canvas
from runbench.plots.curves import curve, log_axis, size_axis
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.labels import Label
from runbench.plots.scaling import MEDIANS
from runbench.plots.style import hollow, look
from runbench.records.selection import engine_names, one_engine
from runbench.reports import table as entries
from runbench.reports import tables
from runbench.reports.table import Table


def draw_speedup(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    cells = at_best_threads(cells)
    baseline = fastest = quickest(cells)
    if name := options.baseline:
        if not any(name.lower() in map(str.lower, engine_names(cell.record)) for cell in cells):
            return None
        chosen = set(map(id, one_engine([cell.record for cell in cells], name, "baseline")))
        baseline = next(cell.series for cell in cells if id(cell.record) in chosen)
    if baseline is None or not (found := ratios(cells, baseline)):
        return None

    def shown(slowdown: Spread) -> Spread:
        """Whichever way round makes a speed-up a number above one."""
        return slowdown if baseline == fastest else Spread(1 / slowdown.median, 1 / slowdown.high, 1 / slowdown.low)

    canvas = Canvas(1, describe(cells[0].record, size=False), options)
    (axes,) = canvas.axes
    canvas.name_series([ratio.cell for ratio in found])
    for series, members in sorted(group(found, lambda ratio: ratio.cell.series).items()):
        whole = [ratio for ratio in members if not ratio.partial]
        curve(axes, series, [(ratio.cell.record.num_qubits, shown(ratio.slowdown)) for ratio in whole])
        for ratio in members:
            x, y = ratio.cell.record.num_qubits, shown(ratio.slowdown).median
            if ratio.partial:
                axes.plot(x, y, **hollow(series))
                canvas.explain_hollow("stopped early: at the last shared step, or a bound")
            if ratio.partial or ratio is whole[-1]:
                bound = "" if ratio.step else ">" if baseline == fastest else "<"
                words = f"step {ratio.step}" if ratio.partial and ratio.step else f"{bound}{units.significant(y)}×"
                canvas.labels.append(Label(axes, x, y, words, look(series)["color"], needed=ratio.partial))
    base = next(cell for cell in cells if cell.series == baseline)
    threads = f", {units.plural(base.threads, 'thread')}" if base.threads and not baseline.gpu else ""
    axes.axhline(1, color=GREY, linewidth=0.8)
    canvas.explain(f"baseline: {baseline.name}{threads}", color=GREY, linewidth=0.8)
    size_axis(canvas, axes, cells)
    left, right = axes.get_xlim()
    axes.set_xlim(left, right * (right / left) ** (0.3 / canvas.panel_width))  # room for the last points' labels
    axes.margins(y=0.15)
    meaning = (
        f"Speed-up of {baseline.name} over each engine" if baseline == fastest else f"Speed-up over {baseline.name}"
    )
    log_axis(axes, canvas.wrap(meaning, 1.7))

    rows = [
        {
            "Size": tables.size(ratio.cell),
            "Engine": ratio.cell.series.name,
            "Up to step": entries.number(ratio.step, "d") or "a bound, from the time limit",
            f"Speed-up of {baseline.name} over it": entries.times(ratio.slowdown.median),
            f"Its speed-up over {baseline.name}": entries.times(1 / ratio.slowdown.median),
            "Spread": entries.spread(ratio.slowdown),
            "Status": tables.status(ratio.cell),
        }
        for ratio in found
    ]
    numbers = [Table.of("Speed-ups", rows), *tables.result_tables(cells, {})]
    return canvas.finish(
        "speedup", f"{meaning}, as the ratio of runtimes at equal threshold. {MEDIANS}", numbers, cells
    )
