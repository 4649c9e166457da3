"""What commands have asked of a record: the errors to reach, and any reference that they gave.

A question belongs to the command that asked it. A command that reuses a record appends a copy with its own question,
and a reader gathers the questions of all copies.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from runbench.groups import group
from runbench.records.attempts import measurement_of
from runbench.records.schema import Asked, Record, Reference
from runbench.work.keys import question_key

DEFAULT_TARGET_ERROR = 1e-3


class Asking(NamedTuple):
    """One target, or 0 for none; any given reference, as pairs of a step and a value; and whether to rank engines."""

    target: float = 0.0
    given: tuple[tuple[int, float], ...] = ()
    is_race: bool = False


def askings(asked: Asked) -> list[Asking]:
    is_given = asked.reference is not None and asked.reference.kind == "given"
    given = tuple(sorted(asked.reference.values.items())) if asked.reference and is_given else ()
    return [Asking(target, given, is_race=target > 0) for target in asked.target_errors or [0.0]]


def askings_of(record: Record) -> dict[Asking, str]:
    """Return all that was asked of a record, and when. Only the time of its own request is known."""
    own, *earlier = record.asked
    when = record.request.asked_utc if record.request else ""
    return {asking: "" for asked in earlier for asking in askings(asked)} | dict.fromkeys(askings(own), when)


def asks_for_race(record: Record) -> bool:
    """Return whether `accuracy` made or reused the record. Other commands take a reference only to show errors."""
    return any(asked.target_errors for asked in record.asked) or races_without_a_target(record)


def races_without_a_target(record: Record) -> bool:
    """Return whether it is from `accuracy` in format 1, which stored no target where the default was meant."""
    is_exact = record.reference is not None and record.reference.kind == "exact"
    return not (record.request or record.target_error) and (record.command == "accuracy" or is_exact)


def exact_reference_in(records: Iterable[Record]) -> Reference | None:
    """Return the surest reference that runbench computed for these records, whether exact or bounded."""
    references = (asked.reference for record in records for asked in record.asked)
    computed = (reference for reference in references if reference and reference.kind != "given")
    return min(computed, key=lambda reference: reference.uncertainty, default=None)


def with_every_question(chosen: Sequence[Record], attempts: Sequence[Record]) -> list[Record]:
    """Return the chosen records, each with what was asked of any attempt at the same measurement."""
    if len(chosen) == len(attempts):
        return list(chosen)
    alike = group(attempts, measurement_of)
    return [with_questions_of(record, alike[measurement_of(record)]) for record in chosen]


def with_questions_of(record: Record, others: Sequence[Record]) -> Record:
    known = record.asked
    for asked in (asked for other in others for asked in other.asked):
        if asked not in known and (asked.target_errors or asked.reference):
            known.append(asked)
    return record if known == record.asked else record.model_copy(update={"also_asked": known[1:]})


def with_evidence(chosen: Sequence[Record], records: Sequence[Record]) -> list[Record]:
    """Return the chosen records, and as evidence the others of their problems on which `accuracy` was asked.

    Runs that do not compete can still be what a reference, or a one-call run's earlier steps, rests on.
    """
    own = set(map(id, chosen))
    problems = set(map(question_key, chosen))
    others = [record for record in records if record.request and id(record) not in own]
    others = [record for record in others if question_key(record) in problems]
    return [*chosen, *(record.model_copy(update={"purpose": record.purpose or "evidence"}) for record in others)]
