"""A record's work in words. Different problems never get the same title."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from runbench.hashing import digest
from runbench.problems.models import MODELS
from runbench.records.schema import Record
from runbench.work.axes import Axis
from runbench.work.declaration import Role, WorkField
from runbench.work.fields import identifying
from runbench.work.quantities import quantity_of
from runbench.work.truncation import propagates_by_threshold, setting_of
from runbench.work.wording import hash_mark, observable_title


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


def place_name(record: Record) -> str:
    """Where it lies in its sweep. It is empty if it is in none."""
    return ", ".join(axis.words_in(record) for axis in record.sweep_axes)


def value_name(record: Record) -> str:
    return quantity_of(record.quantity).title


def _words(record: Record, fields: Iterable[WorkField], along: Sequence[Axis] = ()) -> dict[str, str]:
    """By the field's name. One that is at its default has none."""
    pieces = {}
    for field in fields:
        value = asked_value(record, field)
        if isinstance(value, dict):
            value = {name: number for name, number in value.items() if (field.name, name) not in along}
        elif (field.name, field.name) in along:
            continue
        if field.name == "observable" and isinstance(value, str):
            pieces[field.name] = observable_title(value, record.observable_terms)
        elif words := field.words(field.about.title, value):
            pieces[field.name] = words
    return pieces


def problem_words(record: Record, size: bool, along: Sequence[Axis] = ()) -> dict[str, str]:
    """Without `size`, whatever changes along a ladder of sizes is left out."""
    fields = [field for field in identifying(Role.PROBLEM) if size or not field.follows_size(record)]
    return _words(record, fields, along)


def task_name(record: Record) -> str:
    """The operation that was timed. It is empty for plain propagation."""
    return ", ".join(_words(record, identifying(Role.OPERATION)).values())


def _subject(record: Record, size: bool, is_swept: bool) -> str:
    """A name can stay while the content changes, so whatever is not built in shows its hash too."""
    if record.ladder and not size:
        return f"ladder of circuits {hash_mark(digest(record.ladder))}"
    pieces = [record.circuit or record.model]
    if size and not record.circuit:
        pieces.append(size_name(record))
    content = record.circuit_hash if size and not is_swept else record.model_hash or record.circuit_hash
    if content:
        pieces.append(hash_mark(content))
    return " ".join(pieces)


def describe(
    record: Record, size: bool = True, atol: bool = True, task: bool = True, along: Sequence[Axis] = ()
) -> str:
    """The problem in a line, naming whatever is not the model's default.

    The flags leave parts out, and of the axes in `along` only the names are given.
    """
    pieces = [_subject(record, size, bool(along)), *problem_words(record, size, along).values()]
    if atol and setting_of(record).value is not None:
        pieces.append(str(setting_of(record)))
    pieces += _words(record, identifying(Role.TRUNCATION), along).values()
    if task:
        pieces += _words(record, identifying(Role.OPERATION)).values()
    if along:
        pieces.append(f"swept over {' and '.join(axis.name for axis in along)}")
    return ", ".join(pieces)


def describe_group(
    first: Record, size: bool = True, atol: bool = True, task: bool = True, along: Sequence[Axis] = ()
) -> str:
    """For runs of several methods, of which those by threshold come first. Any other setting is not the group's."""
    return describe(first, size, atol and propagates_by_threshold(first), task, along)
