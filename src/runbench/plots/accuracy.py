"""Error against time and against memory."""

from __future__ import annotations

from collections.abc import Iterable

from matplotlib.axes import Axes

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.gathering import by_series
from runbench.analysis.titles import describe
from runbench.groups import group
from runbench.plots.axes import log_axis
from runbench.plots.canvas import GREY, Canvas, quantities_of
from runbench.plots.curves import COSTS, Cost
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.style import hollow, look, tint
from runbench.reports import tables
from runbench.reports.accuracy_answer import verdict
from runbench.reports.accuracy_tables import accuracy_tables, errors_of
from runbench.reports.references import basis, evidence_tables
from runbench.verdict.questions import Question, questions

_DEEPEST = 1e-4  # of the target; an exact method's error would stretch the axis over a dozen empty decades


def draw_accuracy(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    """Draw the errors from one reference, with a line for each target that was asked against it."""
    asked = [each for each in questions(cells, options.target_error) if each.whole_errors]
    if not asked:
        return None
    question = max(asked, key=lambda each: (each.is_race, -each.target))
    asked = [each for each in asked if each.reference.values == question.reference.values]
    errors = {run: each.whole_errors[run] for run in cells for each in asked if run in each.whole_errors}
    runs = [run for run in cells if any(run in each.runs for each in asked)]
    asked = [each for each in asked if each.is_race == question.is_race]
    targets = list(dict.fromkeys(each.target for each in asked))

    canvas = Canvas(["time", "memory"], describe(question.record, atol=False), options, shares_x=False)
    canvas.name_series(list(errors))
    for name, axes in canvas.panels.items():
        _draw_errors(canvas, axes, question, errors, COSTS[name])
        for target in targets:
            axes.axhline(target, color=GREY, linestyle="--", linewidth=0.8)
        _finish_axes(axes, question, COSTS[name].label)
    canvas.explain(f"target {', '.join(map(units.threshold, targets))}", color=GREY, linestyle="--", linewidth=0.8)

    numbers = [*accuracy_tables(asked), *evidence_tables(asked), *tables.result_tables(runs, errors_of(asked))]
    caption = [
        f"Error against {quantities_of(canvas.panels)}, with a marker for each finished run: {_settings(errors)}."
    ]
    caption += [verdict(each).fact for each in asked] if question.is_race else [basis(question)]
    if not question.reference.is_sure:
        canvas.notes.append("Provisional: errors are from a best estimate that nothing has confirmed.")
    return canvas.finish("accuracy", " ".join(caption), numbers, runs, at_equal_settings=False)


def _error_floor(question: Question) -> float:
    """No error is drawn smaller than the reference can resolve."""
    return max(question.errors.margin, _DEEPEST * question.target)


def _draw_errors(canvas: Canvas, axes: Axes, question: Question, errors: dict[Cell, float], cost: Cost) -> None:
    floor = _error_floor(question)
    for series, runs in by_series(list(errors)).items():
        costs = {run: spread for run in runs if (spread := cost.of(run))}
        heights = {run: max(errors[run], floor) for run in costs}
        axes.plot([spread.median / cost.unit for spread in costs.values()], list(heights.values()), **look(series))
        for run, spread in costs.items():
            axes.hlines(heights[run], spread.low / cost.unit, spread.high / cost.unit, **tint(series), linewidth=0.8)
            if errors[run] <= floor:
                axes.plot(spread.median / cost.unit, floor, **hollow(series))
                is_uncertain = floor == question.errors.margin
                canvas.explain_hollow("inside the reference's uncertainty" if is_uncertain else "this error or less")


def _finish_axes(axes: Axes, question: Question, cost_label: str) -> None:
    """Shades the errors that the reference cannot resolve."""
    steps = question.steps
    log_axis(axes, "Worst error over the steps" if len(steps) > 1 else f"Error at step {steps[0]}")
    log_axis(axes, cost_label, "x")
    if question.errors.margin == _error_floor(question):
        bottom, top = axes.get_ylim()
        axes.axhspan(bottom, _error_floor(question), color=GREY, alpha=0.12, linewidth=0)
        axes.set_ylim(bottom, top)


def _settings(runs: Iterable[Cell]) -> str:
    """The range of each kind."""
    ranges = []
    for alike in group((cell.setting for cell in runs), lambda setting: setting.name).values():
        loosest, *_, tightest = sorted([alike[0], *alike], key=lambda setting: setting.tightness)
        ranges.append(str(loosest) if loosest == tightest else f"{loosest} to {tightest.number}")
    return "; ".join(ranges)
