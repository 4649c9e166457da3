"""A series is one build of one engine on one machine, named by just what sets it apart from the rest."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from runbench.groups import group
from runbench.records.attempts import conditions
from runbench.records.schema import Record
from runbench_drivers.engines import BUILT_IN


@dataclass(frozen=True, order=True)
class Series:
    position: int
    name: str
    engine: str
    sibling: int  # counts the series of this engine, from 0
    gpu: bool
    fault: str | None
    key: str  # the same in every study, unlike the name


def series_key(record: Record) -> tuple[Hashable, ...]:
    return record.engine, record.variant, pin(record), record.label, record.ranks, *conditions(record)


def pin(record: Record) -> str:
    return (record.engine_spec or "").partition("@")[2]


def name_series(records: Iterable[Record]) -> dict[Hashable, Series]:
    def order(record: Record) -> tuple[int, list[str]]:
        known = BUILT_IN.index(record.engine) if record.engine in BUILT_IN else len(BUILT_IN)
        return known, [f"{part:09}" if isinstance(part, int) else str(part or "") for part in series_key(record)]

    examples = sorted({series_key(record): record for record in records}.values(), key=order)
    machines = sorted({record.machine.key for record in examples if not record.gpu})
    names = {series_key(record): _name(record, machines) for record in examples}
    for detail in (
        _version,
        lambda r: f"build {str(r.build_hash)[:6]}",
        lambda r: f"driver {str(r.driver_hash)[:6]}",
        _place,
    ):
        for namesakes in group(examples, lambda record: names[series_key(record)]).values():
            if len(set(map(detail, namesakes))) > 1:
                for record in namesakes:
                    names[series_key(record)] += f", {detail(record)}"
    engines = [record.engine for record in examples]
    return {
        series_key(record): Series(
            position,
            names[series_key(record)] + (" †" if record.fault else ""),
            record.engine,
            engines[:position].count(record.engine),
            record.gpu,
            record.fault,
            repr(series_key(record)),
        )
        for position, record in enumerate(examples)
    }


def _version(record: Record) -> str:
    return record.engine_version or "unknown version"


def _place(record: Record) -> str:
    return pin(record) or record.machine.key


def _name(record: Record, machines: list[str]) -> str:
    pieces = [
        (record.engine_title or record.engine) + (f":{record.variant}" if record.variant else ""),
        record.label,
        record.ranks > 1 and f"{record.ranks} ranks",
        record.machine.jobs > 1 and f"{record.machine.jobs} jobs",
        len(machines) > 1 and not record.gpu and f"machine {machines.index(record.machine.key) + 1}",
    ]
    return ", ".join(piece for piece in pieces if isinstance(piece, str)) + (" (GPU)" if record.gpu else "")
