"""Lays out panels with the legend and notes beneath them, where they cover no data."""

from __future__ import annotations

import math
import re
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.gathering import by_series
from runbench.analysis.series import Series
from runbench.analysis.titles import size_name
from runbench.groups import group
from runbench.plots.finished import WIDTHS, FigureOptions, FinishedFigure
from runbench.plots.labels import Label, place_labels
from runbench.plots.style import highlight, literal, look
from runbench.records.schema import FAULTS
from runbench.reports.accuracy_tables import error_notes
from runbench.reports.prose import listing
from runbench.reports.table import Table
from runbench.reports.timing_checks import measurement_caveats
from runbench.reports.unconverged import MEANING, is_unconverged, unconverged_notes

_PANEL_HEIGHT = {"one": 2.0, "two": 2.5}
_STACK_HEIGHT = 4.2  # of all the panels that share one column and one horizontal axis
_LOWEST_PANEL = 1.0
_COLUMNS_FOR_PANELS = {1: 1, 2: 2, 4: 2}  # in a wide figure; any other number of panels has three
_CHARACTER_WIDTH = 0.56  # of the font size, on average
_MARGIN = 0.03  # inches
_MOST_LEGEND_COLUMNS = 4
_LEGEND_SPACING: dict[str, dict[str, Any]] = {
    "one": {"columnspacing": 0.8, "handlelength": 2.0, "handletextpad": 0.4, "labelspacing": 0.3, "fontsize": 7},
    "two": {"columnspacing": 1.4, "handlelength": 2.6},
}
GREY = "#555555"
_RING: dict[str, Any] = {"color": "black", "marker": "o", "markersize": 11, "fillstyle": "none", "linestyle": "none"}
_IN_CAPTION = {"time": "runtime", "memory": "peak memory", "device": "device memory"}


class NoPanels(Exception):
    """The figure has none of the panels that the user chose. The message lists those that it has."""


def _panel_kind(name: str) -> str:
    """Several of one kind are told apart after a colon."""
    return name.partition(":")[0]


def _chosen_panels(usual: Sequence[str], on_request: Sequence[str], wanted: Sequence[str]) -> list[str]:
    chosen = [name for kind in dict.fromkeys(wanted) for name in (*usual, *on_request) if _panel_kind(name) == kind]
    if wanted and not chosen:
        raise NoPanels(listing(map(_panel_kind, [*usual, *on_request])))
    return chosen or list(usual)


def quantities_of(panels: Iterable[str]) -> str:
    return listing(_IN_CAPTION.get(kind, kind) for kind in map(_panel_kind, panels))


def _thread_counts(cells: list[Cell], sizes: bool) -> str:
    """One series' usual thread count, and the sizes at which another stood in, to follow its name."""
    by_count = group([cell for cell in cells if cell.threads], lambda cell: cell.threads or 1)
    if not by_count:
        return ""
    usual = max(by_count, key=lambda count: len(by_count[count]))
    exceptions = []
    for count, members in by_count.items():
        if count != usual:
            places = [size_name(cell.record) for cell in members] if sizes else [units.plural(len(members), "value")]
            exceptions += [f"{count} at {place}" for place in places]
    words = f", {units.plural(usual, 'thread')}"
    return f"{words} ({', '.join(exceptions)})" if exceptions else words


