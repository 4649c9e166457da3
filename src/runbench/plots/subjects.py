"""Which sets of records get a figure when none was named, and what each figure's file is called."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from runbench import units
from runbench.analysis.grouping import ladder_key, study_key
from runbench.groups import group
from runbench.hashing import digest
from runbench.records.ladders import on_every_ladder
from runbench.records.schema import Record
from runbench.work.keys import swept_truncation_key, tightness

Subject = list[Record]  # the records of one figure


def in_stable_groups(records: Sequence[Record], key: Callable[[Record], Hashable]) -> list[Subject]:
    """In an order that does not depend on that of the records. A circuit on two ladders is in both groups."""
    groups = group(on_every_ladder(records) if key is ladder_key else records, key)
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
        truncations = {swept_truncation_key(record) for record in subject}
        if len(truncations) > 1 or any(record.reference for record in subject):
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


def file_suffixes(kind: str, subjects: list[Subject], key: Callable[[Record], Hashable]) -> list[str]:
    """File names differ by as little as tells the figures apart."""
    details = [_file_name_details(kind, subject[0], key) for subject in subjects]
    suffixes = [""] * len(subjects)
    for detail_of_each in zip(*details, strict=True):
        for namesakes in group(range(len(subjects)), lambda index: suffixes[index]).values():
            if len({detail_of_each[index] for index in namesakes}) > 1:
                for index in namesakes:
                    suffixes[index] += "-" + re.sub(r"[^\w.-]", "_", detail_of_each[index])
    return suffixes


def _file_name_details(kind: str, record: Record, key: Callable[[Record], Hashable]) -> list[str]:
    """The most readable first, without what varies inside one figure. The hash covers every other field."""
    details = [record.model]
    if kind not in ("scaling", "speedup"):
        details.append(record.size)
    if kind != "accuracy":
        details.append(units.threshold(record.atol or 0))
    details.append(f"{record.operation or 'steps'}-{record.picture}")
    details.append(f"{record.requested_steps}steps")
    details.append(digest(repr(key(record)))[:6])
    return details
