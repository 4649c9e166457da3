"""Runs that do not compete can still be what a reference, or a one-call run's earlier steps, rests on."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.records.schema import Record
from runbench.work.keys import question_key


def with_evidence(chosen: Sequence[Record], records: Sequence[Record]) -> list[Record]:
    """The chosen records, and as evidence the others of their problems on which `accuracy` was asked."""
    own = set(map(id, chosen))
    sizes = {(record.model, record.size) for record in chosen}
    questions = {question_key(record) for record in chosen}
    others = [
        record
        for record in records
        if record.request and id(record) not in own and (record.model, record.size) in sizes
        if question_key(record) in questions
    ]
    return [*chosen, *(record.model_copy(update={"purpose": record.purpose or "evidence"}) for record in others)]
