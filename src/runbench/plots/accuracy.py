"""Error against time and against memory."""

from __future__ import annotations

import math

from runbench import units
from runbench.analysis.accuracy import assessments
from runbench.analysis.cells import Cell
from runbench.analysis.titles import describe
from runbench.groups import group
from runbench.plots.canvas import GREY, Canvas
from runbench.plots.curves import log_axis
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.style import hollow, look
from runbench.reports import tables

_ROUNDING = 1e-16  # an error of exactly zero has no place on a logarithmic axis


def draw_accuracy(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    if not (assessed := assessments(cells, options.target_error)):
        return None
    (found,) = assessed
    if not math.isfinite(found.truth.uncertainty):
        return None
    canvas = Canvas(2, describe(cells[0].record, atol=False), options)
    canvas.name_series(list(found.errors))
    floor = max(found.truth.uncertainty, _ROUNDING)
    for axes, cost, unit, label in (
        (canvas.axes[0], "time", 1, "Runtime (s)"),
        (canvas.axes[1], "memory", units.MIB, "Peak host memory (MiB)"),
    ):
        for series, members in sorted(group(found.errors, lambda cell: cell.series).items()):
            runs = [
                (cell, spread, max(found.errors[cell], floor)) for cell in members if (spread := getattr(cell, cost))
            ]
            axes.plot([spread.median / unit for _, spread, _ in runs], [error for *_, error in runs], **look(series))
            for cell, spread, error in runs:
                axes.hlines(error, spread.low / unit, spread.high / unit, color=look(series)["color"], linewidth=0.8)
                if not found.resolved(cell):
                    axes.plot(spread.median / unit, error, **hollow(series))
                    canvas.explain_hollow("inside the reference's uncertainty")
        axes.axhline(found.target, color=GREY, linestyle="--", linewidth=0.8)
        log_axis(axes, "Worst error over the steps" if len(found.steps) > 1 else f"Error at step {found.steps[0]}")
        log_axis(axes, label, "x")
        if found.truth.uncertainty:
            bottom, top = axes.get_ylim()
            axes.axhspan(bottom, floor, color=GREY, alpha=0.12, linewidth=0)
            axes.set_ylim(bottom, top)
    canvas.explain(f"target {units.threshold(found.target)}", color=GREY, linestyle="--", linewidth=0.8)
    thresholds = [cell.record.atol or 0 for cell in found.errors]
    span = " to ".join(dict.fromkeys(map(units.threshold, (max(thresholds), min(thresholds)))))
    canvas.notes.append(f"One marker per finished threshold, {span}. {found.basis()}")
    numbers = [tables.accuracy_table(found), *tables.result_tables(found.cells, tables.errors_of(assessed))]
    return canvas.finish("accuracy", f"Error against runtime and peak memory. {found.verdict()}", numbers, found.cells)
