"""Runtime and peak memory against size."""

from __future__ import annotations

from runbench.analysis.cells import Cell, median_of
from runbench.analysis.gathering import at_best_threads
from runbench.analysis.titles import describe_group
from runbench.plots.axes import size_axis
from runbench.plots.canvas import Canvas, quantities_of
from runbench.plots.curves import COSTS, MEDIANS, by_device_panel, ladder, run_tables
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.reports import columns, entries
from runbench.reports.columns import Row, row_of
from runbench.reports.table import Table


def draw_scaling(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    cells = at_best_threads(cells)
    summed = options.memory_key == "working_set_MB"
    devices = {} if summed else by_device_panel(cells)
    canvas = Canvas(["time", "memory", *devices], describe_group(cells[0].record, size=False), options)
    canvas.name_series(cells)
    for name, axes in canvas.panels.items():
        if name not in devices:
            ladder(canvas, axes, cells, COSTS["working set" if summed and name == "memory" else name])
        else:
            ladder(canvas, axes, devices[name], COSTS["device"])
            canvas.set_panel_title(axes, devices[name][0].record.device_memory_method or "device")
            size_axis(canvas, axes, cells)
    canvas.note_failures(cells)

    numbers = run_tables(cells)
    if summed:
        numbers.append(Table.of("Host plus device memory", map(_working_set_row, cells)))
    shown = quantities_of(canvas.panels).capitalize()
    caption = f"{shown} against size, which is spaced by the logarithm of the qubit count. {MEDIANS}"
    return canvas.finish("scaling-working-set" if summed else "scaling", caption, numbers, cells)


def _working_set_row(cell: Cell) -> Row:
    return row_of(cell, [columns.SIZE, columns.ENGINE]) | {"Working set": entries.memory(median_of(cell.working_set))}
