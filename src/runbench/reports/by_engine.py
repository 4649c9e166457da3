"""Turns a table that has a row for each engine into one that has a column for each."""

from __future__ import annotations

from dataclasses import replace

from runbench import units
from runbench.groups import group
from runbench.reports import table as entries
from runbench.reports.table import ENDINGS, ENGINE, SUCCESSES, THREADS, Entry, Row, Table, text

_USUAL_QUANTITIES = ("Time", "Error")


def by_engine(table: Table, every_column: bool) -> Table:
    """Each quantity gets a row for each place, such as a size. A leaderboard stays as it is."""
    keys = table.columns[: table.keys]
    if ENGINE not in keys or table.lists == "scores":
        return table
    places = [column for column in keys if column not in (ENGINE, THREADS)]
    quantities = _quantities(table, every_column) if places else table.columns[table.keys :]
    names_quantity = len(quantities) > 1 or not places
    thread_counts = set(table.column(THREADS))
    rows = []
    for place, runs in group(table.named_rows(), lambda row: tuple(row[column] for column in places)).items():
        for quantity in quantities:
            row: Row = dict(zip(places, place, strict=True))
            row["Quantity"] = quantity if names_quantity else None
            for run in runs:
                heading = _heading(run, with_threads=len(thread_counts) > 1)
                row[entries.free_heading(heading, row)] = _figure_or_ending(run, quantity)
            rows.append(row)
    title = table.title if names_quantity else f"{quantities[0]}: {table.title}"
    if len(thread_counts) == 1:
        title += f" ({_threads(thread_counts.pop())})"
    turned = Table.of(title, rows, {"": table.note}, keys=len(places) + names_quantity)
    return replace(turned, lists=table.lists)


def _quantities(table: Table, every_column: bool) -> list[str]:
    """Of a table of runs, by default only the time and the error."""
    columns = table.columns[table.keys :]
    figures = [column for column in columns if column not in ENDINGS]
    lists_runs = figures != columns
    usual = [column for column in _USUAL_QUANTITIES if column in figures]
    if lists_runs and usual and not every_column:
        return usual
    return figures or columns


def _threads(count: Entry) -> str:
    return units.plural(int(text(count)), "thread")


def _heading(run: Row, with_threads: bool) -> str:
    if with_threads and run[THREADS]:
        return f"{text(run[ENGINE])}, {_threads(run[THREADS])}"
    return text(run[ENGINE])


def _figure_or_ending(run: Row, quantity: str) -> Entry:
    """The figures of an unfinished run would pass for those of a whole one, so how it ended stands in their place."""
    ending = next((text(run[column]) for column in ENDINGS if column in run), "ok")
    if ending in SUCCESSES or quantity in ENDINGS:
        return run[quantity]
    has_finished_repeats = ending.startswith("ok")
    return f"{text(run[quantity])} ({ending})" if has_finished_repeats else ending
