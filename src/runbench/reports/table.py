"""A table as plain text, for every output format to escape in its own way."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from runbench import units
from runbench.analysis.spread import Spread
from runbench.records.schema import Record
from runbench.work.truncation import Setting


class Number(NamedTuple):
    """A measured entry, which is aligned right and sorts by its amount."""

    text: str
    amount: float


Entry = str | Number | None
Row = dict[str, Entry]  # by column heading


@dataclass(frozen=True)
class Table:
    """A title, headings, and rows with an entry under each heading."""

    title: str
    columns: list[str]
    rows: list[list[Entry]]

    @classmethod
    def of(cls, title: str, rows: Iterable[Mapping[str, Entry]]) -> Table:
        """Leaves out the columns that have nothing in them."""
        rows = list(rows)
        named = dict.fromkeys(column for row in rows for column in row)
        columns = [column for column in named if any(row.get(column) for row in rows)]
        entries = []
        for row in rows:
            entries.append([row.get(column) for column in columns])
        return cls(title, columns, entries)

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds any number."""
        return [self._holds_a_number(index) for index in range(len(self.columns))]

    def _holds_a_number(self, index: int) -> bool:
        return any(isinstance(row[index], Number) for row in self.rows)


def text(entry: Entry) -> str:
    if entry is None:
        return units.UNKNOWN
    if isinstance(entry, Number):
        return entry.text
    return entry


def number(amount: float | None, form: str) -> Number | None:
    return None if amount is None else Number(format(amount, form), amount)


def seconds(amount: float | None) -> Number | None:
    return None if amount is None else Number(units.duration(amount), amount)


def memory(amount: float | None, exact: bool = True) -> Number | None:
    if amount is None:
        return None
    mark = "" if exact else "≈"
    return Number(mark + units.memory(amount), amount)


def times(ratio: float | None) -> Number | None:
    return None if ratio is None else Number(f"{units.significant(ratio)}×", ratio)


def threshold(atol: float | None) -> Number | None:
    return None if atol is None else Number(units.threshold(atol), atol)


def setting_column(setting: Setting, beside: Iterable[Setting]) -> Row:
    """Headed by the setting's name, unless the table holds several kinds."""
    if all(other.name == setting.name for other in beside):
        return {setting.noun.capitalize(): None if setting.value is None else Number(setting.number, setting.value)}
    return {"Setting": str(setting)}


def place_columns(record: Record) -> Row:
    """Where it lies in its sweep. A long name is in lower case, so that no parameter can take a heading of ours."""
    row: Row = {}
    for axis in record.sweep_axes:
        name = axis.name if len(axis.name) < len("Size") else axis.name.lower()
        heading = f"{name} ({axis.field})" if name in row else name
        row[heading] = Number(axis.number_in(record), min(axis.value_in(record), sys.float_info.max))
    return row


def spread(repeats: Spread | None) -> Number | None:
    """The smallest and largest repeat, relative to the median."""
    if repeats is None or repeats.low == repeats.high:
        return None
    below = 1 - repeats.low / repeats.median
    above = repeats.high / repeats.median - 1
    return Number(f"-{below:.0%} +{above:.0%}", below + above)
