"""Error against a reference, and the time that each engine needs to reach a target error."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from runbench import units
from runbench.analysis.cells import Cell, by_series
from runbench.analysis.grouping import problem_key
from runbench.analysis.series import Series
from runbench.analysis.speedup import describe_lead
from runbench.analysis.spread import median_of
from runbench.analysis.threads import at_best_threads
from runbench.groups import group
from runbench.records.schema import Record
from runbench.work.keys import swept_truncation_key

DEFAULT_TARGET_ERROR = 1e-3

Curve = dict[int, float]  # the expectation value, by step


@dataclass(frozen=True)
class Truth:
    """The reference that errors are measured from. Only an estimated one has an uncertainty."""

    kind: Literal["given", "exact", "estimated"]
    values: Curve
    uncertainty: float = 0.0

    def __str__(self) -> str:
        if self.kind == "exact":
            return "the exact state vector"
        if self.kind == "given":
            return "the given value"
        if math.isfinite(self.uncertainty):
            return f"an estimate from the tightest finished runs, uncertain by {self.uncertainty:.1e}"
        return "an estimate from the tightest finished runs, of unknown uncertainty"


@dataclass(frozen=True)
class Assessment:
    """The errors of every run of one problem, and who reaches the target error quickest."""

    cells: list[Cell]  # at each series' best thread count
    truth: Truth
    steps: list[int]  # those that the errors are the worst over
    errors: dict[Cell, float]  # of the finished cells
    target: float

    @property
    def record(self) -> Record:
        """Any one record, for the fields of the problem."""
        return self.cells[0].record

    @property
    def decidable(self) -> bool:
        """A reference that is no surer than the target cannot show that anyone reached it."""
        return self.truth.uncertainty < self.target

    def resolved(self, cell: Cell) -> bool:
        """Inside the reference's uncertainty no error is claimed."""
        if self.truth.kind != "estimated":
            return True
        return self.errors[cell] > self.truth.uncertainty

    def cheapest(self) -> dict[Series, Cell | None]:
        """Each series' cheapest run that reaches the target, or None if it has none."""
        return {series: self._loosest_within_target(cells) for series, cells in by_series(self.cells).items()}

    def _loosest_within_target(self, cells: list[Cell]) -> Cell | None:
        """All tighter thresholds must reach the target too, since errors can cancel by luck at a loose one."""
        finished = [cell for cell in cells if cell in self.errors]
        loosest = None
        for cell in sorted(finished, key=lambda cell: cell.threshold):
            largest_possible_error = self.errors[cell] + self.truth.uncertainty
            if largest_possible_error > self.target:
                break
            loosest = cell
        return loosest

    def ranking(self) -> list[Cell]:
        """The runs that reach the target, quickest first. A series with a known fault cannot win."""
        reached = [cell for cell in self.cheapest().values() if cell and cell.series.may_win]
        return sorted(reached, key=lambda cell: cell.seconds)

    def winner(self) -> Cell | None:
        ranking = self.ranking()
        return ranking[0] if ranking else None

    def basis(self) -> str:
        """What the errors mean, in a sentence."""
        first, last = self.steps[0], self.steps[-1]
        if first < last:
            return f"Errors are the worst over steps {first} to {last}, against {self.truth}."
        return f"Errors are at step {last}, against {self.truth}."

    def verdict(self) -> str:
        """Names the winner and its lead, or says why there is none and what to do about it."""
        target = units.threshold(self.target)
        if not self.decidable:
            return (
                f"No winner at an error of {target}: the reference is {self.truth}. "
                "Add a tighter --atol, or give --reference."
            )
        ranking = self.ranking()
        if not ranking:
            return f"No engine stays within an error of {target}. Add a tighter --atol, or raise the limits."
        winner = ranking[0]
        sentence = (
            f"{winner.series.name} reaches an error of {target} quickest, in {units.duration(winner.seconds)} "
            f"at threshold {units.threshold(winner.threshold)}"
        )
        if len(ranking) > 1:
            sentence += f"; {describe_lead(winner, ranking[1])}"
        return f"{sentence}."


def assessments(cells: Sequence[Cell], target: float | None = None) -> list[Assessment]:
    """One for each problem that has a stored reference or a sweep of thresholds."""
    assessed = []
    for problem_cells in group(cells, lambda cell: problem_key(cell.record)).values():
        assessment = _assess(problem_cells, target)
        if assessment:
            assessed.append(assessment)
    return assessed


