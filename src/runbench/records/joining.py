"""Puts records on the ladder and in the sweep that they belong to, whichever command measured them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from runbench.records.schema import Record
from runbench.work.axes import Axis
from runbench.work.ids import rung_id
from runbench.work.keys import WorkKey, work_key


def join_ladders(records: Sequence[Record]) -> list[Record]:
    """Each circuit goes on the latest ladder that names it, so one can be extended without measuring it again."""
    ladders = _ladders_by_rung(records)
    return [_on_ladders(record, ladders)[-1] for record in records]


def on_every_ladder(records: Sequence[Record]) -> list[Record]:
    """For drawing ladders: a circuit that several of them share is on each."""
    ladders = _ladders_by_rung(records)
    return [copy for record in records for copy in _on_ladders(record, ladders)]


def _ladders_by_rung(records: Sequence[Record]) -> dict[str, list[list[str]]]:
    """Oldest first. A ladder that is part of a longer one is that one."""
    laddered = sorted((record for record in records if record.ladder), key=lambda record: record.written_utc)
    newest_first = dict.fromkeys(tuple(record.ladder or ()) for record in reversed(laddered))
    by_rung: dict[str, list[list[str]]] = {}
    for ladder in reversed(newest_first):
        if not any(set(ladder) < set(other) for other in newest_first):
            for rung in ladder:
                by_rung.setdefault(rung, []).append(list(ladder))
    return by_rung


def _on_ladders(record: Record, by_rung: dict[str, list[list[str]]]) -> list[Record]:
    ladders = by_rung.get(rung_id(record, record.observable)) if by_rung and record.circuit_hash else None
    if not ladders or ladders == [record.ladder]:
        return [record]
    return [record.model_copy(update={"ladder": ladder}) for ladder in ladders]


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
