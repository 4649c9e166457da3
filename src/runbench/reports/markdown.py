"""A report as Markdown, in which users' text stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable

from runbench.reports.document import Document
from runbench.reports.entries import text
from runbench.reports.table import Table
from runbench.text import printable

_MARKUP = re.compile(r"[\\`*\[\]<>|&$~!#@]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//)|(?<=www)\.")


def escape(words: str) -> str:
    return _MARKUP.sub(lambda match: f"\\{match[0]}", printable(words))


def _line(entries: Iterable[str]) -> str:
    return f"| {' | '.join(entries)} |"


def table(source: Table) -> str:
    alignments = ["---:" if numeric else "---" for numeric in source.numeric]
    lines = [f"## {escape(source.title)}", "", _line(map(escape, source.headings)), _line(alignments)]
    for row in source.rows:
        lines.append(_line(escape(text(entry)) for entry in row))
    return "\n".join([*lines, "", escape(source.note)] if source.note else lines)


def _section(heading: str, lines: list[str]) -> str:
    """Put lines under a heading, or return nothing if there are none."""
    return "\n".join([f"## {heading}", "", *lines]) if lines else ""


def bullets(heading: str, items: Iterable[object]) -> str:
    return _section(heading, [f"- {escape(str(item))}" for item in items])


def commands(lines: Iterable[str]) -> str:
    return _section("Reproduce", [f"    {printable(line)}" for line in lines])


def page(*sections: str) -> str:
    return "\n\n".join(filter(None, sections)) + "\n"


def render(document: Document) -> str:
    if document.layout.fragment:
        return page(*map(table, document.leaderboards + document.tables_in_brief()))
    return page(
        "# Benchmark report",
        *map(table, document.leaderboards),
        bullets("Answer", document.answers),
        *map(table, document.tables + document.failures),
        bullets("Checks and caveats", document.caveats),
        f"## Methods\n\n{escape(document.methods)}",
        table(document.provenance) if document.provenance.rows else "",
        commands(document.commands),
    )
