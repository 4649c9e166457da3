"""Where each point of a campaign stands. Result files are the truth, and a scheduler only explains the gaps."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from runbench.analysis.titles import describe
from runbench.execution.agenda import PlannedPoint
from runbench.files import write_whole
from runbench.groups import group
from runbench.records.attempts import best_attempts
from runbench.records.reading import read_path, result_files
from runbench.records.schema import BAD_FOR_EXIT, LIMITS, Record, Status
from runbench.records.work_folder import is_being_written, journals, replay, work_folder
from runbench.work.keys import question_key


def note_expected(output: Path, agenda: list[PlannedPoint]) -> None:
    write_whole(
        work_folder(output) / "expected.json", json.dumps({planned.point.id: str(planned) for planned in agenda})
    )


def forget_expected(output: Path) -> None:
    (work_folder(output) / "expected.json").unlink(missing_ok=True)


def expected_points(output: Path) -> dict[str, str]:
    path = work_folder(output) / "expected.json"
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


State = Literal["done", "running", "queued", "failed", "lost", "missing"]
STATES: tuple[State, ...] = get_args(State)


@dataclass(frozen=True)
class PointStatus:
    """One point's state, with the status and detail of its record if that is final."""

    id: str
    point: str
    state: State
    status: Status | None
    detail: str | None


@dataclass
class Expected:
    """The points that a command or a scheduler means to run, by id."""

    names: dict[str, str] = field(default_factory=dict)
    submitted: set[str] = field(default_factory=set)  # to a scheduler, at any time
    waiting: set[str] = field(default_factory=set)  # a live command or task holds them
    in_running_task: set[str] = field(default_factory=set)
    is_scheduled: bool = False  # then only the scheduler knows whether a task is alive


def point_statuses(path: Path, expected: Expected) -> list[PointStatus]:
    """`expected` holds what a scheduler knows, and gains what the result files' own folders say."""
    running: set[str] = set()
    for file in result_files(path):
        running |= _learn_from_work_folder(file, expected)
    records = read_path(path)
    attempts = group(records, lambda record: record.id)
    left_by_budget = _left_by_budget(records)
    statuses = []
    for point in dict.fromkeys([*expected.names, *attempts]):
        record = _deciding_attempt(attempts.get(point, []))
        name = expected.names.get(point) or _name(record)
        if point in running:
            statuses.append(PointStatus(point, name, "running", None, None))
        elif record:
            state = _state(point, record, expected, is_left=record.attempt in left_by_budget)
            statuses.append(PointStatus(point, name, state, record.status, record.detail))
        else:
            statuses.append(PointStatus(point, name, _state(point, None, expected), None, None))
    return sorted(statuses, key=lambda status: STATES.index(status.state))


def _learn_from_work_folder(file: Path, expected: Expected) -> set[str]:
    """Returns the running points: those with a journal, whose writer is still alive."""
    planned_here = expected_points(file)
    has_live_writer = is_being_written(file)
    expected.names |= planned_here
    if has_live_writer:
        expected.waiting |= planned_here.keys()
    begun = {record.id for record in map(replay, journals(file)) if record}
    if expected.is_scheduled:
        return begun & expected.in_running_task
    return begun if has_live_writer else set()


def _deciding_attempt(attempts: list[Record]) -> Record | None:
    """The newest build's best attempt. One that was interrupted counts only if there is no other."""
    concluded = [record for record in attempts if record.status != "interrupted"]
    candidates = best_attempts([concluded or attempts])
    return max(candidates, key=lambda record: record.started_utc or "", default=None)


def _left_by_budget(records: list[Record]) -> set[str]:
    """Return the attempts that a budget cut short, unless a later command has taken that engine's search further."""
    left = set()
    for own in group(records, lambda record: (question_key(record), record.engine_spec)).values():
        latest = max(own, key=lambda record: record.started_utc or "")
        left |= {record.attempt for record in own if record.stopped_for == "budget" and record.run_id == latest.run_id}
    return left


def _state(point: str, record: Record | None, expected: Expected, is_left: bool = False) -> State:
    """A point is lost if it was begun or submitted, and nothing is left that would finish it."""
    if is_left:
        return "queued" if point in expected.waiting else "missing"
    if record and record.status != "interrupted":
        return "failed" if record.status in LIMITS + BAD_FOR_EXIT else "done"
    if point in expected.waiting:
        return "queued"
    if record or point in expected.submitted:
        return "lost"
    return "missing"


def _name(record: Record | None) -> str:
    assert record
    return f"{record.engine_spec or record.engine} on {describe(record)}"
