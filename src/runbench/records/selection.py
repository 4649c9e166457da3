"""Choosing records by engine, model, size and tag."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from runbench.errors import BadOption, unknown
from runbench.records.schema import Record


def engine_names(record: Record) -> set[str]:
    """Every way to name this record's engine."""
    bare = {record.engine, f"{record.engine}:{record.variant}" if record.variant else record.engine}
    versioned = {f"{name}@{record.engine_version}" for name in bare if record.engine_version}
    pinned = {f"{name}@{record.engine_pin}" for name in bare if record.engine_pin}
    spec = record.engine_spec or ""
    file_name = spec.rpartition("/")[2] if spec.endswith(".py") else None
    return bare | versioned | pinned | set(filter(None, (spec, file_name, record.label)))


def _sizes(record: Record) -> set[str]:
    """A square grid also goes by its side."""
    if len(set(record.shape)) == 1:
        return {record.size, str(record.shape[0])}
    return {record.size}


_NAMES: dict[str, Callable[[Record], set[str]]] = {
    "engines": engine_names,
    "model": lambda record: {record.model},
    "sizes": _sizes,
    "tag": lambda record: set(record.tags),
}


def select(records: Iterable[Record], **wanted: Sequence[str]) -> list[Record]:
    """Keeps a record if it has one of the names under each key of engines, model, sizes and tag."""
    chosen = list(records)
    for option, names in wanted.items():
        if not names:
            continue
        offered = [{name.lower() for name in _NAMES[option](record)} for record in chosen]
        known, sought = set().union(*offered), {name.strip().lower() for name in names}
        if absent := sorted(sought - known):
            raise BadOption(option, f"in these records, {unknown(option.removesuffix('s'), absent[0], sorted(known))}")
        chosen = [record for record, own in zip(chosen, offered, strict=True) if own & sought]
    return chosen


def one_engine(records: Sequence[Record], name: str, option: str) -> list[Record]:
    """Like `select`, but a bare name means the installed release and default variant where others stand beside it."""
    try:
        chosen = select(records, engines=[name])
    except BadOption as error:
        raise BadOption(option, error.problem) from None
    if "@" not in name:
        chosen = [record for record in chosen if not record.engine_pin] or chosen
    return [record for record in chosen if record.engine_spec == name] or chosen
