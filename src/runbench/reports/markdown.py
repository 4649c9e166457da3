from __future__ import annotations

import re
from collections.abc import Iterable

from runbench.reports.document import Document
from runbench.reports.table import Table, text
from runbench.text import printable

_MARKUP = re.compile(r"[\\`*\[\]<>|&$~!#@]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//)|(?<=www)\.")


def escape(words: str) -> str:
    return _MARKUP.sub(lambda match: f"\\{match[0]}", printable(words))


def table(source: Table) -> str:
    rule = ["---:" if numeric else "---" for numeric in source.numeric]
    rows = [map(escape, source.columns), rule, *([escape(text(entry)) for entry in row] for row in source.rows)]
    return f"## {escape(source.title)}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def bullets(heading: str, items: Iterable[str]) -> str:
    lines = "\n".join(f"- {escape(item)}" for item in items)
    return lines and f"## {heading}\n\n{lines}"


def commands(lines: Iterable[str]) -> str:
    block = "\n".join(f"    {printable(line)}" for line in lines)
    return block and f"## Reproduce\n\n{block}"


def page(*sections: str) -> str:
    return "\n\n".join(filter(None, sections)) + "\n"


def render(document: Document) -> str:
    return page(
        "# Benchmark report",
        bullets("Answer", document.answers),
        *map(table, document.tables + document.failures),
        bullets("Checks and caveats", document.caveats),
        f"## Methods\n\n{escape(document.methods)}",
        table(document.provenance) if document.provenance.rows else "",
        commands(document.commands),
    )
