"""Which records may be compared with which."""

from __future__ import annotations

from runbench.records.schema import Record
from runbench.work.keys import Key, fixed_truncation_key, operation_key, physics_key, question_key, swept_truncation_key


def study_key(record: Record) -> Key:
    """The same physics under the same cutoff, at any size and threshold, by any operation."""
    return physics_key(record), fixed_truncation_key(record)


def ladder_key(record: Record) -> Key:
    """The same work at any size."""
    return study_key(record), operation_key(record), swept_truncation_key(record)


def problem_key(record: Record) -> Key:
    """The same question at any threshold."""
    return question_key(record), fixed_truncation_key(record), operation_key(record)


def work_key(record: Record) -> Key:
    """The same question at the same threshold: what engines race on."""
    return problem_key(record), swept_truncation_key(record)
