"""A document that pdfLaTeX compiles as it is. Its tables need only booktabs and graphicx."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable

from runbench.reports.document import Document
from runbench.reports.table import Entry, Table, text
from runbench.text import printable

_ROWS_PER_PAGE = 45
_MOST_WAITING_FLOATS = 10  # LaTeX stops if too many wait for a page
_SPECIAL = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}", "-": "-{}", "×": r"$\times$", "–": "--", "†": r"$\dagger$",
    "≥": r"$\geq$",
    "‡": r"$\ddagger$", "≈": r"$\approx$",
    "⟨": r"$\langle$", "⟩": r"$\rangle$", "…": r"\ldots{}", "θ": r"$\theta$", "π": r"$\pi$", "ß": r"\ss{}",
    "ø": r"\o{}", "ł": r"\l{}",
}  # fmt: skip
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def _character(character: str) -> str:
    if character in _SPECIAL or character.isascii():
        return _SPECIAL.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"(U+{ord(character):04X})"  # pdfLaTeX stops at a character that it has no font for


def escape(words: str) -> str:
    return "".join(map(_character, printable(words)))


def _line(entries: Iterable[str]) -> str:
    return " & ".join(map(escape, entries)) + r" \\"


def _float(source: Table, rows: list[list[Entry]], caption: str) -> str:
    alignment = "".join("r" if numeric else "l" for numeric in source.numeric)
    body = [_line(map(text, row)) for row in rows]
    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        rf"\caption{{{caption}}}\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _line(source.columns),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines)


def table(source: Table) -> str:
    """A float cannot break across pages, so a long table becomes one float a page."""
    parts = []
    for start in range(0, len(source.rows), _ROWS_PER_PAGE):
        caption = escape(source.title)
        if start:
            caption += " (continued)"
        parts.append(_float(source, source.rows[start : start + _ROWS_PER_PAGE], caption))
        if len(source.rows) > _ROWS_PER_PAGE:
            parts.append(r"\clearpage")
    return "\n".join(parts)


def _section(heading: str, paragraphs: list[str]) -> list[str]:
    if not paragraphs:
        return []
    return [rf"\section*{{{heading}}}", *map(escape, paragraphs)]


def render(document: Document) -> str:
    failures = [f"{line}." for line in document.failure_lines()]
    tables = []
    for count, source in enumerate(document.tables, start=1):
        tables.append(table(source))
        if count % _MOST_WAITING_FLOATS == 0:
            tables[-1] += "\n\\clearpage"
    sections = [
        "\\documentclass{article}\n\\usepackage[margin=2cm]{geometry}\n\\usepackage{booktabs,graphicx}",
        r"\begin{document}",
        *_section("Answer", document.answers),
        *tables,
        *_section("Points that did not finish", failures),
        *_section("Checks and caveats", document.caveats),
        *_section("Methods", [document.methods]),
        r"\end{document}",
    ]
    return "\n\n".join(sections) + "\n"
