"""Value, error, time and memory against a swept quantity."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import groupby

from matplotlib.axes import Axes

from runbench import units
from runbench.analysis.cells import Cell, Spread
from runbench.analysis.gathering import at_best_threads, by_series, make_cells
from runbench.analysis.grouping import problem_key
from runbench.analysis.sweeps import Line, representative_runs
from runbench.analysis.titles import describe_group, value_name
from runbench.plots.axes import SweptAxis, log_axis
from runbench.plots.canvas import GREY, Canvas, quantities_of
from runbench.plots.curves import COSTS, MEDIANS, REFERENCE, Cost, Marker, curve
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.style import hollow, tint
from runbench.records.schema import TOO_HARD, Record
from runbench.reports import tables
from runbench.reports.accuracy_tables import errors_of, true_values_of
from runbench.verdict.questions import Question, questions
from runbench.work.keys import question_key

_MOST_MARKERS = 40  # on one curve
_ERROR_SPAN = 1e-6  # of the largest; an exact value's error would stretch the axis over a dozen empty decades
_ROUNDING = 1e-15
_ROW_HEIGHT = 0.055  # of a panel, for one series' marks
_HIT_LIMIT = "hit a limit: no value, and a lower bound on the cost"

Metric = Callable[[Cell], Spread | None]


def draw_sweep(line: Line, records: Sequence[Record], options: FigureOptions) -> FinishedFigure | None:
    """`records` holds whatever else is known of the line's problems, which references may rest on."""
    problems = {question_key(record) for record in line.records}
    every_cell = make_cells([record for record in records if question_key(record) in problems])
    on_line = set(map(id, line.records))
    cells = [cell for cell in every_cell if id(cell.record) in on_line]
    asked = _at_tightest_target(questions(every_cell, options.target_error), cells)
    credited = {cell for each in asked if each.is_race for cell in each.credited}
    cells = [*credited.intersection(cells), *at_best_threads(cells)]
    shown = sorted(representative_runs(cells, credited), key=lambda cell: line.axis.value_in(cell.record))
    if not any(cell.last_step or cell.status == "timeout" for cell in shown):
        return None
    return _SweepFigure(line, shown, asked, options).finish()


def _at_tightest_target(asked: Sequence[Question], cells: list[Cell]) -> list[Question]:
    wanted = {problem_key(cell.record) for cell in cells}
    loosest_first = sorted(asked, key=lambda question: (question.is_race, -question.target))
    by_problem = {problem_key(question.record): question for question in loosest_first}
    return [question for problem, question in by_problem.items() if problem in wanted]


def _single(amount: float | None) -> Spread | None:
    return None if amount is None else Spread(amount, amount, amount)


