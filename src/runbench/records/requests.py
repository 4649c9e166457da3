"""What was last asked of a problem: the errors to reach, and any reference that was given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from runbench.groups import group
from runbench.records.schema import Record, Reference
from runbench.work.keys import question_key

DEFAULT_TARGET_ERROR = 1e-3


def asks_for_race(record: Record) -> bool:
    """The other commands can be given a reference too, but only to show errors."""
    has_exact_reference = record.reference is not None and record.reference.kind == "exact"
    return bool(record.request or record.target_error or has_exact_reference or record.command == "accuracy")


def carries_request(record: Record) -> bool:
    return asks_for_race(record) or record.reference is not None


def latest_request(records: Iterable[Record]) -> Record | None:
    """Of one problem's records, the one that says what was last asked. Format 1 goes by when it was written."""
    return max(filter(carries_request, records), key=_asked_utc, default=None)


def _asked_utc(record: Record) -> str:
    return record.request.asked_utc if record.request else record.written_utc


def target_errors(record: Record) -> list[float]:
    if record.request:
        return record.request.target_errors
    return [record.target_error or DEFAULT_TARGET_ERROR]


def given_reference(record: Record) -> Reference | None:
    return record.reference if record.reference and record.reference.kind == "given" else None


def apply_latest_requests(records: Sequence[Record]) -> None:
    """Overwrites earlier requests, so that none shows in a row, or comes back when a filter hides the latest."""
    for asked in group(filter(carries_request, records), question_key).values():
        latest = max(asked, key=_asked_utc)
        for record in asked:
            if latest.reference or given_reference(record):
                record.reference = latest.reference
            if record.request != latest.request or target_errors(record) != target_errors(latest):
                record.request, record.target_error = latest.request, latest.target_error
