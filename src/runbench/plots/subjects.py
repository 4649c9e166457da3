"""Which sets of records get a figure when none was named."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from runbench.analysis.grouping import GroupKey, across_methods, ladder_key, problem_key, study_key, work_key
from runbench.groups import group
from runbench.records.ladders import on_every_ladder
from runbench.records.schema import Record
from runbench.work.keys import swept_truncation_key, tightness

Subject = list[Record]  # the records of one figure


def in_stable_groups(records: Sequence[Record], key: Callable[[Record], GroupKey]) -> list[Subject]:
    """In an order that does not depend on that of the records. A circuit on two ladders is in both groups."""
    competing = [record for record in records if not record.purpose]
    groups = across_methods(on_every_ladder(competing) if key is ladder_key else competing, key, lambda record: record)
    return [groups[shared] for shared in sorted(groups, key=repr)]


def _made_by(command: str, subject: Subject) -> bool:
    return any(record.command == command for record in subject)


def size_sweeps(subjects: list[Subject]) -> list[Subject]:
    """A ladder of one size is drawn only if `scaling` made it."""
    chosen = []
    for subject in subjects:
        sizes = {record.size for record in subject}
        if len(sizes) > 1 or _made_by("scaling", subject):
            chosen.append(subject)
    return chosen


def without_probes(subjects: list[Subject]) -> list[Subject]:
    """A search tries dozens of thresholds at one size. Those make no ladders, unless there is nothing else to draw."""
    return [
        subject for subject in subjects if size_sweeps([subject]) or not all(map(is_of_search, subject))
    ] or subjects


def thread_sweeps(subjects: list[Subject]) -> list[Subject]:
    """Only engines that can use threads make a sweep of them."""
    chosen = []
    for subject in subjects:
        counts = {record.threads for record in subject if record.threaded}
        if len(counts) > 1:
            chosen.append(subject)
    return chosen


def truncation_sweeps(subjects: list[Subject]) -> list[Subject]:
    """An error needs a stored reference, or a tighter run to be measured from."""
    chosen = []
    for subject in subjects:
        settings = {(record.engine, swept_truncation_key(record)) for record in subject}
        is_swept = len(settings) > len({engine for engine, _ in settings})
        if is_swept or any(record.reference or record.request for record in subject):
            chosen.append(subject)
    return chosen


class _Hardness(NamedTuple):
    """The harder of two problems is the larger, or else the one that truncates less."""

    num_qubits: int
    tightness: tuple[float, ...]


def _hardness(subject: Subject) -> _Hardness:
    return _Hardness(subject[0].num_qubits, tightness(subject[0]))


def _has_several_steps(subject: Subject) -> bool:
    return any(len(record.steps) > 1 for record in subject)


def depth_curves(subjects: list[Subject]) -> list[Subject]:
    """Those that `depth` made, and the hardest problem of each study."""
    curves = [subject for subject in subjects if _has_several_steps(subject) or _made_by("depth", subject)]
    studies = group(curves, lambda subject: study_key(subject[0]))
    hardest = {study: max(members, key=_hardness) for study, members in studies.items()}
    return [subject for subject in curves if _made_by("depth", subject) or subject is hardest[study_key(subject[0])]]


def depth_key(record: Record) -> GroupKey:
    """A search's runs share one figure, whatever their settings."""
    return problem_key(record) if is_of_search(record) else work_key(record)


def is_of_search(record: Record) -> bool:
    return record.command == "accuracy" and record.request is not None
