"""Everything that a report says, before it takes a format."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from runbench.analysis.cells import Cell
from runbench.analysis.gathering import competing, make_cells
from runbench.analysis.grouping import problem_key
from runbench.analysis.series import Series
from runbench.analysis.titles import describe
from runbench.garbage import collector_paused
from runbench.records.schema import Record
from runbench.reports import prose, tables
from runbench.reports.accuracy_answer import doubted_references
from runbench.reports.accuracy_tables import accuracy_tables, errors_of, true_values_of
from runbench.reports.answers import answers
from runbench.reports.checks import cross_checks
from runbench.reports.columns import CAUSE
from runbench.reports.entries import text
from runbench.reports.layout import Layout
from runbench.reports.leaderboard_tables import leaderboard_tables
from runbench.reports.references import evidence_tables
from runbench.reports.table import Table
from runbench.reports.timing_checks import measurement_caveats
from runbench.text import Remark
from runbench.verdict.leaderboard import Leaderboard, leaderboards_at_equal_error
from runbench.verdict.questions import Question, known_errors, questions
from runbench.work.wording import without_hash_marks


@dataclass(frozen=True)
class Document:
    """The content that every format shows, so that no two formats can disagree."""

    cells: list[Cell]
    questions: list[Question]
    boards: list[Leaderboard]
    leaderboards: list[Table]
    answers: list[Remark]
    tables: list[Table]
    failures: list[Table]
    caveats: list[Remark]
    methods: str
    provenance: Table
    commands: list[str]
    layout: Layout
    needs_searches: bool  # for a chosen column that only their tables have

    def tables_without_searches(self) -> list[Table]:
        return [table for table in self.tables if self.needs_searches or table.lists != "search"]

    def tables_in_brief(self) -> list[Table]:
        """Beside a leaderboard, every run of every search would bury the rest."""
        return self.tables_without_searches() if self.boards else self.tables

    def tables_for_a_screen(self) -> list[Table]:
        """There a table for each problem would push the leaderboard out of sight."""
        if self.boards and self.layout == Layout():
            return [table for table in self.tables if table.lists is None]
        return self.tables_in_brief()

    def failure_lines(self, causes: bool = True) -> list[str]:
        """The failures for formats whose tables cannot wrap a long cause."""
        lines = []
        for table in self.failures:
            shown = table if causes else table.without_columns([CAUSE])
            lines += [": ".join(map(text, row)) for row in shown.rows]
        return list(dict.fromkeys(lines))

    def users_names(self) -> set[str]:
        records = [cell.record for cell in self.cells]
        names = {name for each in records for name in (each.label, each.circuit, each.model, each.engine_title)}
        return set(filter(None, names | {record.machine.key for record in records}))

    def has_namesakes(self) -> bool:
        """Whether any two problems can be told apart only by the hashes in their titles."""
        records = {problem_key(cell.record): cell.record for cell in self.cells}.values()
        titles = [{describe(record, size=size, atol=False) for record in records} for size in (True, False)]
        return any(len(set(map(without_hash_marks, each))) < len(each) for each in titles)


def commands_of(cells: Sequence[Cell]) -> list[str]:
    """The command lines that made these cells, each once, in the order in which they were run."""
    records = [record for cell in cells for record in cell.records]
    records.sort(key=lambda record: record.started_utc or "")
    return list(dict.fromkeys(record.command_line for record in records if record.command_line))


@collector_paused()
def make_document(
    records: Sequence[Record], target_error: float | None = None, layout: Layout | None = None
) -> Document:
    layout = layout or Layout()
    every_cell = make_cells(records)
    cells = competing(every_cell)
    asked = questions(every_cell, target_error)
    races = [question for question in asked if question.is_race]
    boards = [board for board in leaderboards_at_equal_error(races) if board.is_of_several_problems]
    opening = leaderboard_tables(boards, undecided=sum(not race.reference.is_sure for race in races))
    others = [
        *accuracy_tables(races),
        *evidence_tables(races),
        *tables.result_tables(cells, errors_of(asked), true_values_of(asked)),
        *tables.side_by_side(cells),
        *tables.thread_tables(cells),
    ]
    layout.check([*opening, *others])
    if layout.fragment:
        caveats = cache(lambda *marks: " ".join(measurement_caveats(cells, *marks)))
        opening, others = ([_with_caveats(table, caveats) for table in each] for each in (opening, others))
    return Document(
        cells=cells,
        questions=asked,
        boards=boards,
        leaderboards=layout.applied_to(opening),
        answers=answers(cells, asked),
        tables=layout.applied_to(others),
        failures=tables.failure_tables(cells),
        caveats=[
            *doubted_references(asked),
            *cross_checks(cells, known_errors(asked)),
            *map(Remark, prose.caveats(cells)),
        ],
        methods=prose.methods(cells),
        provenance=tables.provenance_table(cells),
        commands=commands_of(cells),
        layout=layout,
        needs_searches=not layout.is_met_by([table for table in (*opening, *others) if table.lists != "search"]),
    )


def _with_caveats(table: Table, caveats: Callable[[bool, bool], str]) -> Table:
    """Add what limits a table that is to stand alone. A mark is explained only where it occurs."""
    shown = [entry for row in table.rows for entry in row if isinstance(entry, Series)]
    words = caveats(any(series.fault for series in shown), any(series.other_problem for series in shown))
    return replace(table, remark=f"{table.remark} {words}".strip())
