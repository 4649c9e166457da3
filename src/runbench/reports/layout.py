"""Reshapes tables: a choice of columns, engines as columns, and columns that say nothing left out."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from runbench import units
from runbench.errors import BadOption, unknown
from runbench.groups import group
from runbench.reports import table as entries
from runbench.reports.table import ENGINE, Entry, Row, Table, text

_ENDINGS = ("Status", "Result")
_COVERAGE = ("Solved", "Did not finish")  # without which a leaderboard's means mislead
_SUCCESSES = ("ok", "winner", "reached", "too close to call")

# A column in which every row has the same entry becomes these words of the title.
_AS_WORDS: dict[str, Callable[[str], str]] = {
    "Size": "size {}".format,
    "Operation": str,
    "Threads": lambda count: units.plural(int(count), "thread"),
    "Repeats": lambda count: units.plural(int(count), "repeat"),
}


@dataclass(frozen=True)
class Layout:
    """The user's choices for a report."""

    columns: tuple[str, ...] = ()
    engines_as_columns: bool = False
    fragment: bool = False  # only the tables, to go into another document

    def check(self, tables: Sequence[Table]) -> None:
        """A chosen column must be somewhere, and one at least must hold figures."""
        require_columns(self.columns, [column for table in tables for column in table.columns])
        if self.columns and not self.applied_to(tables):
            raise BadOption("columns", "those only name a row; add one such as time or memory")

    def is_met_by(self, tables: Sequence[Table]) -> bool:
        present = {plain_name(column) for table in tables for column in table.columns}
        return bool(present) and present.issuperset(map(plain_name, self.columns))

    def applied_to(self, tables: Sequence[Table]) -> list[Table]:
        """A table that has none of the chosen columns is left out."""
        if self.columns:
            tables = list(filter(None, (_with_columns(table, self.columns) for table in tables)))
        if self.engines_as_columns:
            return [_by_engine(table, every_column=bool(self.columns)) for table in tables]
        return list(tables)


def plain_name(column: str) -> str:
    """As an option takes it."""
    return "-".join(column.lower().replace("_", " ").replace("-", " ").split())


def require_columns(chosen: Sequence[str], columns: Sequence[str]) -> None:
    known = dict.fromkeys(map(plain_name, columns))
    for name in chosen:
        if plain_name(name) not in known:
            raise BadOption("columns", f"in this report, {unknown('column', name, known)}")


def _with_columns(table: Table, chosen: Sequence[str]) -> Table | None:
    """Those that name a row stay, and so does whatever says that a run did not finish."""
    by_name = {plain_name(column): column for column in table.columns[table.keys :]}
    measures = [by_name[name] for name in dict.fromkeys(map(plain_name, chosen)) if name in by_name]
    if not measures:
        return None
    warnings = [column for column in _ENDINGS if _has_failure(table, column)]
    warnings += [column for column in _COVERAGE if column in table.columns]
    return table.with_columns(list(dict.fromkeys([*table.columns[: table.keys], *measures, *warnings])))


def _has_failure(table: Table, column: str) -> bool:
    return column in table.columns and any(text(entry) not in _SUCCESSES for entry in table.column(column))


def _by_engine(table: Table, every_column: bool) -> Table:
    """By default only times are shown. In place of an unfinished run's figures stands how it ended."""
    keys = table.columns[: table.keys]
    if ENGINE not in keys or "Solved" in table.columns:
        return table
    others = [column for column in keys if column not in (ENGINE, "Threads")]
    measures = table.columns[table.keys :]
    if others and not every_column and any(column in measures for column in _ENDINGS) and "Time" in measures:
        measures = [column for column in ("Time", "Error") if column in measures]
    elif others:
        measures = [column for column in measures if column not in _ENDINGS] or measures
    threads = set(table.column("Threads")) if "Threads" in keys else set()
    rows = []
    for place, runs in group(table.named_rows(), lambda row: tuple(row[column] for column in others)).items():
        for measure in measures:
            row: Row = dict(zip(others, place, strict=True))
            row["Quantity"] = measure if len(measures) > 1 or not others else None
            for run in runs:
                row[entries.free_heading(_engine_heading(run, len(threads) > 1), row)] = _figure_or_ending(run, measure)
            rows.append(row)
    title = f"{measures[0]}: {table.title}" if len(measures) == 1 and others else table.title
    if len(threads) == 1:
        title += f" ({_AS_WORDS['Threads'](text(threads.pop()))})"
    by_engine = Table.of(
        title, rows, {"": table.note}, keys=len(others) + 1 if len(measures) > 1 or not others else len(others)
    )
    return replace(by_engine, lists=table.lists)


def _engine_heading(run: Row, with_threads: bool) -> str:
    threads = f", {_AS_WORDS['Threads'](text(run['Threads']))}" if with_threads and run["Threads"] else ""
    return text(run[ENGINE]) + threads


def _figure_or_ending(run: Row, measure: str) -> Entry:
    ending = next((text(run[column]) for column in _ENDINGS if column in run), "ok")
    if ending in _SUCCESSES or measure in _ENDINGS:
        return run[measure]
    return ending if not ending.startswith("ok") else f"{text(run[measure])} ({ending})"


def without_idle_columns(table: Table, kept: Collection[str] = (), says_all_ok: bool = True) -> Table:
    """Leaves out what is the same in every row or follows from the rest, unless the user named it."""
    if ENGINE not in table.columns[: table.keys]:
        return table
    constant = {
        column: text(table.rows[0][index]) for index, column in enumerate(table.columns) if _is_constant(table, column)
    }
    words = {column: _AS_WORDS[column](entry) for column, entry in constant.items() if column in _AS_WORDS}
    idle = set(words)
    if constant.get("Status") == "ok":
        idle.add("Status")
        words |= {"Status": "all ok"} if says_all_ok else {}
    if {entry for entry in table.column("Ratio") if entry} <= {entries.times(1)}:
        idle |= {"Ratio", "Per core"}
    if constant.get("Threads") == "1":  # a starved run is named among the checks
        idle |= {"Per core", "Busy"}
    idle = {column for column in idle if plain_name(column) not in map(plain_name, kept)}
    shorter = table.without_columns(idle)
    said = ", ".join(words[column] for column in words if column in idle)
    return replace(shorter, title=f"{table.title} ({said})" if said else table.title)


def _is_constant(table: Table, column: str) -> bool:
    return len(set(map(text, table.column(column)))) == 1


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
