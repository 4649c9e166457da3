"""Time, memory, terms and value against step."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.axes import Axes

from runbench.analysis.cells import Cell, at_best_threads, middle
from runbench.analysis.titles import describe
from runbench.plots.canvas import Canvas
from runbench.plots.curves import curve, log_axis, step_axis
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.scaling import MEDIANS, device_kinds
from runbench.plots.style import hollow
from runbench.reports import table as entries
from runbench.reports import tables
from runbench.reports.table import Table
from runbench.units import MIB


def by_step(canvas: Canvas, axes: Axes, cells: Sequence[Cell], field: str | None, unit: float = 1) -> None:
    """A field of each step, or with None the time so far."""
    for cell in cells:
        points = [(step, cell.at(step, field) if field else cell.time_through(step)) for step in cell.step_numbers]
        curve(axes, cell.series, points, unit, bars=len(points) == 1)
        if not cell.complete and points and (last := points[-1][1]):
            axes.plot(cell.last_step, last.median / unit, **hollow(cell.series))
            canvas.explain_hollow("last step before a limit or failure")
    step_axis(axes)


def step_table(cells: Sequence[Cell]) -> Table:
    rows = [
        {
            "Engine": cell.series.name,
            "Step": entries.number(step, "d"),
            "Time so far": entries.seconds(middle(cell.time_through(step))),
            "Spread": entries.spread(cell.time_through(step)),
            "Step time": entries.seconds(middle(cell.at(step, "wall_s"))),
            "Memory": entries.memory(middle(cell.at(step, "peak_rss_bytes")), cell.memory_exact),
            "Device": entries.memory(middle(cell.at(step, "peak_device_bytes"))),
            "Terms": entries.number(middle(cell.at(step, "terms")), ",.0f"),
            "Value": entries.number(middle(cell.at(step, "value")), ".10g"),
        }
        for cell in cells
        for step in cell.step_numbers
    ]
    return Table.of("By step", rows)


def draw_depth(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    cells = at_best_threads(cells)
    devices = device_kinds(cells)
    canvas = Canvas(4 + len(devices), describe(cells[0].record), options)
    canvas.name_series([cell for cell in cells if cell.last_step])
    time, memory, terms, value, *rest = canvas.axes
    for axes, field, unit, label in (
        (time, None, 1, "Runtime so far (s)"),
        (memory, "peak_rss_bytes", MIB, "Peak host memory (MiB)"),
        (terms, "terms", 1, "Terms"),
    ):
        by_step(canvas, axes, cells, field, unit)
        log_axis(axes, label)
    by_step(canvas, value, cells, "value")
    value.set_ylabel("Expectation value")
    for axes, (method, members) in zip(rest, devices.items(), strict=True):
        by_step(canvas, axes, members, "peak_device_bytes", MIB)
        log_axis(axes, "Device memory (MiB)")
        axes.set_title(canvas.wrap(method, canvas.panel_width))
    caption = f"Runtime, peak memory within each step, terms and value against the number of steps applied. {MEDIANS}"
    return canvas.finish("depth", caption, [*tables.result_tables(cells, {}), step_table(cells)], cells)
