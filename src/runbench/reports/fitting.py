"""Makes a table narrower, for a terminal or a page."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from dataclasses import replace

from runbench import units
from runbench.reports import table as entries
from runbench.reports.layout import plain_name
from runbench.reports.table import ENGINE, THREADS, Table, text

# A column in which every row has the same entry becomes these words of the title.
_AS_WORDS: dict[str, Callable[[str], str]] = {
    "Size": "size {}".format,
    "Operation": str,
    THREADS: lambda count: units.plural(int(count), "thread"),
    "Repeats": lambda count: units.plural(int(count), "repeat"),
}


def without_idle_columns(table: Table, chosen: Collection[str], says_all_ok: bool = True) -> Table:
    """Leaves out what is the same in every row or follows from the rest, unless the user chose it."""
    if ENGINE not in table.columns[: table.keys]:
        return table
    idle: dict[str, str] = {}  # with the words that stand for each in the title
    for column, as_words in _AS_WORDS.items():
        if entry := _only_entry(table, column):
            idle[column] = as_words(entry)
    if _only_entry(table, "Status") == "ok":
        idle["Status"] = "all ok" if says_all_ok else ""
    if set(table.column("Ratio")) <= {None, entries.times(1)}:
        idle |= {"Ratio": "", "Per core": ""}
    if _only_entry(table, THREADS) == "1":  # a starved run is named among the checks
        idle |= {"Per core": "", "Busy": ""}
    wanted = set(map(plain_name, chosen))
    idle = {column: words for column, words in idle.items() if plain_name(column) not in wanted}
    said = ", ".join(filter(None, idle.values()))
    return replace(table.without_columns(idle), title=f"{table.title} ({said})" if said else table.title)


def _only_entry(table: Table, column: str) -> str | None:
    distinct = set(map(text, table.column(column)))
    return distinct.pop() if len(distinct) == 1 else None


def in_parts(table: Table, fits: Callable[[Table], bool]) -> list[Table]:
    """A table that is too wide becomes several, each of which repeats the columns that name a row."""
    keys, others = table.columns[: table.keys], table.columns[table.keys :]
    parts = [table]
    for count in range(2, len(others) + 1):
        if all(map(fits, parts)):
            break
        size = math.ceil(len(others) / count)
        parts = [table.with_columns([*keys, *others[start : start + size]]) for start in range(0, len(others), size)]
    return parts
