"""The course of `accuracy` on one problem."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from runbench.analysis.accuracy import assessments
from runbench.analysis.cells import Cell
from runbench.analysis.gathering import make_cells
from runbench.campaign.course import Clock, Course, Results
from runbench.campaign.point import Point
from runbench.campaign.search.evidence import next_evidence, witnesses
from runbench.campaign.search.racing import Racing
from runbench.campaign.search.state import Contender, State, as_it_ran
from runbench.engines.catalog import Catalog
from runbench.records.schema import Record
from runbench.work.truncation import setting_of

_SHARE_OF_A_FIRST_RUN = 1 / 3  # of the budget, so that one slow engine cannot take it from the others


class AccuracySearch(Course):
    """First the reference, then each rule's setting, then the repeats. The records alone say where it stands."""

    def __init__(self, first_points: Sequence[Point], catalog: Catalog, jobs: int, clock: Clock) -> None:
        self.catalog, self.jobs, self.clock = catalog, jobs, clock
        self.budget_s = first_points[0].budget_s or 0.0
        share_s = _SHARE_OF_A_FIRST_RUN * self.budget_s if len(first_points) > 1 else None
        super().__init__([point.changed(allowance_s=share_s) if point.searched else point for point in first_points])
        entrants: dict[object, Point] = {}
        for point in sorted(first_points, key=lambda point: (not point.searched, point.repeat)):
            entrants.setdefault((point.chain, point.cutoff), point)
        self.templates = list(entrants.values())
        one_call = [point for point in self.templates if not catalog.find(point.engine).stepped]
        self.templates += [point.changed(purpose="replay") for point in one_call]
        self._has_witnesses = False
        self._asked = {point.id for point in first_points}
        self._template_of: dict[str, Point | None] = {}  # by a record's id

    def begin(self) -> None:
        """Listed settings all run before the clock starts, unless the user gave a budget too."""
        if all(point.is_within_budget for point in self.first_points):
            self.deadline = self.clock() + self.budget_s

    def _call_witnesses(self) -> None:
        """Only once they are needed, since finding out what is installed takes a while."""
        if not self._has_witnesses:
            self._has_witnesses = True
            self.templates += witnesses(self.first_points[0], self.catalog)

    def points_on_record(self, history: Sequence[Record]) -> list[Point]:
        """At any setting where it searches; otherwise only further repeats of the listed ones."""
        problem = self.first_points[0].problem
        related = [record for record in history if (record.model, record.size) == (problem.model, problem.size)]
        if any(record.purpose == "evidence" for record in related) and self.first_points[0].reference is None:
            self._call_witnesses()
        listed = {point.id for point in self.first_points}
        points = {}
        for record in related:
            template = self._template_for(record)
            point = template and as_it_ran(template, record)
            if point and (point.searched or point.purpose or point.changed(repeat=0).id in listed):
                points[point.id] = point
        return [point for point in points.values() if point.id not in listed]

    def _template_for(self, record: Record) -> Point | None:
        if not self._template_of.get(record.id):
            own = [each for each in self.templates if str(each.engine) == record.engine_spec]
            self._template_of[record.id] = next((each for each in own if as_it_ran(each, record)), None)
        return self._template_of[record.id]

    def next_points(self, results: Results) -> list[Point]:
        self.deadline = min(self.deadline, self.clock() + self.budget_s)
        if self.clock() >= self.deadline:
            return []
        points = self._choose(make_cells(list(results.values())))
        self._asked.update(point.id for point in points)
        return points

    def _choose(self, cells: list[Cell]) -> list[Point]:
        assessed = assessments(cells)
        if not any(cell.status not in ("unsupported", "unavailable", "wrong", "error", "crashed") for cell in cells):
            return []
        if assessed and (estimate := assessed[0].truth.estimate):
            self._call_witnesses()
            target = min(assessment.target for assessment in assessed)
            if points := next_evidence(self._state(cells), estimate, target, self.jobs):
                return points
        decidable = sorted((each for each in assessed if each.decidable), key=lambda each: -each.target)
        # The verdicts come first, so that slow engines' repeats cannot use up the budget before them.
        repeat_counts = sorted({1, max(point.fewest_repeats for point in self.first_points)})
        for repeats, assessment in product(repeat_counts, decidable):
            if points := Racing(assessment, self._state(cells), repeats).next_points(self.jobs):
                return points
        return []

    def _state(self, cells: list[Cell]) -> State:
        contenders = []
        for template in self.templates:
            own = [cell for cell in cells if any(self._template_for(record) is template for record in cell.records)]
            own.sort(key=lambda cell: setting_of(cell.record).tightness)
            contenders.append(Contender(template, self.catalog.find(template.engine), own))
        return State(contenders, frozenset(self._asked), self.budget_s, self.deadline - self.clock())
