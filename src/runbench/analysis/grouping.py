"""Which records may be compared with which."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from runbench.groups import group
from runbench.records.joining import merged_axes
from runbench.records.schema import Record
from runbench.work.keys import WorkKey, physics_key, work_key
from runbench.work.truncation import PROPAGATION, propagates_by_threshold

T = TypeVar("T")


def problem_key(record: Record) -> WorkKey:
    """Return what the runs of one problem share, at any setting."""
    return work_key(record, any_setting=True)


def sweep_key(record: Record) -> WorkKey:
    """Return what the runs of one problem, or of all those of one sweep at one size, share at any setting."""
    return work_key(record, any_setting=True, along=record.sweep_axes)


def ladder_key(record: Record) -> WorkKey:
    """Return what the same work shares at any size."""
    return work_key(record, any_size=True)


def table_key(record: Record) -> WorkKey:
    """Return what one study, or all those of one sweep, share at any size and setting and by any operation."""
    return work_key(record, any_size=True, any_setting=True, any_operation=True, along=record.sweep_axes)


def by_study(items: Sequence[T], record_of: Callable[[T], Record]) -> list[list[T]]:
    """Group by the physics, or by that of one sweep. Series are named within such a group."""
    along = merged_axes(*(record_of(item).sweep_axes for item in items))
    return list(group(items, lambda item: physics_key(record_of(item), along)).values())


def across_methods(
    items: Sequence[T], key: Callable[[Record], WorkKey], record_of: Callable[[T], Record]
) -> dict[WorkKey, list[T]]:
    """Group what is shown together. An engine that has no threshold joins every group of its problem."""
    groups = group([item for item in items if propagates_by_threshold(record_of(item))], lambda i: key(record_of(i)))
    hosts = group(groups, lambda shared: shared.problem)
    for item in items:
        record = record_of(item)
        if propagates_by_threshold(record):
            continue
        own = key(record)._replace(setting=())
        fitting = hosts.get(own.problem, [])
        if record.method == PROPAGATION:  # so a cutoff applies to it too
            fitting = [shared for shared in fitting if shared.cutoff == own.cutoff]
        for shared in fitting or [own]:
            groups.setdefault(shared, []).append(item)
    return groups
