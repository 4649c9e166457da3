"""Two panels: Pauli runtime against size, and Majorana runtime against depth."""

from __future__ import annotations

from runbench import units
from runbench.analysis.cells import Cell, median_of
from runbench.analysis.gathering import at_best_threads, make_cells
from runbench.analysis.titles import describe_group, size_name
from runbench.groups import group
from runbench.plots.canvas import Canvas
from runbench.plots.curves import COSTS, MEDIANS, ladder, run_tables
from runbench.plots.depth import growth_by_step, step_table
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.records.schema import Record


def draw_headline(pauli: list[Record], majorana: list[Record], options: FigureOptions) -> FinishedFigure:
    """Draw a ladder of Pauli problems beside one Majorana problem. A family with no records gets no panel."""
    families = {name: records for name, records in (("pauli", pauli), ("majorana", majorana)) if records}
    canvas = Canvas(list(families), "", options, shares_x=False)
    numbers, captions, shown = [], [], []
    for name, axes in canvas.panels.items():
        family, is_ladder = name.capitalize(), name == "pauli"
        cells = at_best_threads(make_cells(families[name], by_setting=True))
        canvas.name_series(cells, panel=family)
        numbers += run_tables(cells)
        if is_ladder:
            ladder(canvas, axes, cells, COSTS["time"])
            canvas.note_failures(cells)
        else:
            growth_by_step(canvas, axes, cells, "time")
            numbers.append(step_table(cells))
        problem = describe_group(cells[0].record, size=not is_ladder)
        canvas.set_panel_title(axes, f"{family}: {problem}" if options.title else family)
        captions.append(f"{family} propagation: runtime against {'size' if is_ladder else 'depth'}.")
        shown += cells
    _note_device_memory(canvas, shown)
    return canvas.finish("headline", " ".join([*captions, MEDIANS]), numbers, shown)


def _note_device_memory(canvas: Canvas, cells: list[Cell]) -> None:
    on_device = [cell for cell in cells if cell.device_memory]
    for series, members in group(on_device, lambda cell: cell.series).items():
        largest = members[-1]
        amount = units.memory(median_of(largest.device_memory))
        method = largest.record.device_memory_method
        canvas.notes.append(f"{series.name}: {amount} of device memory ({method}) at {size_name(largest.record)}.")
