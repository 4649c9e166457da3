"""Tables on a terminal. Plain text, not Rich's tables, which take seconds over thousands of rows."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

from rich.cells import cell_len

from runbench.reports.document import Document
from runbench.reports.table import Table, text
from runbench.text import printable

_FIRST_TO_GO = ("Per core", "Process peak", "Value", "Busy", "Baseline", "Ratio", "Threads")
_GAP = "  "


def table(source: Table, width: int | None) -> str:
    """With a `width`, lesser columns are left out, since a number that is cut or wrapped misleads."""
    cells = [
        [printable(column) for column in source.columns],
        *([printable(text(e)) for e in row] for row in source.rows),
    ]
    widths = [max(cell_len(row[index]) for row in cells) for index in range(len(source.columns))]
    shown, numeric, hidden = list(range(len(widths))), source.numeric, []

    def exceeds(limit: int) -> bool:
        return sum(widths[index] + len(_GAP) for index in shown) - len(_GAP) > limit

    for column in _FIRST_TO_GO:
        if width and column in source.columns and exceeds(width):
            shown.remove(source.columns.index(column))
            hidden.append(column.lower())

    if width and exceeds(width):
        return _stacked(source.title, cells, width)

    def line(row: list[str]) -> str:
        pads = [" " * (widths[index] - cell_len(row[index])) for index in shown]
        return _GAP.join(
            pad + row[i] if numeric[i] else row[i] + pad for i, pad in zip(shown, pads, strict=True)
        ).rstrip()

    rule = _GAP.join("─" * widths[index] for index in shown)
    footer = [f"(A wider terminal also shows: {', '.join(hidden)}.)"] if hidden else []
    return "\n".join([printable(source.title), line(cells[0]), rule, *map(line, cells[1:]), *footer])


def _stacked(title: str, cells: list[list[str]], width: int) -> str:
    """A paragraph per row, for a table that cannot be made to fit."""
    columns, *rows = cells
    tie = str.maketrans(" ", "\N{NO-BREAK SPACE}")
    items = [
        "; ".join(
            f"{column}: {entry}".translate(tie if len(entry) < 30 else {})
            for column, entry in zip(columns, row, strict=True)
        )
        for row in rows
    ]
    return bullets(printable(title), items, width)


def bullets(heading: str, items: Iterable[str], width: int | None) -> str:
    lines = [
        textwrap.fill(item, width, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
        if width
        else f"- {item}"
        for item in map(printable, items)
    ]
    return "\n".join([heading, *lines]) if lines else ""


def render(document: Document, width: int | None = None) -> str:
    failures = [": ".join(map(text, row)) for failed in document.failures for row in failed.rows]
    sections = [
        *(table(each, width) for each in document.tables),
        bullets("Did not finish", failures, width),
        bullets("Checks", document.caveats, width),
        bullets("Answer", document.answers, width),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"
