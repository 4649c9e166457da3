"""A finished figure, with the numbers and provenance that go in the Markdown file beside it."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from matplotlib.figure import Figure

from runbench.analysis.cells import Cell
from runbench.errors import BadOption, unknown
from runbench.plots.style import styled
from runbench.reports import markdown, prose
from runbench.reports.document import commands_of
from runbench.reports.table import Table
from runbench.reports.tables import failure_tables, provenance_table

WIDTHS = {"one": 3.4, "two": 7.0}  # inches
PANELS = ("time", "memory", "terms", "value", "error", "device", "speedup", "efficiency", "pauli", "majorana")
MEMORY_KEYS = ("peak_rss_MB", "working_set_MB")
_UNDATED: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


def _require_known(option: str, given: str, known: Collection[str]) -> None:
    if given not in known:
        raise BadOption(option, unknown(option.replace("_", " "), given, known))


@dataclass(frozen=True)
class FigureOptions:
    """The user's choices, checked before anything is drawn."""

    width: str = "two"  # columns of a paper
    style: str | None = None  # a Matplotlib style's name or file
    formats: tuple[str, ...] = ("pdf", "png")
    baseline: str | None = None
    memory_key: str = MEMORY_KEYS[0]
    target_error: float | None = None
    panels: Sequence[str] = ()  # in their order; by default all that a figure usually has
    title: bool | str = True  # or the user's own
    highlight: str | None = None  # an engine or a label

    def __post_init__(self) -> None:
        _require_known("width", self.width, WIDTHS)
        _require_known("memory_key", self.memory_key, MEMORY_KEYS)
        for form in self.formats:
            _require_known("format", form, _UNDATED)
        if isinstance(self.panels, str):
            object.__setattr__(self, "panels", (self.panels,))
        for panel in self.panels:
            if panel not in PANELS:
                raise BadOption("panels", unknown("panel", panel, PANELS))


@dataclass
class FinishedFigure:
    """A figure, with the numbers and the cells that it was drawn from."""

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
        paths = []
        for form in self.options.formats:
            image = folder / f"{prefix}{self.name}.{form}"
            self.write_image(image, form)
            paths.append(image)
        notes = folder / f"{prefix}{self.name}.md"
        notes.write_text(self.notes(), encoding="utf-8")
        return [*paths, notes]

    def notes(self) -> str:
        all_tables = [*self.tables, *failure_tables(self.cells), provenance_table(self.cells)]
        return markdown.page(
            f"# {markdown.escape(self.title)}",
            markdown.escape(self.caption),
            *map(markdown.table, all_tables),
            markdown.bullets("Caveats", prose.caveats(self.cells)),
            f"## Methods\n\n{markdown.escape(prose.methods(self.cells))}",
            markdown.commands(commands_of(self.cells)),
        )
