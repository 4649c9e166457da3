"""A document that pdfLaTeX compiles as it is. Its tables need only booktabs and graphicx."""

from __future__ import annotations

import unicodedata

from runbench.reports.document import Document
from runbench.reports.table import Table, text
from runbench.text import printable

_ROWS_PER_PAGE = 45
_SPECIAL = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}", "-": "-{}", "×": r"$\times$", "–": "--", "†": r"$\dagger$", "≈": r"$\approx$",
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


def table(source: Table) -> str:
    alignment = "".join("r" if numeric else "l" for numeric in source.numeric)
    parts = []
    for start in range(0, len(source.rows), _ROWS_PER_PAGE):
        rows = [
            " & ".join(escape(text(entry)) for entry in row) + r" \\"
            for row in source.rows[start : start + _ROWS_PER_PAGE]
        ]
        parts += [
            r"\begin{table}[htbp]",
            r"\centering",
            rf"\caption{{{escape(source.title)}{' (continued)' if start else ''}}}\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            " & ".join(map(escape, source.columns)) + r" \\",
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}" + ("\n\\clearpage" if len(source.rows) > _ROWS_PER_PAGE else ""),
        ]
    return "\n".join(parts)


def _section(heading: str, paragraphs: list[str]) -> list[str]:
    return [rf"\section*{{{heading}}}", *map(escape, paragraphs)] if paragraphs else []


def render(document: Document) -> str:
    failures = [": ".join(map(text, row)) + "." for failed in document.failures for row in failed.rows]
    tables = [
        table(each) + ("\n\\clearpage" if count % 10 == 0 else "") for count, each in enumerate(document.tables, 1)
    ]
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
