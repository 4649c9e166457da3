"""Error against time and against memory."""

from __future__ import annotations

import math
from collections.abc import Callable

from matplotlib.axes import Axes

from runbench import units
from runbench.analysis.accuracy import Assessment, assessments
from runbench.analysis.cells import Cell, by_series
from runbench.analysis.spread import Spread
from runbench.analysis.titles import describe
from runbench.plots.canvas import GREY, Canvas
from runbench.plots.curves import log_axis
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.style import colour, hollow, look
from runbench.reports import tables

_ROUNDING = 1e-16  # an error of exactly zero has no place on a logarithmic axis


def draw_accuracy(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    """Nothing is drawn against a reference of unknown uncertainty, since no error could be claimed."""
    assessed = assessments(cells, options.target_error)
    if not assessed:
        return None
    (assessment,) = assessed
    if not math.isfinite(assessment.truth.uncertainty):
        return None

    canvas = Canvas(2, describe(cells[0].record, atol=False), options)
    canvas.name_series(list(assessment.errors))
    time_axes, memory_axes = canvas.axes
    _draw_errors(canvas, time_axes, assessment, lambda cell: cell.time, unit=1)
    _finish_axes(time_axes, assessment, "Runtime (s)")
    _draw_errors(canvas, memory_axes, assessment, lambda cell: cell.memory, unit=units.MIB)
    _finish_axes(memory_axes, assessment, "Peak host memory (MiB)")
    canvas.explain(f"target {units.threshold(assessment.target)}", color=GREY, linestyle="--", linewidth=0.8)
    canvas.notes.append(f"One marker per finished threshold, {_threshold_range(assessment)}. {assessment.basis()}")

    numbers = [tables.accuracy_table(assessment), *tables.result_tables(assessment.cells, tables.errors_of(assessed))]
    caption = f"Error against runtime and peak memory. {assessment.verdict()}"
    return canvas.finish("accuracy", caption, numbers, assessment.cells)


def _error_floor(assessment: Assessment) -> float:
    """No error is drawn smaller than the reference can resolve."""
    return max(assessment.truth.uncertainty, _ROUNDING)


def _draw_errors(
    canvas: Canvas, axes: Axes, assessment: Assessment, cost_of: Callable[[Cell], Spread | None], unit: float
) -> None:
    floor = _error_floor(assessment)
    for series, cells in by_series(list(assessment.errors)).items():
        costs = {}
        for cell in cells:
            cost = cost_of(cell)
            if cost:
                costs[cell] = cost
        errors = {cell: max(assessment.errors[cell], floor) for cell in costs}
        axes.plot([cost.median / unit for cost in costs.values()], list(errors.values()), **look(series))
        for cell, cost in costs.items():
            axes.hlines(errors[cell], cost.low / unit, cost.high / unit, color=colour(series), linewidth=0.8)
            if not assessment.resolved(cell):
                axes.plot(cost.median / unit, errors[cell], **hollow(series))
                canvas.explain_hollow("inside the reference's uncertainty")


def _finish_axes(axes: Axes, assessment: Assessment, cost_label: str) -> None:
    """Marks the target, and shades the errors that the reference cannot resolve."""
    axes.axhline(assessment.target, color=GREY, linestyle="--", linewidth=0.8)
    steps = assessment.steps
    log_axis(axes, "Worst error over the steps" if len(steps) > 1 else f"Error at step {steps[0]}")
    log_axis(axes, cost_label, "x")
    if assessment.truth.uncertainty:
        bottom, top = axes.get_ylim()
        axes.axhspan(bottom, _error_floor(assessment), color=GREY, alpha=0.12, linewidth=0)
        axes.set_ylim(bottom, top)


def _threshold_range(assessment: Assessment) -> str:
    thresholds = [cell.threshold for cell in assessment.errors]
    loosest, tightest = units.threshold(max(thresholds)), units.threshold(min(thresholds))
    return loosest if loosest == tightest else f"{loosest} to {tightest}"
