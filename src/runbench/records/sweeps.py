"""Puts records in the sweep that they lie on, whichever command measured them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from runbench.records.schema import Record
from runbench.work.axes import Axis
from runbench.work.keys import WorkKey, work_key


def merged_axes(*several: Iterable[Axis]) -> tuple[Axis, ...]:
    return tuple(sorted({axis for axes in several for axis in axes}))


def _anywhere_along(record: Record, axes: tuple[Axis, ...]) -> WorkKey:
    return work_key(record, any_size=True, any_setting=True, any_operation=True, along=axes)


def join_sweeps(records: Sequence[Record]) -> list[Record]:
    """A record that differs from a sweep's only along its axes joins it, so a sweep can be filled in later."""
    sweeps: dict[tuple[Axis, ...], set[object]] = {}
    for record in records:
        if record.sweep_axes:
            sweeps.setdefault(record.sweep_axes, set()).add(_anywhere_along(record, record.sweep_axes))
    widest_first = sorted(sweeps, key=lambda axes: (-len(axes), axes))
    joined = []
    for record in records:
        fitting = (axes for axes in widest_first if {*record.sweep_axes} <= {*axes})
        axes = next((axes for axes in fitting if _anywhere_along(record, axes) in sweeps[axes]), ())
        joined.append(record if axes == record.sweep_axes else record.model_copy(update={"sweep_axes": axes}))
    return joined
