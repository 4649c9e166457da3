"""A series is one build of one engine on one machine, named by just what sets it apart from the rest."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import NamedTuple

from runbench.groups import group
from runbench.records.attempts import Conditions, conditions
from runbench.records.schema import Record
from runbench.records.selection import engine_names
from runbench.work.declaration import Role
from runbench.work.fields import identifying
from runbench.work.keys import Key
from runbench.work.truncation import THRESHOLD, Setting, setting_of
from runbench_drivers.engines import BUILT_IN

FAULT_MARK = "†"
OTHER_PROBLEM_MARK = "‡"
_SLOTS = 12

# Threads, ranks and labels have rules of their own. Any other resource simply makes another series.
_OTHER_RESOURCES = [each for each in identifying(Role.RESOURCE) if each.name not in ("threads", "ranks", "label")]


@dataclass(frozen=True, order=True)
class Series:
    """One line of a figure: the measurements that differ only in their work and their thread count."""

    position: int  # in legends and tables
    name: str  # with a mark if it may not win
    plain_name: str
    engine: str
    sibling: int  # counts the series of this engine, from 0
    gpu: bool
    fault: str | None
    other_problem: str | None
    key: str  # the same in every study, unlike the name
    entrant: str  # the key, but for the variant
    outside_slot: int | None  # of an engine that is not built in: which look it has
    aliases: frozenset[str] = field(compare=False)  # the names that choose it, in lower case

    @property
    def may_win(self) -> bool:
        """Not with a known fault, nor on a problem that is not the others'."""
        return not self.fault and not self.other_problem


class SeriesKey(NamedTuple):
    """What two records must share to be in one series. Series are ordered by these fields."""

    engine: str
    variant: str | None
    pin: str
    label: str | None
    ranks: int
    other_resources: Key
    conditions: Conditions
    other_problem: str | None
    setting: Setting | None


def other_resources(record: Record) -> Key:
    return tuple([getattr(record, each.name) for each in _OTHER_RESOURCES])


def series_key(record: Record, by_setting: bool = False) -> SeriesKey:
    """The thread count is left out, so that a series can be shown at its best one."""
    return SeriesKey(
        engine=record.engine,
        variant=record.variant,
        pin=record.engine_pin or "",
        label=record.label,
        ranks=record.ranks,
        other_resources=other_resources(record),
        conditions=conditions(record),
        other_problem=record.other_problem,
        setting=setting_of(record) if by_setting and record.truncated_by not in (None, THRESHOLD) else None,
    )


def name_series(records: Iterable[Record], by_setting: bool = False) -> dict[SeriesKey, Series]:
    """The series of one study, in an order that does not depend on that of the records."""
    record_of = {series_key(record, by_setting): record for record in records}
    keys = sorted(record_of, key=_display_order)
    names = _distinct_names(keys, [record_of[key] for key in keys])

    slots = _outside_slots({key.engine for key in keys})
    series = {}
    earlier: Counter[str] = Counter()
    for position, (key, name) in enumerate(zip(keys, names, strict=True)):
        record = record_of[key]
        series[key] = Series(
            position=position,
            name=_marked(name, record),
            plain_name=name,
            engine=record.engine,
            sibling=earlier[record.engine],
            gpu=record.gpu,
            fault=record.fault,
            other_problem=record.other_problem,
            key=repr(key),
            entrant=repr(key._replace(variant=None, conditions=key.conditions._replace(driver_hash=None))),
            outside_slot=slots.get(record.engine),
            aliases=frozenset(name.lower() for name in engine_names(record)),
        )
        earlier[record.engine] += 1
    return series


def _outside_slots(engines: set[str]) -> dict[str, int]:
    """By a checksum of the name, so that an engine looks the same everywhere unless another has taken its look."""
    slots: dict[str, int] = {}
    for engine in sorted(engines.difference(BUILT_IN)):
        first = zlib.crc32(engine.encode())
        choices = chain(((first + offset) % _SLOTS for offset in range(_SLOTS)), count(_SLOTS))
        slots[engine] = next(slot for slot in choices if slot not in slots.values())
    return slots


def _marked(name: str, record: Record) -> str:
    if record.fault:
        name += f" {FAULT_MARK}"
    if record.other_problem:
        name += f" {OTHER_PROBLEM_MARK}"
    return name


class _DisplayOrder(NamedTuple):
    """Built-in engines come first, in their usual order."""

    engine_position: int
    key_as_text: list[str]
    tightness: float


def _display_order(key: SeriesKey) -> _DisplayOrder:
    position = BUILT_IN.index(key.engine) if key.engine in BUILT_IN else len(BUILT_IN)
    parts = [key.engine, key.variant, key.pin, key.label, key.ranks, *key.other_resources, *key.conditions]
    parts.append(key.other_problem)
    return _DisplayOrder(position, [_sortable(part) for part in parts], key.setting.tightness if key.setting else 0.0)


def _sortable(part: object) -> str:
    if isinstance(part, int):
        return f"{part:09}"
    return str(part or "")


def _distinct_names(keys: Sequence[SeriesKey], records: Sequence[Record]) -> list[str]:
    """A name for each record's series. A detail is added only where it tells namesakes apart."""
    machines = sorted({record.machine.key for record in records if not record.gpu})
    names = [_short_name(record, key.setting, machines) for key, record in zip(keys, records, strict=True)]
    for detail_of in (_version, _build, _driver, _gpu, _pin_or_machine):
        details = [detail_of(record) for record in records]
        for namesakes in group(range(len(records)), lambda index: names[index]).values():
            if len({details[index] for index in namesakes}) > 1:
                for index in namesakes:
                    names[index] += f", {details[index]}"
    return names


def _short_name(record: Record, setting: Setting | None, machines: list[str]) -> str:
    engine = record.engine_title or record.engine
    if record.variant:
        engine += f":{record.variant}"

    pieces = [engine]
    if setting:
        pieces.append(str(setting))
    if record.purpose:
        pieces.append(f"as {record.purpose}")
    if record.label is not None:
        pieces.append(record.label)
    if record.ranks > 1:
        pieces.append(f"{record.ranks} ranks")
    for each in _OTHER_RESOURCES:
        words = each.words(each.about.title, getattr(record, each.name))
        if words:
            pieces.append(words)
    if record.machine.jobs > 1:
        pieces.append(f"{record.machine.jobs} jobs")
    if len(machines) > 1 and not record.gpu:
        pieces.append(f"machine {machines.index(record.machine.key) + 1}")

    name = ", ".join(pieces)
    return f"{name} (GPU)" if record.gpu else name


def _version(record: Record) -> str:
    return record.engine_version or "unknown version"


def _build(record: Record) -> str:
    return f"build {str(record.build_hash)[:6]}"


def _driver(record: Record) -> str:
    return f"driver {str(record.driver_hash)[:6]}"


def _gpu(record: Record) -> str:
    return record.machine.gpu or "unknown GPU"


def _pin_or_machine(record: Record) -> str:
    return record.engine_pin or record.machine.key
