"""A table of entries, for every output format to write in its own way."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from runbench.reports.columns import Column, Value, named
from runbench.reports.entries import Entry, amount_of

Listing = Literal["scores", "verdict", "search"]  # a leaderboard; a race's credited runs; or all its runs


@dataclass(frozen=True)
class Table:
    """A title, columns, and rows with an entry in each column."""

    title: str
    columns: list[Column[Any]]
    rows: list[list[Entry]]
    remark: str = ""  # on the whole table
    keys: int = 1  # how many columns, from the first, name a row
    lists: Listing | None = None

    @classmethod
    def of(
        cls,
        title: str,
        rows: Iterable[Mapping[Any, Value]],
        remark: str = "",
        keys: int | None = None,
        lists: Listing | None = None,
    ) -> Table:
        """Format rows that are keyed by column or by a plain heading, and leave out the columns that are empty."""
        rows = list(rows)
        given = dict.fromkeys(key for row in rows for key in row)
        filled = [key for key in given if any(row.get(key) not in (None, "") for row in rows)]
        columns = {key: named(key) if isinstance(key, str) else key for key in filled}
        entries = [[column.entry(row.get(key)) for key, column in columns.items()] for row in rows]
        naming = [count for count, column in enumerate(columns.values(), start=1) if column.names_row]
        return cls(title, list(columns.values()), entries, remark, keys or max(naming, default=1), lists)

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    @property
    def note(self) -> str:
        """Join the notes of the columns that are shown, and the remark."""
        notes = [column.note for column in sorted(self.columns, key=lambda column: not column.note_leads)]
        return " ".join(filter(None, dict.fromkeys([*notes, self.remark])))

    @property
    def numeric(self) -> list[bool]:
        """Say for each column whether it holds any number."""
        return [any(amount_of(row[index]) is not None for row in self.rows) for index in range(len(self.columns))]

    def column(self, column: Column[Any]) -> list[Entry]:
        """Return a column's entries, or none if the table lacks it."""
        if column not in self.columns:
            return []
        index = self.columns.index(column)
        return [row[index] for row in self.rows]

    def without_columns(self, columns: Collection[Column[Any]]) -> Table:
        return self.with_columns([column for column in self.columns if column not in columns])

    def with_columns(self, columns: list[Column[Any]]) -> Table:
        indices = list(map(self.columns.index, columns))
        rows = [[row[index] for index in indices] for row in self.rows]
        return replace(self, columns=columns, rows=rows, keys=sum(index < self.keys for index in indices))
