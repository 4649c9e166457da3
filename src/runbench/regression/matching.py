"""Matches a baseline's cells to a candidate's, and refuses evidence that cannot be joined."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.gathering import make_cells
from runbench.analysis.series import other_resources
from runbench.analysis.titles import describe
from runbench.errors import BadInput
from runbench.records.schema import Record
from runbench.work.keys import Key, work_key


class Match(NamedTuple):
    """One point on both sides. A side that lacks it has None."""

    name: str
    baseline: Cell | None
    candidate: Cell | None


class _Engine(NamedTuple):
    """An engine, whatever its build."""

    name: str
    variant: str | None


class _Subject(NamedTuple):
    """What was measured. The engine and the label are None where they are what is being compared."""

    work: Key
    other_resources: Key
    engine: _Engine | None
    label: str | None


class _MatchKey(NamedTuple):
    """What a baseline's cell and a candidate's must share."""

    subject: _Subject
    threads: int | None
    ranks: int


_Side = dict[_MatchKey, Cell]


def match_cells(baseline: Sequence[Record], candidate: Sequence[Record]) -> list[Match]:
    """Engines must match if either side has several, and labels if both have; otherwise they may differ."""
    _refuse_shared_records(baseline, candidate)
    baseline, candidate = _comparable(baseline), _comparable(candidate)
    by_engine = _has_several_engines(baseline) or _has_several_engines(candidate)
    by_label = _has_several_labels(baseline) and _has_several_labels(candidate)

    before = _cells_by_key(baseline, by_engine, by_label)
    after = _cells_by_key(candidate, by_engine, by_label)
    _refuse_unrelated(before, after)
    _refuse_unlike_resources(before, after)
    return [Match(_name(cell), before.get(key), after.get(key)) for key, cell in (before | after).items()]


def _comparable(records: Sequence[Record]) -> list[Record]:
    """Neither what an engine cannot do, nor what a search cut short or ran for its reference, is a loss."""
    return [each for each in records if not (each.status == "unsupported" or each.stopped_for or each.purpose)]


def _engine(record: Record) -> _Engine:
    return _Engine(record.engine, record.variant)


def _has_several_engines(records: Sequence[Record]) -> bool:
    return len({_engine(record) for record in records}) > 1


def _has_several_labels(records: Sequence[Record]) -> bool:
    return len({record.label for record in records}) > 1


def _name(cell: Cell) -> str:
    record = cell.record
    resources = units.plural(record.threads or 1, "thread")
    if record.ranks > 1:
        resources += f" × {record.ranks} ranks"
    return f"{record.engine}: {describe(record)}, {resources}"


def _cells_by_key(records: Sequence[Record], by_engine: bool, by_label: bool) -> _Side:
    """Two cells with one key are refused, since picking either would be a guess."""
    cells: _Side = {}
    for cell in make_cells(records):
        record = cell.record
        subject = _Subject(
            work=work_key(record),
            other_resources=other_resources(record),
            engine=_engine(record) if by_engine else None,
            label=record.label if by_label else None,
        )
        key = _MatchKey(subject, record.threads, record.ranks)
        if key in cells:
            raise BadInput(
                f"one side holds several builds, labels or machines of {_name(cell)}; "
                "choose with --baseline and --candidate, or keep each build in its own file"
            )
        cells[key] = cell
    return cells


def _refuse_shared_records(baseline: Sequence[Record], candidate: Sequence[Record]) -> None:
    """A measurement compared with itself would always pass."""
    measured = {record.line() for record in baseline if record.steps}
    if any(record.line() in measured for record in candidate):
        raise BadInput("the baseline and the candidate hold the same records, so there is nothing to compare")


def _refuse_unrelated(before: _Side, after: _Side) -> None:
    """With nothing in common the files are the wrong ones, which is not a verdict on the candidate."""
    baseline_subjects = {key.subject for key in before}
    if not any(key.subject in baseline_subjects for key in after):
        raise BadInput(f"the two sides have no problem in common ({_first_name(before)} against {_first_name(after)})")


def _first_name(side: _Side) -> str:
    cells = list(side.values())
    return _name(cells[0]) if cells else "nothing"


def _refuse_unlike_resources(before: _Side, after: _Side) -> None:
    """A ratio across machines or thread shapes would measure those, and not the candidate."""
    unmatched = {key.subject: cell for key, cell in after.items() if key not in before}
    for key, cell in before.items():
        if key in after:
            old, new = _machine(cell), _machine(after[key])
            if old != new:
                raise BadInput(f"the two sides ran on different machines ({old} against {new})")
        elif key.subject in unmatched:
            other = unmatched[key.subject]
            raise BadInput(f"the two sides have different thread shapes ({_name(cell)} against {_name(other)})")


class _Machine(NamedTuple):
    """A machine, and how many points shared it."""

    key: str
    jobs: int

    def __str__(self) -> str:
        return f"{self.key}, --jobs {self.jobs}"


def _machine(cell: Cell) -> _Machine:
    return _Machine(cell.record.machine.key, cell.record.machine.jobs)
