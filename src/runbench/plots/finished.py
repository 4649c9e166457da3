"""A finished figure, with the numbers and provenance that go in the Markdown file beside it."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from matplotlib.figure import Figure

from runbench.analysis.cells import Cell
from runbench.errors import BadOption, unknown
from runbench.plots.style import styled
from runbench.reports import markdown, prose, tables
from runbench.reports.document import commands_of
from runbench.reports.table import Table

WIDTHS = {"one": 3.4, "two": 7.0}  # inches
MEMORY_KEYS = ("peak_rss_MB", "working_set_MB")
_UNDATED: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


@dataclass(frozen=True)
class FigureOptions:
    width: str = "two"  # columns of a paper
    style: str | None = None  # a Matplotlib style's name or file
    formats: tuple[str, ...] = ("pdf", "png")
    baseline: str | None = None
    memory_key: str = MEMORY_KEYS[0]
    target_error: float | None = None

    def __post_init__(self) -> None:
        choices = [("width", self.width, WIDTHS), ("memory_key", self.memory_key, MEMORY_KEYS)]
        for option, given, known in [*choices, *(("format", form, _UNDATED) for form in self.formats)]:
            if given not in known:
                raise BadOption(option, unknown(option.replace("_", " "), given, known))


@dataclass
class FinishedFigure:
    name: str
    title: str
    caption: str
    figure: Figure
    tables: list[Table]
    cells: list[Cell]
    options: FigureOptions

    def write_image(self, target: Path | IO[bytes], form: str) -> None:
        with styled(self.options.style), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the Markdown file has the exact text
            self.figure.savefig(target, format=form, metadata=_UNDATED[form])

    def save(self, folder: Path, prefix: str = "") -> list[Path]:
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"{prefix}{self.name}.{form}" for form in (*self.options.formats, "md")]
        for path, form in zip(paths, self.options.formats, strict=False):
            self.write_image(path, form)
        paths[-1].write_text(self.notes(), encoding="utf-8")
        return paths

    def notes(self) -> str:
        return markdown.page(
            f"# {markdown.escape(self.title)}",
            markdown.escape(self.caption),
            *map(
                markdown.table, [*self.tables, *tables.failure_tables(self.cells), tables.provenance_table(self.cells)]
            ),
            markdown.bullets("Caveats", prose.caveats(self.cells)),
            f"## Methods\n\n{markdown.escape(prose.methods(self.cells))}",
            markdown.commands(commands_of(self.cells)),
        )
