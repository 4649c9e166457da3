"""Runtime and peak memory against size."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.analysis.cells import Cell, Spread, at_best_threads, middle
from runbench.analysis.titles import describe
from runbench.groups import group
from runbench.plots.canvas import Canvas
from runbench.plots.curves import ladder, log_axis, time_bound
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.records.schema import FAULTS, Record
from runbench.reports import table as entries
from runbench.reports import tables
from runbench.reports.table import Table
from runbench.units import MIB

MEDIANS = "Markers are medians; bars and bands span the repeats. Each engine is shown at its best thread count."


def _working_set(record: Record) -> int | None:
    host, device = record.peak_rss_bytes, record.peak_device_bytes
    return host if not record.gpu else host + device if host and device else None


def device_kinds(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """Device figures that were measured in different ways never share an axis."""
    return group((c for c in cells if c.device_memory), lambda cell: cell.record.device_memory_method or "device")


def note_failures(canvas: Canvas, cells: Sequence[Cell]) -> None:
    if failed := [cell.series.name for cell in cells if cell.status in (*FAULTS, "interrupted")]:
        canvas.notes.append(
            f"Points that failed or were interrupted are not drawn: {'; '.join(dict.fromkeys(failed))}."
        )


def draw_scaling(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    cells = at_best_threads(cells)
    summed = options.memory_key == "working_set_MB"
    devices = {} if summed else device_kinds(cells)
    canvas = Canvas(2 + len(devices), describe(cells[0].record, size=False), options)
    canvas.name_series(cells)

    def memory(cell: Cell) -> Spread | None:
        return cell.over_repeats(_working_set) if summed else cell.memory

    def memory_bound(cell: Cell) -> float | None:
        over_limit = cell.status == "out_of_memory" and cell.failure and "over the limit" in (cell.failure.detail or "")
        return cell.failure.memory_limit_bytes if over_limit and cell.failure else middle(memory(cell))

    ladder(canvas, canvas.axes[0], cells, lambda cell: cell.time, time_bound)
    log_axis(canvas.axes[0], "Runtime (s)")
    ladder(canvas, canvas.axes[1], cells, memory, memory_bound, MIB)
    log_axis(canvas.axes[1], "Peak host + device memory (MiB)" if summed else "Peak host memory (MiB)")
    for axes, (method, members) in zip(canvas.axes[2:], devices.items(), strict=True):
        ladder(
            canvas,
            axes,
            members,
            lambda c: c.over_repeats(lambda r: r.peak_device_bytes),
            lambda c: c.device_memory,
            MIB,
        )
        log_axis(axes, "Device memory (MiB)")
        axes.set_title(canvas.wrap(method, canvas.panel_width))
    note_failures(canvas, cells)

    numbers = tables.result_tables(cells, {})
    if summed:
        rows = [
            {"Size": tables.size(c), "Engine": c.series.name, "Working set": entries.memory(middle(memory(c)))}
            for c in cells
        ]
        numbers.append(Table.of("Host plus device memory", rows))
    caption = f"Runtime and peak memory against size, which is spaced by the logarithm of the qubit count. {MEDIANS}"
    return canvas.finish("scaling-working-set" if summed else "scaling", caption, numbers, cells)
