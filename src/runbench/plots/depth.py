"""Time, memory, terms and value against step."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from matplotlib.axes import Axes

from runbench.analysis.cells import Cell
from runbench.analysis.spread import Spread, median_of
from runbench.analysis.threads import at_best_threads
from runbench.analysis.titles import describe_group, value_name
from runbench.plots.canvas import Canvas
from runbench.plots.curves import Marker, curve, log_axis, step_axis
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.scaling import MEDIANS, by_device_method, label_device_axes
from runbench.plots.style import hollow
from runbench.reports import table as entries
from runbench.reports import tables
from runbench.reports.accuracy_tables import errors_across_methods
from runbench.reports.table import Row, Table
from runbench.units import MIB

StepMetric = Callable[[Cell, int], Spread | None]  # of a cell, at a step


def _step_field(name: str) -> StepMetric:
    return lambda cell, step: cell.at(step, name)


def by_step(canvas: Canvas, axes: Axes, cells: Sequence[Cell], metric: StepMetric, unit: float = 1) -> None:
    """A curve for each cell. One that did not finish ends in a hollow marker."""
    for cell in cells:
        markers = [Marker(step, metric(cell, step)) for step in cell.step_numbers]
        if not markers:
            continue
        curve(axes, cell.series, markers, unit, bars=len(markers) == 1)
        last = markers[-1].spread
        if last and not cell.complete:
            axes.plot(cell.last_step, last.median / unit, **hollow(cell.series))
            canvas.explain_hollow("last step before a limit or failure")
    step_axis(axes)


def step_table(cells: Sequence[Cell]) -> Table:
    rows = []
    for cell in cells:
        rows += [_step_row(cell, step) for step in cell.step_numbers]
    return Table.of("By step", rows)


def _step_row(cell: Cell, step: int) -> Row:
    time_so_far = cell.time_through(step)
    return {
        "Engine": cell.series.name,
        "Step": entries.number(step, "d"),
        "Time so far": entries.seconds(median_of(time_so_far)),
        "Spread": entries.spread(time_so_far),
        "Step time": entries.seconds(median_of(cell.at(step, "wall_s"))),
        "Memory": entries.memory(median_of(cell.at(step, "peak_rss_bytes")), cell.memory_exact),
        "Device": entries.memory(median_of(cell.at(step, "peak_device_bytes"))),
        "Terms": entries.number(median_of(cell.at(step, "terms")), ",.0f"),
        "Value": entries.number(median_of(cell.at(step, "value")), ".10g"),
    }


def _has_terms(cell: Cell) -> bool:
    return any(cell.at(step, "terms") is not None for step in cell.step_numbers)


def draw_depth(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    """Terms get a panel only if some series has them."""
    cells = at_best_threads(cells)
    devices = by_device_method(cells)
    with_terms = any(map(_has_terms, cells))
    host_panels = 4 if with_terms else 3
    canvas = Canvas(host_panels + len(devices), describe_group(cells[0].record), options)
    canvas.name_series([cell for cell in cells if cell.last_step])
    panels = iter(canvas.axes)

    def panel(members: list[Cell], metric: StepMetric, unit: float = 1) -> Axes:
        axes = next(panels)
        by_step(canvas, axes, members, metric, unit)
        return axes

    log_axis(panel(cells, Cell.time_through), "Runtime so far (s)")
    log_axis(panel(cells, _step_field("peak_rss_bytes"), MIB), "Peak host memory (MiB)")
    if with_terms:
        log_axis(panel(cells, _step_field("terms")), "Terms")
    panel(cells, _step_field("value")).set_ylabel(value_name(cells[0].record))
    for method, members in devices.items():
        label_device_axes(canvas, panel(members, _step_field("peak_device_bytes"), MIB), method)

    metrics = "Runtime, peak memory within each step"
    if with_terms:
        metrics += ", terms"
    caption = f"{metrics} and value against the number of steps applied. {MEDIANS}"
    return canvas.finish(
        "depth", caption, [*tables.result_tables(cells, errors_across_methods(cells)), step_table(cells)], cells
    )