class Canvas:
    """A figure in the making: its panels by name, and the legend entries, labels and notes gathered so far."""

    def __init__(
        self,
        panels: Sequence[str],
        title: str,
        options: FigureOptions,
        on_request: Sequence[str] = (),
        shares_x: bool = True,
    ) -> None:
        self.title, self.options = title, options
        names = _chosen_panels(panels, on_request, options.panels)
        self.width = WIDTHS[options.width]
        columns = 1 if options.width == "one" else _COLUMNS_FOR_PANELS.get(len(names), 3)
        rows = math.ceil(len(names) / columns)
        self.panel_width = self.width / columns
        self._is_stacked = shares_x and columns == 1 and rows > 1
        self._panels_height = rows * _PANEL_HEIGHT[options.width] * (1.15 if len(names) == 1 else 1)
        if self._is_stacked:
            self._panels_height = min(0.9 * self._panels_height, max(_STACK_HEIGHT, rows * _LOWEST_PANEL))
        self._row_height = self._panels_height / rows
        self.figure = Figure(figsize=(self.width, self._panels_height))
        self._renderer = FigureCanvasAgg(self.figure).get_renderer()  # type: ignore[no-untyped-call]
        self.panels: dict[str, Axes] = {
            name: self.figure.add_subplot(rows, columns, place) for place, name in enumerate(names, start=1)
        }
        self.labels: list[Label] = []
        self.notes: list[str] = []
        self.judged: set[Cell] = set()  # the runs whose errors the figure shows
        self._named: set[str] = set()
        self._series: set[Series] = set()
        self._legend: dict[str, dict[str, Any]] = {}

    def wrap(self, words: str, inches: float, scale: float = 1.0) -> str:
        points = matplotlib.rcParams["font.size"] * scale
        tied = re.sub(r"(threshold|cutoff) ", "\\1\N{NO-BREAK SPACE}", words)
        characters = int(inches * 72 / (points * _CHARACTER_WIDTH))
        lines = textwrap.wrap(tied, characters, break_on_hyphens=False)
        return "\n".join(map(literal, lines))

    def explain(self, words: str, **style: Any) -> None:
        """Adds an entry to the legend, unless it is there already."""
        self._legend.setdefault(words, style)

    def set_panel_title(self, axes: Axes, words: str) -> None:
        axes.set_title(self.wrap(words, self.panel_width - 0.6))

    def explain_hollow(self, words: str) -> None:
        self.explain(words, color=GREY, marker="o", markerfacecolor="white", linestyle="none")

    def explain_series(self, series: Series, words: str) -> None:
        self._series.add(series)
        self.explain(words, **look(series))

    def name_series(
        self, cells: Sequence[Cell], threads: bool = True, panel: str = "", sizes: bool = True, settings: bool = False
    ) -> None:
        """`panel` tells a series from its namesake in an earlier panel that had another thread count."""
        counts = {cell.threads for cell in cells if not cell.series.gpu}
        is_one_count = threads and not panel and len(counts) == 1 and len(by_series(cells)) > 2
        if is_one_count and (count := counts.pop()):
            self.notes.append(f"Each CPU engine has {units.plural(count, 'thread')}.")
        for series, members in by_series(cells).items():
            entry = f"{series.name}, {members[0].setting}" if settings and members[0].setting.name else series.name
            if threads and not is_one_count and not series.gpu:
                entry += _thread_counts(members, sizes)
            if series.name in self._named and entry not in self._legend:
                entry += f" ({panel})"
            self._named.add(series.name)
            is_drawn = any(cell.last_step or cell.status == "timeout" for cell in members)
            if is_drawn:
                self.explain_series(series, entry)

    def note_failures(self, cells: Sequence[Cell]) -> None:
        """Say that something is missing, since a failure gives no bound to draw."""
        if failed := dict.fromkeys(cell.series.name for cell in cells if cell.status in (*FAULTS, "interrupted")):
            self.notes.append(f"Points that failed or were interrupted are not drawn: {'; '.join(failed)}.")

    def ring_unconverged(self, axes: Axes, cell: Cell, x: float) -> None:
        """Mark a run's last value if the run is unconverged, unless the figure shows its error."""
        if cell not in self.judged and cell.value is not None and is_unconverged(cell):
            axes.plot(x, cell.value, **_RING, clip_on=False)
            self.explain(f"unconverged: {MEANING}", **_RING)

    def note_unconverged(self, cells: Sequence[Cell]) -> None:
        self.notes += unconverged_notes(cell for cell in cells if cell not in self.judged)

    def finish(
        self, name: str, caption: str, tables: list[Table], cells: list[Cell], at_equal_settings: bool = True
    ) -> FinishedFigure:
        """At equal settings, methods differ in their errors, so the figure must give those."""
        errors = error_notes(cells) if at_equal_settings else []
        if at_equal_settings:
            self.note_unconverged(cells)
        notes = list(dict.fromkeys([*self.notes, *errors, *measurement_caveats(cells)]))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            if self._is_stacked:
                self._share_x_axis()
            self._lay_out(notes)
            place_labels(self.labels, self._renderer)
        if self.options.highlight:
            self._highlight(self.options.highlight.lower())
        return FinishedFigure(name, self.title, " ".join([caption, *notes]), self.figure, tables, cells, self.options)

    def _share_x_axis(self) -> None:
        *upper, lowest = self.panels.values()
        ends = [end for axes in self.panels.values() for end in axes.get_xlim()]
        for axes in upper:
            axes.set_xlabel("")
            axes.xaxis.set(major_formatter=NullFormatter(), minor_formatter=NullFormatter())
        for axes in (*upper, lowest):
            axes.set(xlim=(min(ends), max(ends)), ylabel=self.wrap(axes.get_ylabel(), self._row_height - 0.1))
        self.figure.align_ylabels()

    def _highlight(self, name: str) -> None:
        """A figure without that engine stays as it is."""
        if chosen := {series.key for series in self._series if name in series.aliases}:
            in_legend = [handle for legend in self.figure.legends for handle in legend.get_lines()]
            drawn = [artist for axes in self.panels.values() for artist in (*axes.lines, *axes.collections)]
            highlight([*drawn, *in_legend], chosen, {series.key for series in self._series} - chosen)

    def _height(self, artist: Artist) -> float:
        """In inches."""
        return float(artist.get_window_extent(self._renderer).height / self.figure.dpi)

    def _lay_out(self, notes: list[str]) -> None:
        """The figure grows to hold its title, legend and notes, so that the panels keep their size."""
        title_height = 0.0
        if words := self.title if self.options.title is True else self.options.title:
            title = self.figure.suptitle(self.wrap(words, self.width - 0.2, 1.2))
            title_height = self._height(title)
        footer = _MARGIN
        if notes:
            lines = "\n".join(self.wrap(note, self.width - 0.1, 0.85) for note in notes)
            inches = self.figure.dpi_scale_trans
            text = self.figure.text(0.06, footer, lines, transform=inches, va="bottom", size="small", color=GREY)
            footer += self._height(text) + _MARGIN
        footer += self._add_legend(bottom=footer)

        total = self._panels_height + footer + title_height
        self.figure.set_figheight(total)
        ConstrainedLayoutEngine(rect=(0, footer / total, 1, 1 - footer / total)).execute(self.figure)

    def _add_legend(self, bottom: float) -> float:
        """In as many columns as fit. Returns its height."""
        handles = [Line2D([], [], **style) for style in self._legend.values()]
        texts = [self.wrap(words, self.width - 0.7) for words in self._legend]
        for columns in range(min(len(handles), _MOST_LEGEND_COLUMNS), 0, -1):
            legend = self.figure.legend(
                handles,
                texts,
                loc="lower center",
                ncols=columns,
                **_LEGEND_SPACING[self.options.width],
                bbox_to_anchor=(self.width / 2, bottom),
                bbox_transform=self.figure.dpi_scale_trans,
                borderaxespad=0,
            )
            width = legend.get_window_extent(self._renderer).width / self.figure.dpi
            if columns == 1 or width < self.width:
                return self._height(legend)
            legend.remove()
        return 0.0
