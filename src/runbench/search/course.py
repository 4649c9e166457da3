"""The rounds of `accuracy` on one problem."""

from __future__ import annotations

import math
from collections.abc import Sequence

from runbench.analysis.cells import Cell
from runbench.analysis.gathering import make_cells
from runbench.campaign.planner import Clock, Course, Results
from runbench.campaign.point import Point
from runbench.engines.catalog import Catalog
from runbench.records.schema import Record
from runbench.search.contenders import Contender, Round
from runbench.search.evidence import next_evidence, witnesses
from runbench.search.racing import Racing
from runbench.verdict import policy
from runbench.verdict.questions import Question, questions
from runbench.work.truncation import setting_of


class AccuracySearch(Course):
    """Settles the reference, finds each engine's setting, and repeats the runs that decide the order.

    Each round is chosen from the records alone, so a search that was stopped goes on where it was. No point is asked
    for twice, so every search ends.
    """

    def __init__(self, first_points: Sequence[Point], catalog: Catalog, jobs: int, clock: Clock) -> None:
        self.catalog, self.jobs, self.clock = catalog, jobs, clock
        self.budget_s = first_points[0].budget_s or 0.0
        share_s = policy.SHARE_OF_A_FIRST_RUN * self.budget_s if len(first_points) > 1 else None
        super().__init__([point.changed(allowance_s=share_s) if point.searched else point for point in first_points])
        entrants: dict[object, Point] = {}
        for point in sorted(first_points, key=lambda point: (not point.searched, point.repeat)):
            entrants.setdefault((point.chain, point.cutoff), point)
        one_call = [point for point in entrants.values() if not catalog.find(point.engine).stepped]
        self._templates = [*entrants.values(), *(point.changed(purpose="replay") for point in one_call)]
        self._template_by_record: dict[str, Point | None] = {}
        self._asked = {point.id for point in first_points}
        self._has_witnesses = self._has_ended = False

    def begin(self) -> None:
        """Start the clock. Listed settings all run before it starts, unless the user gave a budget too."""
        if all(point.is_within_budget for point in self.first_points):
            self.deadline = self.clock() + self.budget_s

    def points_on_record(self, history: Sequence[Record]) -> list[Point]:
        """Return the earlier runs to go on from: at any setting where it searches, and else only further repeats."""
        problem = self.first_points[0].problem
        related = [record for record in history if (record.model, record.size) == (problem.model, problem.size)]
        if any(record.purpose == "evidence" for record in related) and self.first_points[0].reference is None:
            self._call_witnesses()
        listed = {point.id for point in self.first_points}
        points = {}
        for record in related:
            template = self._template_of(record)
            point = template and _as_it_ran(template, record)
            if point and (point.searched or point.purpose or point.changed(repeat=0).id in listed):
                points[point.id] = point
        return [point for point in points.values() if point.id not in listed]

    def next_points(self, results: Results) -> list[Point]:
        """Return the next round.

        Once nothing more fits in the budget, a last round holds what a larger budget would have run next. Its deadline
        has passed, so those points are recorded as skipped, and the records show that the search was cut short.
        """
        if self._has_ended:
            return []
        self.deadline = min(self.deadline, self.clock() + self.budget_s)
        cells, remaining_s = make_cells(list(results.values())), self.deadline - self.clock()
        points = self._choose(cells, remaining_s) if remaining_s > 0 else []
        if not points:
            self._has_ended, self.deadline = True, -math.inf
            points = self._choose(cells, math.inf)
        self._asked.update(point.id for point in points)
        return points

    def _choose(self, cells: list[Cell], remaining_s: float) -> list[Point]:
        asked = sorted(questions(cells), key=lambda question: -question.target)
        if not asked or all(contender.is_out for contender in self._contenders(cells) if contender.competes):
            return []
        strictest = asked[-1]
        if strictest.reference.kind == "estimated":
            self._call_witnesses()
        this_round = Round(self._contenders(cells), self._asked, self.budget_s, remaining_s, self.jobs)
        kept_for_engines_s = (1 - policy.SHARE_FOR_EVIDENCE) * self.budget_s
        share_of_the_rest = policy.SHARE_OF_THE_REST if strictest.credited else policy.SHARE_OF_A_LONE_RUN
        return (
            next_evidence(this_round, strictest, remaining_s - kept_for_engines_s)
            or self._racing(asked, this_round)
            or next_evidence(this_round, strictest, share_of_the_rest * remaining_s)
        )

    def _racing(self, asked: list[Question], this_round: Round) -> list[Point]:
        """Every verdict comes first, so that what --repeats asks for cannot use up the budget before them."""
        for fewest_repeats in sorted({1, max(point.fewest_repeats for point in self.first_points)}):
            for question in asked:
                if question.reference.values and (points := Racing(question, this_round, fewest_repeats).points()):
                    return points
        return []

    def _contenders(self, cells: list[Cell]) -> list[Contender]:
        contenders = []
        for template in self._templates:
            own = [cell for cell in cells if any(self._template_of(record) is template for record in cell.records)]
            contenders.append(Contender(template, self.catalog.find(template.engine), own))
        return contenders

    def _call_witnesses(self) -> None:
        """Add the witnesses, only once they are needed, since finding out what is installed takes a while."""
        if not self._has_witnesses:
            self._has_witnesses = True
            self._templates += witnesses(self.first_points[0], self.catalog)

    def _template_of(self, record: Record) -> Point | None:
        if not self._template_by_record.get(record.id):
            own = [each for each in self._templates if str(each.engine) == record.engine_spec]
            self._template_by_record[record.id] = next((each for each in own if _as_it_ran(each, record)), None)
        return self._template_by_record[record.id]


def _as_it_ran(template: Point, record: Record) -> Point | None:
    """Return the template's point at the record's setting and repeat, if that is the record's own point."""
    point = template.changed(**setting_of(record).fields(), repeat=record.repeat)
    return point if point.id == record.id else None
