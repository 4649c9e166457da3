"""Two panels: Pauli runtime against size, and Majorana runtime against depth."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from runbench import units
from runbench.analysis.cells import Cell, at_best_threads, make_cells
from runbench.analysis.grouping import ladder_key, work_key
from runbench.analysis.titles import describe, size_name
from runbench.groups import group
from runbench.plots.canvas import Canvas
from runbench.plots.curves import ladder, log_axis, time_bound
from runbench.plots.depth import by_step, step_table
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.scaling import MEDIANS, note_failures
from runbench.records.schema import Record
from runbench.reports import tables


def headline_cells(records: Sequence[Record]) -> tuple[list[Cell], list[Cell]]:
    """The Pauli ladder with the most sizes, and the largest and deepest Majorana problem."""

    def pick(
        family: str, key: Callable[[Record], Hashable], extent: Callable[[list[Record]], tuple[int, ...]]
    ) -> list[Cell]:
        candidates = group((record for record in records if record.family == family and not record.operation), key)
        measured = [
            members
            for _, members in sorted(candidates.items(), key=lambda pair: repr(pair[0]))
            if any(r.steps for r in members)
        ]
        return at_best_threads(make_cells(max(measured, key=extent))) if measured else []

    return (
        pick("pauli", ladder_key, lambda members: (len({record.size for record in members}), len(members))),
        pick(
            "majorana",
            work_key,
            lambda members: (max(len(r.steps) for r in members), members[0].num_qubits, len(members)),
        ),
    )


def draw_headline(pauli: list[Cell], majorana: list[Cell], options: FigureOptions) -> FinishedFigure:
    canvas = Canvas(bool(pauli) + bool(majorana), "", options)
    numbers = []
    for family, cells, axes in (("Pauli", pauli, canvas.axes[0]), ("Majorana", majorana, canvas.axes[-1])):
        if not cells:
            continue
        canvas.name_series(cells, panel=family)
        numbers += tables.result_tables(cells, {})
        if cells is pauli:
            ladder(canvas, axes, cells, lambda cell: cell.time, time_bound)
            note_failures(canvas, cells)
        else:
            by_step(canvas, axes, cells, None)
            numbers.append(step_table(cells))
        log_axis(axes, "Runtime (s)" if cells is pauli else "Runtime so far (s)")
        axes.set_title(
            canvas.wrap(f"{family}: {describe(cells[0].record, size=cells is majorana)}", canvas.panel_width - 0.6)
        )
    for series, members in group((c for c in pauli + majorana if c.device_memory), lambda cell: cell.series).items():
        largest = members[-1]
        amount = f"{units.memory(largest.device_memory)} of device memory ({largest.record.device_memory_method})"
        canvas.notes.append(f"{series.name}: {amount} at {size_name(largest.record)}.")
    caption = f"Pauli propagation: runtime against size. Majorana propagation: runtime against depth. {MEDIANS}"
    return canvas.finish("headline", caption, numbers, pauli + majorana)
