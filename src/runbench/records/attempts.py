"""Several attempts at one point are never repeats: one of them stands."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from runbench.records.schema import NOT_RUN, Record


def best_attempts(files: Sequence[Iterable[Record]]) -> list[Record]:
    """`ok` wins, then the most steps, then the earlier file, then the newest.

    Attempts with different builds, machines or sharing are different measurements, and all stand.
    """
    best: dict[Hashable, tuple[tuple[bool, int, bool, int, str], Record]] = {}
    for position, records in enumerate(files):
        for record in records:
            rank = attempt_rank(record, position)
            key = (record.id, record.threads, conditions(record))
            if key not in best or rank >= best[key][0]:
                best[key] = (rank, record)
    winners = [record for _, record in best.values()]
    available = {record.id for record in winners if record.status != "unavailable"}
    return [record for record in winners if record.status != "unavailable" or record.id not in available]


def attempt_rank(record: Record, file_position: int = 0) -> tuple[bool, int, bool, int, str]:
    return record.status == "ok", len(record.steps), record.status not in NOT_RUN, -file_position, record.written_utc


def conditions(record: Record) -> tuple[str | None, str | None, str | None, int, str]:
    return record.engine_version, record.build_hash, record.driver_hash, record.machine.jobs, record.machine.key
