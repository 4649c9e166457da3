"""A table as plain text, for every output format to escape in its own way."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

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


ENGINE, THREADS = "Engine", "Threads"
ENDINGS = ("Status", "Result")  # the columns that say how a run ended
SUCCESSES = ("ok", "winner", "reached", "too close to call")


@dataclass(frozen=True)
class Table:
    """A title, headings, and rows with an entry under each heading."""

    title: str
    columns: list[str]
    rows: list[list[Entry]]
    notes: Mapping[str, str] = field(default_factory=dict)  # on how to read a column, or under "" the whole table
    keys: int = 1  # how many columns, from the first, name a row
    lists: Literal["scores", "verdict", "search"] | None = (
        None  # a leaderboard; a race's credited runs; or all its runs
    )

    @classmethod
    def of(
        cls,
        title: str,
        rows: Iterable[Mapping[str, Entry]],
        notes: Mapping[str, str] | None = None,
        keys: int | None = None,
    ) -> Table:
        """Leaves out the columns that have nothing in them. By default a row is named up to its engine and threads."""
        rows = list(rows)
        named = dict.fromkeys(column for row in rows for column in row)
        columns = [column for column in named if any(row.get(column) for row in rows)]
        entries = []
        for row in rows:
            entries.append([row.get(column) for column in columns])
        naming = [count for count, column in enumerate(columns, start=1) if column in (ENGINE, THREADS)]
        return cls(title, columns, entries, notes or {}, keys or max(naming, default=1))

    @property
    def note(self) -> str:
        return " ".join(
            dict.fromkeys(words for column, words in self.notes.items() if column in ("", *self.columns))
        ).strip()

    def column(self, heading: str) -> list[Entry]:
        """Empty if there is none of that name."""
        if heading not in self.columns:
            return []
        index = self.columns.index(heading)
        return [row[index] for row in self.rows]

    def named_rows(self) -> list[Row]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def without_columns(self, columns: Collection[str]) -> Table:
        return self.with_columns([column for column in self.columns if column not in columns])

    def with_columns(self, columns: list[str]) -> Table:
        indices = list(map(self.columns.index, columns))
        rows = [[row[index] for index in indices] for row in self.rows]
        return replace(self, columns=columns, rows=rows, keys=sum(index < self.keys for index in indices))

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


def free_heading(name: str, row: Row) -> str:
    """A user's name for an engine must not overwrite another column."""
    return free_heading(f"{name} ", row) if name in row else name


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
    if max(below, above) < 0.005:
        return Number("0%", below + above)
    return Number(f"-{below:.0%} +{above:.0%}", below + above)
