"""Runtime and peak memory against size."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter

from matplotlib.axes import Axes

from runbench.analysis.cells import Cell
from runbench.analysis.spread import Spread, median_of
from runbench.analysis.threads import at_best_threads
from runbench.analysis.titles import describe_group
from runbench.groups import group
from runbench.plots.canvas import Canvas
from runbench.plots.curves import ladder, log_axis, size_axis, time_bound
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.panels import quantities_of
from runbench.records.schema import FAULTS
from runbench.reports import columns, entries, tables
from runbench.reports.accuracy_tables import errors_across_methods
from runbench.reports.columns import Row, row_of
from runbench.reports.table import Table
from runbench.units import MIB

MEDIANS = "Markers are medians; bars and bands span the repeats. Each engine is shown at its best thread count."


def memory_bound(cell: Cell, measured: Spread | None) -> float | None:
    """A run that was stopped at the memory limit needed at least that; any other, at least what it had used."""
    if cell.status == "out_of_memory" and cell.failure and cell.failure.over_memory_limit:
        return cell.failure.memory_limit_bytes
    return median_of(measured)


def by_device_panel(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """Device memory that was measured in different ways never shares an axis."""
    on_device = [cell for cell in cells if cell.device_memory]
    return group(on_device, lambda cell: f"device: {cell.record.device_memory_method}")


def label_device_axes(canvas: Canvas, axes: Axes, cells: Sequence[Cell]) -> None:
    log_axis(axes, "Device memory (MiB)")
    axes.set_title(canvas.wrap(cells[0].record.device_memory_method or "device", canvas.panel_width - 0.6))


def note_failures(canvas: Canvas, cells: Sequence[Cell]) -> None:
    """A failure gives no bound to draw, so the figure says that something is missing."""
    failed = [cell.series.name for cell in cells if cell.status in (*FAULTS, "interrupted")]
    if failed:
        names = "; ".join(dict.fromkeys(failed))
        canvas.notes.append(f"Points that failed or were interrupted are not drawn: {names}.")


def draw_scaling(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    cells = at_best_threads(cells)
    summed = options.memory_key == "working_set_MB"
    memory = attrgetter("working_set" if summed else "memory")
    devices = {} if summed else by_device_panel(cells)
    canvas = Canvas(["time", "memory", *devices], describe_group(cells[0].record, size=False), options)
    canvas.name_series(cells)
    for name, axes in canvas.panels.items():
        if name == "time":
            ladder(canvas, axes, cells, lambda cell: cell.time, time_bound)
            log_axis(axes, "Runtime (s)")
        elif name == "memory":
            ladder(canvas, axes, cells, memory, lambda cell: memory_bound(cell, memory(cell)), MIB)
            log_axis(axes, "Peak host + device memory (MiB)" if summed else "Peak host memory (MiB)")
        else:
            on_device = attrgetter("device_memory")
            ladder(canvas, axes, devices[name], on_device, lambda cell: median_of(cell.device_memory), MIB)
            label_device_axes(canvas, axes, devices[name])
            size_axis(canvas, axes, cells)
    note_failures(canvas, cells)

    numbers = tables.result_tables(cells, errors_across_methods(cells))
    if summed:
        numbers.append(Table.of("Host plus device memory", map(_working_set_row, cells)))
    shown = quantities_of(canvas.panels).capitalize()
    caption = f"{shown} against size, which is spaced by the logarithm of the qubit count. {MEDIANS}"
    return canvas.finish("scaling-working-set" if summed else "scaling", caption, numbers, cells)


def _working_set_row(cell: Cell) -> Row:
    return row_of(cell, [columns.SIZE, columns.ENGINE]) | {"Working set": entries.memory(median_of(cell.working_set))}
