"""Tables on a terminal. Plain text, not Rich's tables, which take seconds over thousands of rows."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from rich.cells import cell_len

from runbench.reports.document import Document
from runbench.reports.entries import Entry, text
from runbench.reports.layout import giving_way, in_parts, without_idle_columns
from runbench.reports.table import Table
from runbench.text import printable

_GAP = "  "
_SHORT_ENTRY = 30  # characters
_LONGEST_NAME = 32
_WIDTH_OF_NOTES = 120


def _printed(source: Table) -> list[list[str]]:
    """Return each column as it is printed, with its heading first."""
    return [[printable(text(entry)) for entry in column] for column in zip(source.headings, *source.rows, strict=True)]


def _fits(source: Table, width: int | None) -> bool:
    gaps = len(_GAP) * (len(source.columns) - 1)
    return not width or sum(max(map(cell_len, column)) for column in _printed(source)) + gaps <= width


def table(source: Table, width: int | None) -> str:
    """Write a table. With a `width`, lesser columns are left out, since a number that is cut or wrapped misleads."""
    fits = partial(_fits, width=width)
    hidden = giving_way(source, lambda column: column.leaves_screen, fits)
    shown = source.without_columns(hidden)
    parts = [shown] if fits(shown) else in_parts(_with_short_names(source), fits)
    if not all(map(fits, parts)):
        lines = [bullets(printable(source.title), [_as_paragraph(source.headings, row) for row in source.rows], width)]
    else:
        lines = [printable(source.title), "\n\n".join(map(_grid, parts))]
        if hidden and len(parts) == 1:
            lines.append(f"(A wider terminal also shows: {', '.join(column.heading.lower() for column in hidden)}.)")
    if source.note:
        lines.append(textwrap.fill(source.note, width or _WIDTH_OF_NOTES))
    return "\n".join(lines)


def _with_short_names(source: Table) -> Table:
    """A problem's name goes on over further lines, so that its figures keep their columns."""
    if not source.columns[0].wraps:
        return source
    rows: list[list[Entry]] = []
    for name, *figures in source.rows:
        first, *others = textwrap.wrap(printable(text(name)), _LONGEST_NAME, subsequent_indent="  ")
        rows.append([first, *figures])
        for line in others:
            rows.append([line, *[""] * len(figures)])
    return replace(source, rows=rows)


def _grid(source: Table) -> str:
    columns = []
    for (heading, *entries), numeric in zip(_printed(source), source.numeric, strict=True):
        width = max(map(cell_len, [heading, *entries]))
        columns.append([_padded(words, width, numeric) for words in (heading, "─" * width, *entries)])
    return "\n".join(_GAP.join(line).rstrip() for line in zip(*columns, strict=True))


def _padded(words: str, width: int, numeric: bool) -> str:
    padding = " " * (width - cell_len(words))
    return padding + words if numeric else words + padding


def _as_paragraph(headings: list[str], row: list[Entry]) -> str:
    """Write one row of a table that cannot be made to fit. A short entry stays on one line with its heading."""
    pieces = []
    for heading, entry in zip(headings, map(text, row), strict=True):
        piece = printable(f"{heading}: {entry}")
        if len(entry) < _SHORT_ENTRY:
            piece = piece.replace(" ", "\N{NO-BREAK SPACE}")
        pieces.append(piece)
    return "; ".join(pieces)


def _bullet(item: str, width: int | None) -> str:
    if not width:
        return f"- {item}"
    return textwrap.fill(item, width, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)


def bullets(heading: str, items: Iterable[object], width: int | None) -> str:
    lines = [_bullet(printable(str(item)), width) for item in items]
    return "\n".join([heading, *lines]) if lines else ""


def render(document: Document, width: int | None = None) -> str:
    def tables(sources: list[Table]) -> list[str]:
        return [table(without_idle_columns(each, document.layout.columns), width) for each in sources]

    shown = document.tables_for_a_screen()
    if document.layout.fragment:
        return "\n\n".join(tables(document.leaderboards + shown)) + "\n"
    scores = [each for each in document.leaderboards if each.lists == "scores"]
    sections = [
        *tables(scores),
        bullets("Answer", document.answers, width),
        *tables([each for each in document.leaderboards if each not in scores] + shown),
        "(A report as md or html has more tables for each problem.)" if shown != document.tables else "",
        bullets("Did not finish", document.failure_lines(), width),
        bullets("Checks", document.caveats, width),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"
