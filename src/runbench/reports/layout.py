"""The user's choices for a report's tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from runbench.errors import BadOption, unknown
from runbench.reports.by_engine import by_engine
from runbench.reports.table import ENDINGS, SUCCESSES, Table, text

_COVERAGE = ("Solved", "Did not finish")  # without which a leaderboard's means mislead


@dataclass(frozen=True)
class Layout:
    """Which columns the tables have, which way round they stand, and whether anything goes with them."""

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
            return [by_engine(table, every_column=bool(self.columns)) for table in tables]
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
    warnings = [column for column in ENDINGS if _has_failure(table, column)]
    warnings += [column for column in _COVERAGE if column in table.columns]
    return table.with_columns(list(dict.fromkeys([*table.columns[: table.keys], *measures, *warnings])))


def _has_failure(table: Table, column: str) -> bool:
    return any(text(entry) not in SUCCESSES for entry in table.column(column))