class _SweepFigure:
    """The error has a panel only if some value has a reference."""

    def __init__(self, line: Line, cells: list[Cell], asked: list[Question], options: FigureOptions) -> None:
        self.cells, self.asked = cells, asked
        self.x = SweptAxis(line.axis, [cell.record for cell in cells])
        known = [each for each in asked if each.reference.is_sure]
        self.question_of = {cell: each for each in known for cell in each.whole_errors}
        self.races = [each for each in asked if each.is_race and each.record.request]
        self.credited = {cell for race in self.races for cell in race.credited}
        self.has_errors = any(cell in self.question_of for cell in cells)
        first = line.records[0]
        title = describe_group(
            first, atol=len({cell.setting for cell in cells}) == 1 or not self.races, along=[line.axis]
        )
        self.canvas = Canvas(["value", *(["error"] if self.has_errors else []), "time", "memory"], title, options)
        self.canvas.name_series(cells, sizes=False)
        if {"value", "error"} & self.canvas.panels.keys():
            self.canvas.judged = set(self.question_of)

    def finish(self) -> FinishedFigure:
        canvas = self.canvas
        for name, axes in canvas.panels.items():
            if name == "value":
                self._draw_values(axes)
            elif name == "error":
                self._draw_errors(axes)
            else:
                self._draw_cost(axes, COSTS[name])
            self.x.finish(axes)
        if any(race.status == "provisional" for race in self.races):
            canvas.notes.append("At some values the ranking is provisional.")
        if not self.has_errors:
            canvas.notes.append("The errors are unknown, since there is no reference.")
        canvas.note_failures(self.cells)
        self._note_refusals()
        numbers = tables.result_tables(self.cells, errors_of(self.asked), true_values_of(self.asked))
        quantities = quantities_of(canvas.panels)
        caption = f"{quantities.capitalize()} against {self.x.axis.name}. {MEDIANS}"
        return canvas.finish("sweep", caption, numbers, self.cells)

    def _draw_curves(self, axes: Axes, metric: Metric, unit: float = 1) -> None:
        """A curve breaks where a run did not finish, so that nothing is drawn that was not measured."""
        for series, cells in by_series(self.cells).items():
            markers = [Marker(self.x.position(cell.record), metric(cell) if cell.complete else None) for cell in cells]
            for _, stretch in groupby(markers, lambda marker: marker.spread is None):
                curve(axes, series, list(stretch), unit, bars=len(markers) <= _MOST_MARKERS)

    def _draw_values(self, axes: Axes) -> None:
        true_values = true_values_of(self.asked)
        known = {self.x.position(cell.record): true_values[cell].amount for cell in self.cells if cell in true_values}
        if known:
            xs = sorted({self.x.position(cell.record) for cell in self.cells})
            axes.plot(xs, [known.get(x, math.nan) for x in xs], **REFERENCE)  # it breaks where there is none
            kinds = {each.reference.source for each in self.asked if each.reference.is_sure}
            self.canvas.explain(f"reference ({', '.join(sorted(kinds))})", **REFERENCE)
        self._draw_outcomes(axes, lambda cell: _single(cell.value))
        for cell in self.cells:
            self.canvas.ring_unconverged(axes, cell, self.x.position(cell.record))
        axes.set_ylabel(value_name(self.cells[0].record))
        self._mark_unfinished(axes)

    def _mark_unfinished(self, axes: Axes) -> None:
        """They have no value, so each series has a row of marks in a band above the scale."""
        rows = by_series([cell for cell in self.cells if cell.status in TOO_HARD])
        if not rows:
            return
        bottom, top = axes.get_ylim()
        ceiling = bottom + (top - bottom) / max(0.4, 1 - _ROW_HEIGHT * (len(rows) + 0.2))
        axes.set_yticks([tick for tick in axes.get_yticks() if bottom <= tick <= top])
        axes.axhspan(top, ceiling, color=GREY, alpha=0.12, linewidth=0)
        axes.set_ylim(bottom, ceiling)
        for row, (series, cells) in enumerate(rows.items()):
            height = 1 - _ROW_HEIGHT * (row + 0.6)
            xs = [self.x.position(cell.record) for cell in cells]
            axes.plot(xs, [height] * len(xs), transform=axes.get_xaxis_transform(), clip_on=False, **hollow(series))
            self.canvas.explain_hollow(_HIT_LIMIT)

    def _draw_errors(self, axes: Axes) -> None:
        """No error is drawn smaller than its reference can resolve."""
        judged = {cell: self.question_of[cell] for cell in self.cells if cell in self.question_of}
        errors = {cell: max(each.whole_errors[cell], each.reference.uncertainty) for cell, each in judged.items()}
        floor = max(_ROUNDING, 10 ** math.floor(math.log10(_ERROR_SPAN * max(_ROUNDING, *errors.values()))))
        self._draw_curves(axes, lambda cell: _single(max(errors[cell], floor)) if cell in errors else None)
        if min(errors.values()) < floor:
            self.canvas.notes.append(f"Errors below {units.threshold(floor)} are drawn at that.")
        if not all(each.errors.is_resolved(cell) for cell, each in judged.items()):
            self.canvas.notes.append(
                "An error inside an estimated reference's uncertainty is drawn at that uncertainty."
            )
        for target in sorted({race.target for race in self.races}):
            axes.axhline(target, color=GREY, linestyle="--", linewidth=0.8)
            self.canvas.explain(f"target {units.threshold(target)}", color=GREY, linestyle="--", linewidth=0.8)
        log_axis(
            axes, "Worst error over the steps" if all(len(each.steps) > 1 for each in judged.values()) else "Error"
        )

    def _draw_outcomes(self, axes: Axes, metric: Metric, unit: float = 1) -> None:
        """In a race, a run that was not shown to reach the target stands off the curve, since it did less."""

        def counts(cell: Cell) -> bool:
            return not self.races or cell in self.credited

        self._draw_curves(axes, lambda cell: metric(cell) if counts(cell) else None, unit)
        for cell in self.cells:
            if cell.complete and not counts(cell) and (spread := metric(cell)):
                axes.plot(self.x.position(cell.record), spread.median / unit, **tint(cell.series), marker="x")
                self.canvas.explain("not shown to reach the target", color=GREY, marker="x", linestyle="none")

    def _draw_cost(self, axes: Axes, cost: Cost) -> None:
        self._draw_outcomes(axes, cost.of, cost.unit)
        for cell in self.cells:
            if bound := cost.lower_bound(cell):
                self.canvas.explain_hollow(_HIT_LIMIT)
                axes.plot(self.x.position(cell.record), bound / cost.unit, **hollow(cell.series, face="none"))
        log_axis(axes, cost.label)

    def _note_refusals(self) -> None:
        if names := dict.fromkeys(cell.series.name for cell in self.cells if cell.status == "unsupported"):
            self.canvas.notes.append(f"Not drawn where the engine cannot take the problem: {'; '.join(names)}.")
