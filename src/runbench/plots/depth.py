"""Time, memory, terms and value against step."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from runbench.analysis.cells import Cell, Spread, median_of
from runbench.analysis.gathering import at_best_threads
from runbench.analysis.sweeps import representative_runs
from runbench.analysis.titles import describe_group, value_name
from runbench.plots.axes import log_axis
from runbench.plots.canvas import Canvas, quantities_of
from runbench.plots.curves import COSTS, MEDIANS, REFERENCE, Marker, by_device_panel, curve, run_tables
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.style import hollow
from runbench.records.questions import DEFAULT_TARGET_ERROR
from runbench.reports import columns, entries
from runbench.reports.columns import Row
from runbench.reports.table import Table
from runbench.units import MIB
from runbench.verdict.questions import questions
from runbench.verdict.reference import Reference, found_reference

StepMetric = Callable[[Cell, int], Spread | None]  # of a cell, at a step

_SMALLEST_ERROR = 1e-12


def _step_field(name: str) -> StepMetric:
    return lambda cell, step: cell.at(step, name)


# The label, metric and unit of each panel that has a logarithmic scale.
_GROWING: dict[str, tuple[str, StepMetric, float]] = {
    "time": ("Runtime so far (s)", Cell.time_through, 1),
    "memory": (COSTS["memory"].label, _step_field("peak_rss_bytes"), MIB),
    "device": (COSTS["device"].label, _step_field("peak_device_bytes"), MIB),
    "terms": ("Terms", _step_field("terms"), 1),
}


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
    axes.set_xlabel("Step")
    axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=True, min_n_ticks=1))


def growth_by_step(canvas: Canvas, axes: Axes, cells: Sequence[Cell], quantity: str) -> None:
    label, metric, unit = _GROWING[quantity]
    by_step(canvas, axes, cells, metric, unit)
    log_axis(axes, label)


def step_table(cells: Sequence[Cell]) -> Table:
    return Table.of("By step", [_step_row(cell, step) for cell in cells for step in cell.step_numbers])


def _step_row(cell: Cell, step: int) -> Row:
    time_so_far = cell.time_through(step)
    return {
        columns.ENGINE: cell.series,
        "Step": step,
        "Time so far": columns.TIME.entry(time_so_far),
        columns.SPREAD: entries.spread(time_so_far),
        "Step time": columns.TIME.entry(cell.at(step, "wall_s")),
        columns.MEMORY: entries.memory(median_of(cell.at(step, "peak_rss_bytes")), cell.memory_exact),
        columns.DEVICE: cell.at(step, "peak_device_bytes"),
        columns.TERMS: cell.at(step, "terms"),
        columns.VALUE: entries.number(median_of(cell.at(step, "value")), ".10g"),
    }


def _has_terms(cell: Cell) -> bool:
    return any(cell.at(step, "terms") is not None for step in cell.step_numbers)


def draw_depth(cells: list[Cell], every_run: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    """At one threshold. `every_run` is whatever is known of the problem, which a reference may rest on."""
    cells = at_best_threads(cells)
    return _draw(
        cells, _reference_for(cells, every_run, options.target_error), describe_group(cells[0].record), options
    )


def _reference_for(cells: list[Cell], every_run: list[Cell], target: float | None) -> Reference:
    """Return the reference that these runs' own command gave, or else any sure one that the records hold."""
    given = [cell.record.reference for cell in cells if cell.record.reference and cell.record.reference.kind == "given"]
    if given:
        return Reference("given", given[-1].values)
    found = found_reference(every_run, target or DEFAULT_TARGET_ERROR)
    return found if found.is_sure else Reference("provisional")


def draw_depth_of_search(every_run: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    """Each engine is shown at the setting that it is credited with, since few of them ran at any one setting."""
    question = max(questions(every_run, options.target_error), key=lambda each: (each.is_race, -each.target))
    cells = [cell for cell in representative_runs(question.runs, question.credited) if cell.last_step]
    if not cells:
        return None
    return _draw(cells, question.reference, describe_group(cells[0].record, atol=False), options, settings=True)


def _draw(
    cells: list[Cell], reference: Reference, title: str, options: FigureOptions, settings: bool = False
) -> FinishedFigure:
    """Terms get a panel only if some series has them, and the error only if it is asked for."""
    has_reference = bool(reference.values)
    devices = by_device_panel(cells)
    terms = ["terms"] if any(map(_has_terms, cells)) else []
    canvas = Canvas(["time", "memory", *terms, "value", *devices], title, options, ["error"] if has_reference else [])
    canvas.name_series([cell for cell in cells if cell.last_step], settings=settings)
    if has_reference and {"value", "error"} & canvas.panels.keys():
        canvas.judged = {cell for cell in cells if cell.last_step in reference.values}
    canvas.note_unconverged(cells)
    if "error" in options.panels and not has_reference:
        canvas.notes.append("The errors are unknown, since there is no reference.")
    for name, axes in canvas.panels.items():
        if name in _GROWING:
            growth_by_step(canvas, axes, cells, name)
        elif name == "value":
            _draw_values(canvas, axes, cells, reference if has_reference else None)
        elif name == "error":
            _draw_errors(canvas, axes, cells, reference)
        else:
            growth_by_step(canvas, axes, devices[name], "device")
            canvas.set_panel_title(axes, devices[name][0].record.device_memory_method or "device")

    memory = " Memory is the peak within each step." if "memory" in canvas.panels else ""
    caption = f"{quantities_of(canvas.panels).capitalize()} against the number of steps applied.{memory} {MEDIANS}"
    numbers = [*run_tables(cells), step_table(cells)]
    return canvas.finish("depth", caption, numbers, cells, at_equal_settings=not settings)


def _draw_values(canvas: Canvas, axes: Axes, cells: list[Cell], reference: Reference | None) -> None:
    by_step(canvas, axes, cells, _step_field("value"))
    for cell in cells:
        canvas.ring_unconverged(axes, cell, cell.last_step)
    axes.set_ylabel(value_name(cells[0].record))
    if reference:
        steps = sorted(reference.values)
        style = REFERENCE if len(steps) > 1 else REFERENCE | {"markersize": 22, "linestyle": "none"}
        axes.plot(steps, [reference.values[step] for step in steps], **style)
        canvas.explain(f"reference ({reference.source})", **style)


def _draw_errors(canvas: Canvas, axes: Axes, cells: list[Cell], reference: Reference) -> None:
    """No error is drawn smaller than the reference can resolve."""
    floor = max(reference.uncertainty if reference.is_sure else 0.0, _SMALLEST_ERROR)

    def error(cell: Cell, step: int) -> Spread | None:
        if step not in reference.values or step not in cell.curve:
            return None
        return Spread.of([max(floor, abs(cell.curve[step] - reference.values[step]))])

    by_step(canvas, axes, cells, error)
    log_axis(axes, "Error")
    if axes.dataLim.y0 <= floor:
        canvas.notes.append(f"Errors below {floor:.1e} are drawn at that.")
