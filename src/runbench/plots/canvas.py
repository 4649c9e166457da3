"""Lays out panels with the legend and notes beneath them, where they cover no data."""

from __future__ import annotations

import math
import re
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.checks import conditions_of
from runbench.analysis.titles import size_name
from runbench.groups import group
from runbench.plots.finished import WIDTHS, FigureOptions, FinishedFigure
from runbench.plots.labels import Label, place_labels
from runbench.plots.style import literal, look
from runbench.reports.table import Table

_PANEL_HEIGHT = {"one": 2.0, "two": 2.5}
_CHARACTER_WIDTH = 0.56  # of the font size, on average
GREY = "#555555"


class Canvas:
    def __init__(self, panels: int, title: str, options: FigureOptions) -> None:
        self.title, self.options = title, options
        self.width = WIDTHS[options.width]
        columns = 1 if options.width == "one" else 2 if panels == 4 else min(panels, 3)
        rows = math.ceil(panels / columns)
        self.panel_width = self.width / columns
        self._panels_height = rows * _PANEL_HEIGHT[options.width] * (1.15 if panels == 1 else 1)
        self.figure = Figure(figsize=(self.width, self._panels_height))
        self._renderer = FigureCanvasAgg(self.figure).get_renderer()  # type: ignore[no-untyped-call]
        self.axes: list[Axes] = [self.figure.add_subplot(rows, columns, index + 1) for index in range(panels)]
        self.labels: list[Label] = []
        self.notes: list[str] = []
        self._named: set[str] = set()
        self._entries: dict[str, dict[str, Any]] = {}

    def wrap(self, words: str, inches: float, scale: float = 1.0) -> str:
        points = matplotlib.rcParams["font.size"] * scale
        tied = re.sub(r"(threshold|cutoff) ", "\\1\N{NO-BREAK SPACE}", words)
        lines = textwrap.wrap(tied, int(inches * 72 / (points * _CHARACTER_WIDTH)), break_on_hyphens=False)
        return "\n".join(map(literal, lines))

    def explain(self, words: str, **style: Any) -> None:
        self._entries.setdefault(words, style)

    def explain_hollow(self, words: str) -> None:
        self.explain(words, color=GREY, marker="o", markerfacecolor="white", linestyle="none")

    def name_series(self, cells: Sequence[Cell], threads: bool = True, panel: str = "") -> None:
        """`panel` tells a series from its namesake in an earlier panel that had another thread count."""
        for series, members in sorted(group(cells, lambda cell: cell.series).items()):
            counts = group((cell for cell in members if cell.threads), lambda cell: cell.threads or 1)
            shown = ""
            if threads and counts and not series.gpu:
                usual = max(counts, key=lambda count: len(counts[count]))
                others = [f"{n} at {size_name(cell.record)}" for n in counts if n != usual for cell in counts[n]]
                shown = f", {units.plural(usual, 'thread')}" + (f" ({', '.join(others)})" if others else "")
            if series.name + shown not in self._entries and series.name in self._named:
                shown += f" ({panel})"
            self._named.add(series.name)
            if any(cell.last_step or cell.status == "timeout" for cell in members):
                self.explain(series.name + shown, **look(series))

    def finish(self, name: str, caption: str, tables: list[Table], cells: list[Cell]) -> FinishedFigure:
        notes = list(dict.fromkeys([*self.notes, *conditions_of(cells)]))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self._lay_out(notes)
            place_labels(self.labels, self._renderer)
        return FinishedFigure(name, self.title, " ".join([caption, *notes]), self.figure, tables, cells, self.options)

    def _lay_out(self, notes: list[str]) -> None:
        figure, inches = self.figure, self.figure.dpi_scale_trans

        def height(artist: Any) -> float:
            return float(artist.get_window_extent(self._renderer).height / figure.dpi)

        title = figure.suptitle(self.wrap(self.title, self.width - 0.2, 1.2)) if self.title else None
        footer = 0.03
        if notes:
            words = "\n".join(self.wrap(note, self.width - 0.1, 0.85) for note in notes)
            footer += (
                height(figure.text(0.06, footer, words, transform=inches, va="bottom", size="small", color=GREY)) + 0.03
            )
        handles = [Line2D([], [], **style) for style in self._entries.values()]
        texts = [self.wrap(words, self.width - 0.7) for words in self._entries]
        for columns in range(min(len(handles), 4), 0, -1):
            anchor = {"bbox_to_anchor": (self.width / 2, footer), "bbox_transform": inches, "borderaxespad": 0}
            legend = figure.legend(
                handles, texts, loc="lower center", ncols=columns, columnspacing=1.4, handlelength=2.6, **anchor
            )
            if columns == 1 or legend.get_window_extent(self._renderer).width / figure.dpi < self.width:
                footer += height(legend)
                break
            legend.remove()
        total = self._panels_height + footer + (height(title) if title else 0)
        figure.set_figheight(total)
        ConstrainedLayoutEngine(rect=(0, footer / total, 1, 1 - footer / total)).execute(figure)
