"""Puts the records of each circuit on a ladder, whichever command measured them."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.records.schema import Record
from runbench.work.ids import rung_id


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
