"""Puts the records of each circuit on one ladder, whichever command measured them."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.records.schema import Record
from runbench.work.ids import rung_id


def join_ladders(records: Sequence[Record]) -> list[Record]:
    """A circuit belongs to the latest ladder that names it, so a ladder can be extended without measuring it again."""
    laddered = sorted((record for record in records if record.ladder), key=lambda record: record.written_utc)
    if not laddered:
        return list(records)
    latest = {rung: record.ladder for record in laddered for rung in record.ladder or ()}
    joined = []
    for record in records:
        ladder = latest.get(rung_id(record.circuit_hash, record.observable)) if record.circuit_hash else None
        joined.append(record if ladder == record.ladder else record.model_copy(update={"ladder": ladder}))
    return joined
