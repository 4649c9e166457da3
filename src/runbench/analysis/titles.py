"""A record's work in words. Different problems never get the same title."""

from __future__ import annotations

from collections.abc import Iterable

from runbench.hashing import digest
from runbench.problems.models import MODELS
from runbench.records.schema import Record
from runbench.work.declaration import Role, WorkField
from runbench.work.fields import identifying
from runbench.work.truncation import propagates_by_threshold, setting_of
from runbench.work.wording import hash_mark


def size_name(record: Record) -> str:
    return record.size.replace("x", "×")


def asked_value(record: Record, field: WorkField) -> object:
    """A field's value without what goes with the model anyway: its own parameters and its own observable."""
    if field.name == "observable" and record.default_observable:
        return field.default
    if field.name == "parameters":
        defaults = MODELS[record.model].defaults if record.model in MODELS else {}
        return {name: value for name, value in record.parameters.items() if defaults.get(name) != value}
    return getattr(record, field.name)


def _words(record: Record, fields: Iterable[WorkField]) -> list[str]:
    pieces = [field.words(field.about.title, asked_value(record, field)) for field in fields]
    return [piece for piece in pieces if piece]


def task_name(record: Record) -> str:
    """The operation that was timed. It is empty for plain propagation."""
    return ", ".join(_words(record, identifying(Role.OPERATION)))


def _subject(record: Record, size: bool) -> str:
    """A name can stay while the content changes, so whatever is not built in shows its hash too."""
    if record.ladder and not size:
        return f"ladder of circuits {hash_mark(digest(record.ladder))}"
    pieces = [record.circuit or record.model]
    if size and not record.circuit:
        pieces.append(size_name(record))
    content = record.circuit_hash if size else record.model_hash or record.circuit_hash
    if content:
        pieces.append(hash_mark(content))
    return " ".join(pieces)


def describe(record: Record, size: bool = True, atol: bool = True, task: bool = True) -> str:
    """The problem in a line, naming whatever is not the model's default. The flags leave parts out."""
    fields = [field for field in identifying(Role.PROBLEM) if size or not field.follows_size(record)]
    pieces = [_subject(record, size), *_words(record, fields)]
    if atol and setting_of(record).value is not None:
        pieces.append(str(setting_of(record)))
    pieces += _words(record, identifying(Role.TRUNCATION))
    if task:
        pieces += _words(record, identifying(Role.OPERATION))
    return ", ".join(pieces)


def describe_group(first: Record, size: bool = True, atol: bool = True, task: bool = True) -> str:
    """For runs of several methods, of which those by threshold come first. Any other setting is not the group's."""
    return describe(first, size, atol and propagates_by_threshold(first), task)
