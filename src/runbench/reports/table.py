"""A table as plain text, for every output format to escape in its own way."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from runbench import units
from runbench.analysis.cells import Spread


class Number(NamedTuple):
    text: str
    amount: float  # to sort by


Entry = str | Number | None


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[list[Entry]]

    @classmethod
    def of(cls, title: str, rows: Iterable[Mapping[str, Entry]]) -> Table:
        """Leaves out the columns that have nothing in them."""
        rows = list(rows)
        named = dict.fromkeys(column for row in rows for column in row)
        columns = [column for column in named if any(row.get(column) for row in rows)]
        return cls(title, columns, [[row.get(column) for column in columns] for row in rows])

    @property
    def numeric(self) -> list[bool]:
        return [any(isinstance(row[index], Number) for row in self.rows) for index in range(len(self.columns))]


def text(entry: Entry) -> str:
    return entry.text if isinstance(entry, Number) else units.UNKNOWN if entry is None else entry


def number(amount: float | None, form: str) -> Number | None:
    return None if amount is None else Number(format(amount, form), amount)


def seconds(amount: float | None) -> Number | None:
    return None if amount is None else Number(units.duration(amount), amount)


def memory(amount: float | None, exact: bool = True) -> Number | None:
    return None if amount is None else Number(f"{'' if exact else '≈'}{units.memory(amount)}", amount)


def times(ratio: float | None) -> Number | None:
    return None if ratio is None else Number(f"{units.significant(ratio)}×", ratio)


def threshold(atol: float | None) -> Number | None:
    return None if atol is None else Number(units.threshold(atol), atol)


def spread(repeats: Spread | None) -> Number | None:
    """The smallest and largest repeat, relative to the median."""
    if repeats is None or repeats.low == repeats.high:
        return None
    below, above = 1 - repeats.low / repeats.median, repeats.high / repeats.median - 1
    return Number(f"-{below:.0%} +{above:.0%}", below + above)
