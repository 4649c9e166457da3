"""A document that pdfLaTeX compiles as it is, or a fragment of tables. They need only booktabs."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from runbench.reports.columns import ERROR, REFERENCE, VALUE, Column
from runbench.reports.document import Document
from runbench.reports.entries import Entry, Number, Phrase, Prose, text
from runbench.reports.layout import giving_way, in_parts, without_idle_columns
from runbench.reports.table import Table
from runbench.reports.typesetting import SYMBOLS, Typesetter, escape, symbol, typeset_number
from runbench.work.wording import without_hash_marks

_ROWS_PER_PAGE = 45
_MOST_WAITING_FLOATS = 10  # LaTeX stops if too many wait for a page

# In points.
_PAGE_WIDTH = 470
_NARROWEST_PAGE = 345  # of the class `article`
_COLUMN_WIDTH = 240  # in a journal of two
_CHARACTER_WIDTH = 4.2  # at \footnotesize, on average
_PADDING = 3.5  # on each side of a column

_LONGEST_LINE = 30  # characters of an entry
_SHORTEST_HEADING_LINE = 7
_EXTRA_FOR_POWER = 4  # characters, since 1.2e-05 is set with a times sign and a ten


def _heading_lines(table: Table, column: Column[Any]) -> list[str]:
    """A heading is broken, where it can be, to the width of its entries."""
    tied = replace(column, detail=column.detail.replace(" ", "\N{NO-BREAK SPACE}")).heading
    width = max(_SHORTEST_HEADING_LINE, _entries_width(table, column), *map(len, tied.split(" ")))
    return textwrap.wrap(tied, min(width, _LONGEST_LINE), break_on_hyphens=False) or [""]


def _entries_width(table: Table, column: Column[Any]) -> int:
    return min(_LONGEST_LINE, max(map(_entry_width, set(table.column(column)))))


def _entry_width(entry: Entry) -> int:
    if isinstance(entry, Phrase):
        return sum(map(_entry_width, entry.pieces))
    has_factor_and_power = isinstance(entry, Number) and bool(entry.exponent) and "." in entry.digits
    return len(text(entry)) + _EXTRA_FOR_POWER * has_factor_and_power


def _width(table: Table) -> float:
    characters = [
        max(_entries_width(table, column), *map(len, _heading_lines(table, column))) for column in table.columns
    ]
    return sum(_CHARACTER_WIDTH * count + 2 * _PADDING for count in characters)


def _with_usual_columns(table: Table) -> Table:
    """Let lesser columns give way, so that most tables fit any page.

    A value stays beside a reference. Without one, an error says more than the value does.
    """
    has_reference = REFERENCE in table.columns
    if ERROR in table.columns and not has_reference:
        table = table.without_columns([VALUE])
    table = table.without_columns([column for column in table.columns if column.for_diagnosis])

    def turn(column: Column[Any]) -> int:
        return 0 if column is VALUE and has_reference else column.leaves_page

    return table.without_columns(giving_way(table, turn, lambda rest: _width(rest) <= _NARROWEST_PAGE))


class _Writer:
    """Writes one document. It keeps the labels that it has given, since none may stand twice."""

    def __init__(self, document: Document) -> None:
        self.layout = document.layout
        names = document.users_names()
        self._typeset = Typesetter(names)
        self._needs_hashes = document.has_namesakes() or any(
            without_hash_marks(f" {name}") != f" {name}" for name in names
        )
        self._labels: Counter[str] = Counter()

    def words(self, words: str) -> str:
        return self._typeset(words if self._needs_hashes else without_hash_marks(words))

    def section(self, heading: str, paragraphs: list[str]) -> list[str]:
        return [rf"\section*{{{heading}}}", *map(self.words, paragraphs)] if paragraphs else []

    def floats(self, source: Table) -> Iterator[str]:
        """A float cannot break across pages, so a table that is too long or too wide becomes several."""
        shown = without_idle_columns(source, self.layout.columns, says_all_ok=False)
        if not self.layout.columns and not self.layout.engines_as_columns:
            shown = _with_usual_columns(shown)
        caption = self.words(shown.title)
        parts = in_parts(shown, lambda part: _width(part) <= _PAGE_WIDTH)
        ending = f". {self.words(shown.note)}".rstrip()
        for part in parts:
            kind = "table*" if self.layout.fragment and _width(part) > _COLUMN_WIDTH else "table"
            head = self._head(part)
            for start in range(0, len(part.rows), _ROWS_PER_PAGE):
                rows = part.rows[start : start + _ROWS_PER_PAGE]
                yield self._float(kind, head, rows, caption + ending, self._label(source))
                ending = " (continued)."

    def _label(self, source: Table) -> str:
        """From the title, so that it stays the same when the report is made again."""
        words = re.findall(r"[a-z0-9]+(?:\.\d+)?", without_hash_marks(source.title).lower().replace("×", "x"))
        name = "-".join(word for word in words if word not in ("a", "an", "of", "on", "to", "the", "for"))
        self._labels[name] += 1
        return f"tab:{name}" if self._labels[name] == 1 else f"tab:{name}:{self._labels[name]}"

    def _head(self, source: Table) -> list[str]:
        """Return the lines that open the tabular, which are the same on every page of a long table."""
        alignment = ["r" if numeric else "l" for numeric in source.numeric]
        headings = [self._heading(source, *each) for each in zip(source.columns, alignment, strict=True)]
        return [rf"\begin{{tabular}}{{@{{}}{''.join(alignment)}@{{}}}}", r"\toprule", " & ".join(headings) + r" \\"]

    def _float(self, kind: str, head: list[str], rows: list[list[Entry]], caption: str, label: str) -> str:
        lines = [
            rf"\begin{{{kind}}}[{'tp' if kind == 'table*' else 'htbp'}]",
            rf"\caption{{{caption}}}",
            rf"\label{{{label}}}",
            rf"\smallskip\centering\footnotesize\setlength{{\tabcolsep}}{{{_PADDING}pt}}",
            *head,
            r"\midrule",
            *(" & ".join(map(self._entry, row)) + r" \\" for row in rows),
            r"\bottomrule",
            r"\end{tabular}",
            rf"\end{{{kind}}}",
        ]
        return "\n".join(lines)

    def _heading(self, source: Table, column: Column[Any], alignment: str) -> str:
        if column.is_parameter and column.name in SYMBOLS:
            return f"${symbol(column.name)}$"
        lines = list(map(escape, _heading_lines(source, column)))
        stacked = r"\\".join(lines)
        return stacked if len(lines) == 1 else rf"\shortstack[{alignment}]{{{stacked}}}"

    def _entry(self, entry: Entry) -> str:
        if len(text(entry)) <= _LONGEST_LINE:
            return self._set(entry)
        return rf"\parbox[t]{{{_LONGEST_LINE * _CHARACTER_WIDTH:.0f}pt}}{{\raggedright {self._set(entry)}\strut}}"

    def _set(self, entry: Entry) -> str:
        if isinstance(entry, Number):
            return typeset_number(entry)
        if isinstance(entry, Phrase):
            return "".join(map(self._set, entry.pieces))
        return self.words(entry.words) if isinstance(entry, Prose) else escape(text(entry))


def _with_page_breaks(floats: list[str]) -> Iterator[str]:
    for count, each in enumerate(floats, start=1):
        yield f"{each}\n\\clearpage" if count % _MOST_WAITING_FLOATS == 0 else each


def render(document: Document) -> str:
    """Only what the records show: advice on what to run next is left out."""
    writer = _Writer(document)
    leaderboards = [each for table in document.leaderboards for each in writer.floats(table)]
    floats = [each for table in document.tables_without_searches() for each in writer.floats(table)]
    if document.layout.fragment:
        return "\n\n".join([r"% These tables need \usepackage{booktabs}.", *leaderboards, *floats]) + "\n"
    failures = [] if document.boards else document.failure_lines(causes=False)  # a leaderboard accounts for them
    sections = [
        "\\documentclass{article}\n\\usepackage[margin=2cm]{geometry}\n\\usepackage{booktabs}",
        "\\begin{document}\n\\sloppy",
        *_with_page_breaks(leaderboards),
        *writer.section("Answer", [answer.fact for answer in document.answers]),
        *_with_page_breaks(floats),
        *writer.section("Points that did not finish", [f"{line}." for line in failures]),
        *writer.section("Checks and caveats", [caveat.fact for caveat in document.caveats]),
        *writer.section("Methods", [document.methods]),
        r"\end{document}",
    ]
    return "\n\n".join(sections) + "\n"