def _assess(cells: list[Cell], target: float | None) -> Assessment | None:
    """Errors are taken over the steps that every finished run and the reference have, so that they compare."""
    records = _newest_first(cells)
    if not _is_accuracy_study(records):
        return None
    entrants = at_best_threads(_without_stray_one_call_runs(cells))
    finished = [cell for cell in entrants if cell.complete and cell.value is not None]
    if not finished:
        return None

    shared_steps = _shared_steps(finished)
    truth = _stored_truth(records) or _estimated_truth(finished, shared_steps)
    steps = [step for step in shared_steps if step in truth.values]
    if not steps:
        return None
    errors = {cell: _worst_difference(_curve(cell, steps), truth.values) for cell in finished}
    return Assessment(entrants, truth, steps, errors, target or _stored_target(records))


def _newest_first(cells: list[Cell]) -> list[Record]:
    records = [record for cell in cells for record in cell.records]
    return sorted(records, key=lambda record: record.written_utc, reverse=True)


def _is_accuracy_study(records: list[Record]) -> bool:
    """Errors are reported where they were asked for, or where there is something to measure them from."""
    if any(record.reference or record.command == "accuracy" for record in records):
        return True
    return len({swept_truncation_key(record) for record in records}) > 1


def _without_stray_one_call_runs(cells: list[Cell]) -> list[Cell]:
    """A one-call run from another sweep would shrink everyone's error to that of the last step."""
    if all(_is_one_call_run(cell) for cell in cells if cell.complete):
        return cells
    return [cell for cell in cells if not _is_one_call_run(cell) or cell.record.command == "accuracy"]


def _is_one_call_run(cell: Cell) -> bool:
    return cell.complete and len(cell.step_numbers) == 1


def _shared_steps(cells: list[Cell]) -> list[int]:
    shared = set(cells[0].step_numbers)
    for cell in cells[1:]:
        shared &= set(cell.step_numbers)
    return sorted(shared)


def _stored_target(newest_first: list[Record]) -> float:
    """The target that was last asked for stands until another is."""
    for record in newest_first:
        if record.target_error:
            return record.target_error
    return DEFAULT_TARGET_ERROR


def _stored_truth(newest_first: list[Record]) -> Truth | None:
    """A value that the user gave overrides a computed one, and a newer an older."""
    references = [record.reference for record in newest_first if record.reference]
    if not references:
        return None
    given = [reference for reference in references if reference.kind == "given"]
    chosen = given[0] if given else references[0]
    return Truth(chosen.kind, chosen.values)


def _estimated_truth(finished: list[Cell], steps: list[int]) -> Truth:
    """The median of the runs at the tightest threshold, uncertain by their disagreement or their last change."""
    finished = [cell for cell in finished if cell.series.may_win] or finished
    tightest = min(cell.threshold for cell in finished)
    tightest_cells = [cell for cell in finished if cell.threshold == tightest]
    looser_cells = [cell for cell in finished if cell.threshold > tightest]
    curves = {cell.series: _curve(cell, steps) for cell in tightest_cells}

    values = {}
    for step in steps:
        values[step] = median(curve[step] for curve in curves.values())

    # Runs that have lost everything agree perfectly on 0, at any threshold, whatever the truth is.
    if any(cell.lost_everything for cell in tightest_cells):
        return Truth("estimated", values, math.inf)
    disagreement = _largest_disagreement(list(curves.values()))
    last_change = _largest_last_change(curves, looser_cells, steps)
    return Truth("estimated", values, max(disagreement, last_change))


def _largest_disagreement(curves: list[Curve]) -> float:
    return max(_worst_difference(one, other) for one in curves for other in curves)


def _largest_last_change(tightest: dict[Series, Curve], looser_cells: list[Cell], steps: list[int]) -> float:
    """How far the last tightening moved any series. With no looser run, nothing shows convergence: infinite."""
    changes = []
    for series, curve in tightest.items():
        looser = [cell for cell in looser_cells if cell.series == series]
        if looser:
            next_looser = min(looser, key=lambda cell: cell.threshold)
            changes.append(_worst_difference(curve, _curve(next_looser, steps)))
    return max(changes, default=math.inf)


def _curve(cell: Cell, steps: Sequence[int]) -> Curve:
    return {step: median_of(cell.at(step, "value")) or 0.0 for step in steps}


def _worst_difference(curve: Curve, other: Curve) -> float:
    """The worst over the first curve's steps, since two curves can cross at any one step by chance."""
    return max(abs(value - other[step]) for step, value in curve.items())
