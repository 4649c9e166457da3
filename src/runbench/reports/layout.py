"""Reshapes tables: as the user chose, and to fit a screen or a page."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from runbench import units
from runbench.errors import BadOption, unknown
from runbench.groups import group
from runbench.reports.columns import ENGINE, PER_CORE, RATIO, RESULTS, THREADS, Column, Row, engine_column
from runbench.reports.entries import Ending, Entry, Phrase, amount_of, succeeded, text
from runbench.reports.table import Table


@dataclass(frozen=True)
class Layout:
    """Which columns the tables have, which way round they stand, and whether anything goes with them."""

    columns: tuple[str, ...] = ()
    engines_as_columns: bool = False
    fragment: bool = False  # only the tables, to go into another document

    def check(self, tables: Sequence[Table]) -> None:
        """A chosen column must be somewhere, and one at least must hold figures."""
        require_columns(self.columns, [heading for table in tables for heading in table.headings])
        if self.columns and not self.applied_to(tables):
            raise BadOption("columns", "those only name a row; add one such as time or memory")

    def is_met_by(self, tables: Sequence[Table]) -> bool:
        present = {plain_name(heading) for table in tables for heading in table.headings}
        return bool(present) and present.issuperset(map(plain_name, self.columns))

    def applied_to(self, tables: Sequence[Table]) -> list[Table]:
        """A table that has none of the chosen columns is left out."""
        if self.columns:
            tables = list(filter(None, (_with_columns(table, self.columns) for table in tables)))
        if self.engines_as_columns:
            return [_by_engine(table, every_column=bool(self.columns)) for table in tables]
        return list(tables)


def plain_name(column: str) -> str:
    """Spell a heading as an option takes it."""
    return "-".join(column.lower().replace("_", " ").replace("-", " ").split())


def require_columns(chosen: Sequence[str], columns: Sequence[str]) -> None:
    known = dict.fromkeys(map(plain_name, columns))
    for name in chosen:
        if plain_name(name) not in known:
            raise BadOption("columns", f"in this report, {unknown('column', name, known)}")


def _with_columns(table: Table, chosen: Sequence[str]) -> Table | None:
    """Keep the chosen columns, those that name a row, and whatever says that a run did not finish."""
    by_name = {plain_name(column.heading): column for column in table.columns[table.keys :]}
    measures = [by_name[name] for name in dict.fromkeys(map(plain_name, chosen)) if name in by_name]
    if not measures:
        return None
    warnings = [each for each in table.columns if each.is_ending and not all(map(succeeded, table.column(each)))]
    warnings += [column for column in table.columns if column.is_kept]
    return table.with_columns(list(dict.fromkeys([*table.columns[: table.keys], *measures, *warnings])))


def _by_engine(table: Table, every_column: bool) -> Table:
    """Give each engine a column, and each quantity a row for each place, such as a size."""
    keys = table.columns[: table.keys]
    if ENGINE not in keys:
        return table
    places = [column for column in keys if not column.names_row]
    quantities = _quantities(table, every_column) if places else table.columns[table.keys :]
    names_quantity = len(quantities) > 1 or not places
    thread_counts = set(map(amount_of, table.column(THREADS)))
    every_run = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    rows = []
    for place, runs in group(every_run, lambda run: tuple(run[column] for column in places)).items():
        for quantity in quantities:
            row: Row = dict(zip(places, place, strict=True))
            row["Quantity"] = quantity.heading if names_quantity else None
            for run in runs:
                threads = amount_of(run[THREADS]) if len(thread_counts) > 1 else None
                row[engine_column(text(run[ENGINE]), threads, row)] = _figure_or_ending(run, quantity)
            rows.append(row)
    title = table.title if names_quantity else f"{quantities[0].heading}: {table.title}"
    if len(thread_counts) == 1 and (threads := thread_counts.pop()):
        title += f" ({units.plural(int(threads), 'thread')})"
    return Table.of(title, rows, table.note, keys=len(places) + names_quantity, lists=table.lists)


def _quantities(table: Table, every_column: bool) -> list[Column[Any]]:
    """Choose what to show for each engine. Of a table of runs, that is by default only the usual columns."""
    columns = table.columns[table.keys :]
    figures = [column for column in columns if not column.is_ending]
    lists_runs = figures != columns
    usual = [column for column in RESULTS if column.is_usual and column in figures]
    if lists_runs and usual and not every_column:
        return usual
    return figures or columns


def _figure_or_ending(run: dict[Column[Any], Entry], quantity: Column[Any]) -> Entry:
    """Show how an unfinished run ended in place of its figure, which would pass for that of a whole run."""
    ending = next((entry for entry in run.values() if isinstance(entry, Ending)), None)
    if ending is None or succeeded(ending) or quantity.is_ending:
        return run[quantity]
    return Phrase((run[quantity], f" ({ending})")) if ending.finished else ending


def without_idle_columns(table: Table, chosen: Collection[str], says_all_ok: bool = True) -> Table:
    """Leave out what is the same in every row or follows from the rest, unless the user chose it."""
    if ENGINE not in table.columns[: table.keys]:
        return table
    idle: dict[Column[Any], str] = {}  # with the words that stand for each in the title
    on_one_thread = set(map(amount_of, table.column(THREADS))) == {1}
    for column in table.columns:
        if column.in_title:
            first, *others = set(table.column(column))
            if not others and (words := column.in_title(first)):
                idle[column] = words if says_all_ok or not column.is_ending else ""
        elif column.is_idle_on_one_thread and on_one_thread:  # a starved run is named among the checks
            idle[column] = ""
    if set(map(amount_of, table.column(RATIO))) <= {None, 1}:
        idle |= {RATIO: "", PER_CORE: ""}
    wanted = set(map(plain_name, chosen))
    idle = {column: words for column, words in idle.items() if plain_name(column.heading) not in wanted}
    said = ", ".join(filter(None, idle.values()))
    return replace(table.without_columns(idle), title=f"{table.title} ({said})" if said else table.title)


def giving_way(table: Table, turn: Callable[[Column[Any]], int], fits: Callable[[Table], bool]) -> list[Column[Any]]:
    """Return the columns that must go for the table to fit, each in its turn. One whose turn is 0 stays."""
    gone: list[Column[Any]] = []
    for column in sorted(filter(turn, table.columns), key=turn):
        if fits(table.without_columns(gone)):
            break
        gone.append(column)
    return gone


def in_parts(table: Table, fits: Callable[[Table], bool]) -> list[Table]:
    """Split a table that is too wide into several, each of which repeats the columns that name a row."""
    keys, others = table.columns[: table.keys], table.columns[table.keys :]
    parts = [table]
    for count in range(2, len(others) + 1):
        if all(map(fits, parts)):
            break
        size = math.ceil(len(others) / count)
        parts = [table.with_columns([*keys, *others[start : start + size]]) for start in range(0, len(others), size)]
    return parts
