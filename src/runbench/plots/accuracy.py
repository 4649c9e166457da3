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
from runbench.groups import group
from runbench.plots.axes import log_axis
from runbench.plots.canvas import GREY, Canvas, quantities_of
from runbench.plots.curves import COSTS
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.style import hollow, look, tint
from runbench.reports import tables
from runbench.reports.accuracy_answer import verdict
from runbench.reports.accuracy_tables import accuracy_tables, errors_of, evidence_tables

_DEEPEST = 1e-4  # of the target; an exact method's error would stretch the axis over a dozen empty decades


def draw_accuracy(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    """Nothing is drawn against a reference of unknown uncertainty, since no error could be claimed."""
    assessed = assessments(cells, options.target_error)  # one for each target
    if not assessed or not math.isfinite(assessed[0].truth.uncertainty) or not assessed[0].errors:
        return None
    assessment = min(assessed, key=lambda each: each.target)

    canvas = Canvas(["time", "memory"], describe(assessment.record, atol=False), options, shares_x=False)
    canvas.name_series(list(assessment.errors))
    for name, axes in canvas.panels.items():
        _draw_errors(canvas, axes, assessment, COSTS[name].of, COSTS[name].unit)
        for each in assessed:
            axes.axhline(each.target, color=GREY, linestyle="--", linewidth=0.8)
        _finish_axes(axes, assessment, COSTS[name].label)
    targets = ", ".join(units.threshold(each.target) for each in assessed)
    canvas.explain(f"target {targets}", color=GREY, linestyle="--", linewidth=0.8)

    numbers = accuracy_tables(assessed)
    numbers += [*evidence_tables(assessed), *tables.result_tables(assessment.cells, errors_of(assessed))]
    costs = quantities_of(canvas.panels)
    caption = [
        f"Error against {costs}, with a marker for each finished run: {_settings(assessment)}.",
        assessment.basis(),
    ]
    caption += [verdict(each).fact for each in assessed if each.is_race]
    return canvas.finish("accuracy", " ".join(caption), numbers, assessment.cells, at_equal_settings=False)


def _error_floor(assessment: Assessment) -> float:
    """No error is drawn smaller than the reference can resolve."""
    return max(assessment.truth.uncertainty, _DEEPEST * assessment.target)


def _draw_errors(
    canvas: Canvas, axes: Axes, assessment: Assessment, cost_of: Callable[[Cell], Spread | None], unit: float
) -> None:
    floor = _error_floor(assessment)
    for series, cells in by_series(list(assessment.errors)).items():
        costs = {cell: cost for cell in cells if (cost := cost_of(cell))}
        errors = {cell: max(assessment.errors[cell], floor) for cell in costs}
        axes.plot([cost.median / unit for cost in costs.values()], list(errors.values()), **look(series))
        for cell, cost in costs.items():
            axes.hlines(errors[cell], cost.low / unit, cost.high / unit, **tint(series), linewidth=0.8)
            if assessment.errors[cell] <= floor:
                axes.plot(cost.median / unit, errors[cell], **hollow(series))
                is_uncertain = floor == assessment.truth.uncertainty
                canvas.explain_hollow("inside the reference's uncertainty" if is_uncertain else "this error or less")


def _finish_axes(axes: Axes, assessment: Assessment, cost_label: str) -> None:
    """Shades the errors that the reference cannot resolve."""
    steps = assessment.steps
    log_axis(axes, "Worst error over the steps" if len(steps) > 1 else f"Error at step {steps[0]}")
    log_axis(axes, cost_label, "x")
    if assessment.truth.uncertainty == _error_floor(assessment):
        bottom, top = axes.get_ylim()
        axes.axhspan(bottom, _error_floor(assessment), color=GREY, alpha=0.12, linewidth=0)
        axes.set_ylim(bottom, top)


def _settings(assessment: Assessment) -> str:
    """The range of each kind."""
    ranges = []
    for alike in group((cell.setting for cell in assessment.errors), lambda setting: setting.name).values():
        loosest, *_, tightest = sorted([alike[0], *alike], key=lambda setting: setting.tightness)
        ranges.append(str(loosest) if loosest == tightest else f"{loosest} to {tightest.number}")
    return "; ".join(ranges)
