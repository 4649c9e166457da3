"""Which sets of records get a figure when none was named, and what each figure's file is called."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from runbench.analysis.grouping import GroupKey, across_methods, ladder_key, study_key
from runbench.analysis.sweeps import Line, line_key
from runbench.groups import group
from runbench.hashing import digest
from runbench.records.ladders import on_every_ladder
from runbench.records.schema import Record
from runbench.work.axes import Axis
from runbench.work.keys import swept_truncation_key, tightness
from runbench.work.truncation import setting_of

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
    finished = [subject for subject in subjects if any(record.status != "stopped" for record in subject)]
    curves = [subject for subject in finished if _has_several_steps(subject) or _made_by("depth", subject)]
    studies = group(curves, lambda subject: study_key(subject[0]))
    hardest = {study: max(members, key=_hardness) for study, members in studies.items()}
    return [subject for subject in curves if _made_by("depth", subject) or subject is hardest[study_key(subject[0])]]


def file_suffixes(kind: str, subjects: list[Subject], key: Callable[[Record], GroupKey]) -> list[str]:
    return _distinct_suffixes([_file_name_details(kind, subject[0], key) for subject in subjects])


def sweep_suffixes(lines: list[Line]) -> list[str]:
    details = []
    for axis, records in lines:
        own = _file_name_details("sweep", records[0], partial(line_key, axis), along=axis)
        details.append([axis.name, *own])
    return _distinct_suffixes(details)


def _distinct_suffixes(details: list[list[str]]) -> list[str]:
    """File names differ by as little as tells the figures apart."""
    suffixes = [""] * len(details)
    for detail_of_each in zip(*details, strict=True):
        for namesakes in group(range(len(details)), lambda index: suffixes[index]).values():
            if len({detail_of_each[index] for index in namesakes}) > 1:
                for index in namesakes:
                    if detail := re.sub(r"[^\w.-]", "_", detail_of_each[index]):
                        suffixes[index] += f"-{detail}"
    return suffixes


def _file_name_details(
    kind: str, record: Record, key: Callable[[Record], GroupKey], along: Axis | None = None
) -> list[str]:
    """The most readable first, without what varies inside one figure. The hash covers every other field."""
    details = [record.model]
    if kind not in ("scaling", "speedup"):
        details.append(record.size)
    details.append("-".join(axis.words_in(record) for axis in record.sweep_axes if axis != along).replace("π", "pi"))
    if kind != "accuracy":
        details.append("" if kind == "sweep" and record.request else setting_of(record).number)
    details.append(f"{record.operation or 'steps'}-{record.picture}")
    details.append(f"{record.requested_steps}steps")
    details.append(digest(repr(key(record)))[:6])
    return details
