"""Several attempts at one point are never repeats: only the best of them counts."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from runbench.records.schema import NOT_RUN, Record


class Conditions(NamedTuple):
    """What must be equal before one measurement may stand for another."""

    engine_version: str | None
    build_hash: str | None
    driver_hash: str | None
    jobs: int
    machine_key: str


def conditions(record: Record) -> Conditions:
    machine = record.machine
    return Conditions(record.engine_version, record.build_hash, record.driver_hash, machine.jobs, machine.key)


def measurement_of(record: Record) -> Hashable:
    """Return what two attempts share if one may stand for the other."""
    return record.id, record.threads, conditions(record)


class AttemptRank(NamedTuple):
    """The better of two attempts has the larger rank. The fields count in this order."""

    finished: bool
    steps: int
    share_of_next_step: float
    was_run: bool
    earliness_of_file: int
    written_utc: str


def attempt_rank(record: Record, file_position: int = 0) -> AttemptRank:
    was_run = record.status not in NOT_RUN
    share = record.progress.share_of_gates if record.progress else 0.0
    return AttemptRank(record.status == "ok", len(record.steps), share, was_run, -file_position, record.written_utc)


def best_attempts(files: Sequence[Iterable[Record]]) -> list[Record]:
    """`ok` wins, then the most steps, then the earlier file, then the newest.

    Attempts under different conditions are different measurements, and the best of each is kept. That an engine was
    once unavailable is dropped as soon as it has run.
    """
    best: dict[Hashable, Record] = {}
    ranks: dict[Hashable, AttemptRank] = {}
    for position, records in enumerate(files):
        for record in records:
            rank = attempt_rank(record, position)
            measurement = measurement_of(record)
            if measurement not in best or rank >= ranks[measurement]:
                best[measurement], ranks[measurement] = record, rank
    available = {record.id for record in best.values() if record.status != "unavailable"}
    return [record for record in best.values() if record.status != "unavailable" or record.id not in available]
