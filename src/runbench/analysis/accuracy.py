"""Error against a reference, and the run that each engine is credited with at a target error."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from runbench.analysis.cells import Cell, by_series
from runbench.analysis.curves import worst_difference
from runbench.analysis.families import Family, families
from runbench.analysis.grouping import across_methods, problem_key
from runbench.analysis.series import Series
from runbench.analysis.threads import at_best_threads
from runbench.analysis.truth import Truth, truth_of
from runbench.groups import group
from runbench.records.requests import DEFAULT_TARGET_ERROR, asks_for_race, latest_request, target_errors
from runbench.records.schema import Record
from runbench.work.axes import CUTOFF
from runbench.work.keys import swept_truncation_key

_MANY_STEPS = 4
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Assessment:
    """The errors of one problem's runs under one cutoff, and which of them reach one target."""

    cells: list[Cell]  # those that compete, at each series' best thread count
    families: list[Family]  # of every run of the problem, the evidence included
    truth: Truth
    steps: list[int]  # those that the errors are the worst over
    target: float
    is_race: bool  # False where nobody asked who is quickest, and no engine has two settings to choose from

    @property
    def record(self) -> Record:
        """Any one record, for the fields of the problem."""
        return self.cells[0].record

    @property
    def decidable(self) -> bool:
        """A reference that is no surer than the target cannot show that anyone reached it."""
        return self.truth.uncertainty < self.target

    @property
    def allowed_error(self) -> float:
        """A run reaches the target only if it does wherever in its uncertainty the reference lies."""
        return self.target - self.truth.uncertainty

    @cached_property
    def family_of(self) -> dict[Cell, Family]:
        return {cell: family for family in self.families for cell in family.cells}

    @cached_property
    def _reference(self) -> dict[int, float]:
        return {step: self.truth.values[step] for step in self.steps}

    def least_error(self, cell: Cell) -> float:
        """The worst over those of the steps that it has."""
        return worst_difference(self._reference, self.family_of[cell].curve_of(cell))

    def has_every_step(self, cell: Cell) -> bool:
        return (
            cell.complete and bool(self.steps) and self._reference.keys() <= self.family_of[cell].curve_of(cell).keys()
        )

    @cached_property
    def errors(self) -> dict[Cell, float]:
        """Of the runs that have a value at every step."""
        return {cell: self.least_error(cell) for cell in self.cells if self.has_every_step(cell)}

    def resolved(self, cell: Cell) -> bool:
        """Inside the reference's uncertainty no error is claimed."""
        return self.truth.kind != "estimated" or self.least_error(cell) > self.truth.uncertainty

    def misses(self, cell: Cell) -> bool:
        """One step is enough, so a run that was stopped can miss too."""
        return bool(cell.curve) and self.least_error(cell) > self.allowed_error

    @cached_property
    def _tightest_misses(self) -> dict[Family, Cell | None]:
        def rank(cell: Cell) -> tuple[float, int]:
            return cell.setting.tightness, len(cell.curve)

        return {family: max(filter(self.misses, family.cells), key=rank, default=None) for family in self.families}

    def tightest_miss(self, family: Family) -> Cell | None:
        """Of several at that setting, the one that got furthest."""
        return self._tightest_misses[family]

    def reaches(self, cell: Cell) -> bool:
        """No tighter run under its rule may miss, since errors can cancel by luck at a loose setting."""
        if not self.decidable or not self.has_every_step(cell):
            return False
        miss = self.tightest_miss(self.family_of[cell])
        return miss is None or miss.setting.tightness < cell.setting.tightness

    def may_pass_by_luck(self, cell: Cell) -> bool:
        """Over a few steps an error can cross zero by chance, though hardly to within rounding."""
        is_exact = self.least_error(cell) < _ROUNDING < max(map(abs, self._reference.values()))
        return len(self.steps) < _MANY_STEPS and bool(cell.setting.value) and not is_exact

    @cached_property
    def cheapest(self) -> dict[Series, Cell | None]:
        """Each series' loosest run that reaches the target, or None if it has none."""
        cheapest = {}
        for series, cells in by_series(self.cells).items():
            cheapest[series] = min(filter(self.reaches, cells), key=lambda cell: cell.setting.tightness, default=None)
        return cheapest

    def basis(self) -> str:
        """What the errors mean, in a sentence."""
        first, last = self.steps[0], self.steps[-1]
        if first < last:
            return f"Errors are the worst over steps {first} to {last}, against {self.truth}."
        return f"Errors are at step {last}, against {self.truth}."


def assessments(cells: Sequence[Cell], target: float | None = None) -> list[Assessment]:
    """For each problem whose errors were asked for or can be told, each of its cutoffs, and each of its targets."""
    assessed = []
    for runs in group(cells, lambda cell: problem_key(cell.record).question).values():
        assessed += _assess(runs, target)
    return assessed


def _assess(cells: list[Cell], target: float | None) -> list[Assessment]:
    """One reference serves every cutoff, since a cutoff changes the error and not the truth."""
    latest = latest_request(record for cell in cells for record in cell.records)
    competing = [cell for cell in cells if not cell.record.purpose]
    truncations = {(swept_truncation_key(cell.record), _swept_cutoff(cell.record)) for cell in competing}
    if latest is None and len(truncations) < 2:
        return []
    related = families(cells)
    truth = truth_of(cells, related)
    targets = [target] if target else target_errors(latest) if latest else [DEFAULT_TARGET_ERROR]
    assessed = []
    for rivals in across_methods(competing, problem_key, lambda cell: cell.record).values():
        entrants = at_best_threads(rivals)
        is_race = (latest is not None and asks_for_race(latest)) or any(
            len(members) > 1 for members in by_series(entrants).values()
        )
        steps = _judged_steps(truth, entrants)
        assessed += [Assessment(entrants, related, truth, steps, each, is_race) for each in targets]
    return assessed


def _swept_cutoff(record: Record) -> int | None:
    return record.cutoff if CUTOFF in record.sweep_axes else None


def _judged_steps(truth: Truth, cells: list[Cell]) -> list[int]:
    """All that the reference has, unless nothing was run to show the steps of a one-call engine that competes."""
    steps = sorted(truth.values)
    finished = [cell for cell in cells if cell.complete]
    unreplayed = [cell for cell in finished if len(cell.curve) == 1 and cell.record.request is None]
    if any(cell.record.command == "accuracy" for cell in unreplayed) or (finished and unreplayed == finished):
        return steps[-1:]
    return steps


def known_errors(assessed: Sequence[Assessment]) -> dict[Cell, float]:
    """An error inside the reference's uncertainty is left out, so that nobody takes it for a measurement."""
    errors: dict[Cell, float] = {}
    for assessment in assessed:
        if math.isfinite(assessment.truth.uncertainty):
            errors |= {cell: error for cell, error in assessment.errors.items() if assessment.resolved(cell)}
    return errors
