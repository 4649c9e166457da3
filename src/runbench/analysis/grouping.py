"""Which records may be compared with which."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from runbench.groups import group
from runbench.records.schema import Record
from runbench.records.sweeps import merged_axes
from runbench.work.keys import (
    Key,
    fixed_truncation_key,
    operation_key,
    physics_key,
    question_key,
    sweep_key,
    swept_truncation_key,
)
from runbench.work.truncation import PROPAGATION, propagates_by_threshold

T = TypeVar("T")


class GroupKey(NamedTuple):
    """What records must share. Those of different methods can share only the first part."""

    question: Key
    fixed_truncation: Key
    swept_truncation: Key = ()


def study_key(record: Record) -> GroupKey:
    """The same physics under the same cutoff, at any size and threshold, by any operation."""
    return GroupKey(physics_key(record), fixed_truncation_key(record))


def table_key(record: Record) -> GroupKey:
    """One study, or all those of one sweep."""
    physics, fixed = sweep_key(record, record.sweep_axes)
    return GroupKey((physics, record.sweep_axes), fixed)


def one_size_key(record: Record) -> GroupKey:
    """One problem, or all those of one sweep at one size, at any threshold."""
    shared = table_key(record)
    return shared._replace(question=(shared.question, record.size, operation_key(record)))


def ladder_key(record: Record) -> GroupKey:
    """The same work at any size."""
    physics = physics_key(record), operation_key(record)
    return GroupKey(physics, fixed_truncation_key(record), swept_truncation_key(record))


def problem_key(record: Record) -> GroupKey:
    """The same question at any threshold."""
    return GroupKey((question_key(record), operation_key(record)), fixed_truncation_key(record))


def work_key(record: Record) -> GroupKey:
    """The same question at the same threshold: what engines race on."""
    question = question_key(record), operation_key(record)
    return GroupKey(question, fixed_truncation_key(record), swept_truncation_key(record))


def by_family(items: Sequence[T], record_of: Callable[[T], Record]) -> list[list[T]]:
    """The same physics, or that of one sweep. Series are named within such a group."""
    along = merged_axes(*(record_of(item).sweep_axes for item in items))
    return list(group(items, lambda item: physics_key(record_of(item), along)).values())


def across_methods(
    items: Sequence[T], key: Callable[[Record], GroupKey], record_of: Callable[[T], Record]
) -> dict[GroupKey, list[T]]:
    """Groups that are shown together. An engine that has no threshold joins every group with its question."""
    groups = group([item for item in items if propagates_by_threshold(record_of(item))], lambda i: key(record_of(i)))
    hosts = group(groups, lambda shared: shared.question)
    for item in items:
        record = record_of(item)
        if propagates_by_threshold(record):
            continue
        own = key(record)._replace(swept_truncation=())
        fitting = hosts.get(own.question, [])
        if record.method == PROPAGATION:  # so a cutoff applies to it too
            fitting = [shared for shared in fitting if shared.fixed_truncation == own.fixed_truncation]
        for shared in fitting or [own]:
            groups.setdefault(shared, []).append(item)
    return groups
