"""Takes a campaign's courses round by round: for real, or only as far as the records already go."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from itertools import groupby

from runbench.campaign.planner import Clock, Course
from runbench.campaign.point import Point
from runbench.engines.catalog import Catalog
from runbench.execution.agenda import PlannedPoint
from runbench.execution.runner import Runner
from runbench.groups import group
from runbench.records.attempts import best_attempts
from runbench.records.schema import Record

Decide = Callable[[Sequence[Point]], list[PlannedPoint]]


def _courses_of(points: Sequence[Point], catalog: Catalog, jobs: int, clock: Clock) -> list[Course]:
    """In the campaign's order: a search for each problem that has a budget, and a list of the points between."""
    by_problem = group([point for point in points if point.budget_s is not None], lambda point: point.problem.hash)
    courses = []
    for problem, stretch in groupby(points, lambda point: point.problem.hash if point.budget_s else None):
        if problem is None:
            courses.append(Course(list(stretch)))
        elif problem in by_problem:
            from runbench.search.course import AccuracySearch  # the other commands need none of it

            courses.append(AccuracySearch(by_problem.pop(problem), catalog, jobs, clock))
    return courses


def run_courses(points: Sequence[Point], catalog: Catalog, decide: Decide, runner: Runner) -> list[Record]:
    """The records of every round, up to a stop signal that the caller's own handler took."""
    records: list[Record] = []
    for course in _courses_of(points, catalog, runner.invocation.jobs, runner.executor.now):
        course.begin()
        agenda = decide(course.first_points) + _on_record(course, decide, runner.history)
        results: dict[str, Record] = {}
        while agenda:
            results |= {record.id: record for record in runner.run(agenda, course.deadline)}
            agenda = [] if runner.was_stopped else decide(course.next_points(results))
        records += results.values()
        if runner.was_stopped:
            break
    return records


def foresee(
    points: Sequence[Point], catalog: Catalog, jobs: int, decide: Decide, history: Sequence[Record]
) -> list[PlannedPoint]:
    """What the records already settle, and each course's first round that they do not. Nothing is run."""
    agenda: list[PlannedPoint] = []
    for course in _courses_of(points, catalog, jobs, time.monotonic):
        course.begin()
        this_round = decide(course.first_points) + _on_record(course, decide, history)
        results: dict[str, Record] = {}
        while this_round:
            agenda += this_round
            if any(planned.runs for planned in this_round):
                break
            results |= {planned.point.id: planned.reused for planned in this_round if planned.reused}
            this_round = decide(course.next_points(results))
    return list({planned.point.id: planned for planned in agenda}.values())


def _on_record(course: Course, decide: Decide, history: Sequence[Record]) -> list[PlannedPoint]:
    """Earlier runs under the same conditions. One that was stopped still shows the steps that it finished."""
    known = []
    for planned in decide(course.points_on_record(history)):
        stopped = [record for record in planned.earlier if record.status == "stopped"]
        if stopped and not planned.reused:
            planned.reused = best_attempts([stopped])[0]
        if planned.reused:
            known.append(planned)
    return known
