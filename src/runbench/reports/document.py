"""Everything that a report says, before it takes a format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from runbench.analysis.accuracy import Assessment, assessments
from runbench.analysis.cells import Cell, competing, make_cells
from runbench.analysis.checks import cross_checks
from runbench.records.schema import Record
from runbench.reports import prose, tables
from runbench.reports.accuracy_answer import doubted_references
from runbench.reports.accuracy_tables import accuracy_tables, errors_of, evidence_tables, true_values_of
from runbench.reports.answers import answers
from runbench.reports.table import Table, text


@dataclass(frozen=True)
class Document:
    """The content that every format shows, so that no two formats can disagree."""

    cells: list[Cell]
    assessments: list[Assessment]
    answers: list[str]
    tables: list[Table]
    failures: list[Table]
    caveats: list[str]
    methods: str
    provenance: Table
    commands: list[str]

    def failure_lines(self) -> list[str]:
        """The failures for formats whose tables cannot wrap a long cause."""
        lines = []
        for table in self.failures:
            for row in table.rows:
                lines.append(": ".join(map(text, row)))
        return lines


def commands_of(cells: Sequence[Cell]) -> list[str]:
    """The command lines that made these cells, each once, in the order in which they were run."""
    records = [record for cell in cells for record in cell.records]
    records.sort(key=lambda record: record.started_utc or "")
    return list(dict.fromkeys(record.command_line for record in records if record.command_line))


def make_document(records: Sequence[Record], target_error: float | None = None) -> Document:
    every_cell = make_cells(records)
    cells = competing(every_cell)
    assessed = assessments(every_cell, target_error)
    races = [assessment for assessment in assessed if assessment.is_race]
    return Document(
        cells=cells,
        assessments=assessed,
        answers=answers(cells, assessed),
        tables=[
            *tables.result_tables(cells, errors_of(assessed), true_values_of(assessed)),
            *tables.side_by_side(cells),
            *tables.thread_tables(cells),
            *evidence_tables(races),
            *accuracy_tables(races),
        ],
        failures=tables.failure_tables(cells),
        caveats=[*doubted_references(assessed), *cross_checks(cells), *prose.caveats(cells)],
        methods=prose.methods(cells),
        provenance=tables.provenance_table(cells),
        commands=commands_of(cells),
    )
