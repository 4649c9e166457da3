"""The axes and curves that several figures share."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

from runbench import units
from runbench.analysis.cells import Cell, by_series
from runbench.analysis.series import Series
from runbench.analysis.spread import Spread, median_of
from runbench.analysis.titles import size_name
from runbench.groups import group
from runbench.plots.canvas import Canvas
from runbench.plots.style import hollow, literal, look, tint
from runbench.problems.models import MODELS
from runbench.records.schema import LIMITS, Record

REFERENCE: dict[str, Any] = {"color": "#999999", "linewidth": 5, "alpha": 0.45, "zorder": 1.5, "marker": "."}

# In inches.
_Y_LABELS_WIDTH = 0.65
_TICK_CHARACTER_WIDTH = 0.075
_TICK_PADDING = 0.04
_CLOSEST_TICK_LABELS = 0.13


class Marker(NamedTuple):
    """A place on a curve. One with no spread was not measured, and is not drawn."""

    x: float
    spread: Spread | None


def curve(axes: Axes, series: Series, markers: Sequence[Marker], unit: float = 1, bars: bool = True) -> None:
    """Medians, with the range of the repeats as bars or as a band."""
    xs = [marker.x for marker in markers if marker.spread]
    spreads = [marker.spread for marker in markers if marker.spread]
    if not spreads:
        return
    medians = [spread.median / unit for spread in spreads]
    lows = [spread.low / unit for spread in spreads]
    highs = [spread.high / unit for spread in spreads]

    marked = None if bars else _staggered(series, len(xs))
    axes.plot(xs, medians, markevery=marked, **look(series))
    if lows == highs:
        return
    if bars:
        axes.vlines(xs, lows, highs, **tint(series), linewidth=0.8)
    else:
        axes.fill_between(xs, lows, highs, **tint(series), alpha=0.2, linewidth=0)


def _staggered(series: Series, count: int) -> list[int]:
    """About ten places to mark, other ones for each series, so that curves that coincide can be told apart."""
    stride = max(1, count // 10)
    last = count - 1
    return [*range(series.position % stride, last, stride), last]


def ladder(
    canvas: Canvas,
    axes: Axes,
    cells: Sequence[Cell],
    metric: Callable[[Cell], Spread | None],
    lower_bound: Callable[[Cell], float | None],
    unit: float = 1,
) -> None:
    """Against size. A point that hit a limit is hollow, at the least that it would have needed."""
    for series, members in by_series(cells).items():
        finished = [Marker(cell.record.num_qubits, metric(cell)) for cell in members if cell.complete]
        curve(axes, series, finished, unit)

        sizes, bounds = [], []
        for cell in members:
            bound = lower_bound(cell) if cell.status in LIMITS else None
            if bound:
                sizes.append(cell.record.num_qubits)
                bounds.append(bound / unit)
        if bounds:
            _join_to_bound(axes, series, finished, sizes[0], bounds[0], unit)
            # See-through, since engines that time out at one size land on one spot.
            axes.plot(sizes, bounds, **hollow(series, face="none"))
            canvas.explain_hollow("hit a limit: a lower bound")
    size_axis(canvas, axes, cells)


def _join_to_bound(axes: Axes, series: Series, finished: list[Marker], size: int, bound: float, unit: float) -> None:
    """A dotted line from the last smaller size that finished."""
    xs: list[float] = [size]
    ys = [bound]
    for marker in reversed(finished):
        if marker.spread and marker.x < size:
            xs.insert(0, marker.x)
            ys.insert(0, marker.spread.median / unit)
            break
    axes.plot(xs, ys, ":", **tint(series), linewidth=0.8)


def time_bound(cell: Cell) -> float | None:
    """The least that an unfinished cell would have taken: its time limit, or else the time that it had used."""
    return cell.exceeded_timeout_s or median_of(cell.time)


def size_axis(canvas: Canvas, axes: Axes, cells: Sequence[Cell]) -> None:
    """Sizes by name, spaced by the logarithm of the qubit count."""
    names = _size_names(cells)
    low, high = min(names) / 1.15, max(names) * 1.15
    axes.set(xscale="log", xlim=(low, high))
    inches_per_e_fold = (canvas.panel_width - _Y_LABELS_WIDTH) / math.log(high / low)

    def inches_between(smaller: int, larger: int) -> float:
        return inches_per_e_fold * math.log(larger / smaller)

    label_width = _TICK_CHARACTER_WIDTH * max(map(len, names.values())) + _TICK_PADDING
    crowded = any(inches_between(smaller, larger) < label_width for smaller, larger in pairwise(names))
    labelled: list[int] = []
    for qubits in reversed(names):
        if not labelled or inches_between(qubits, labelled[-1]) > _CLOSEST_TICK_LABELS:
            labelled.append(qubits)
    labels = [literal(name) if qubits in labelled else "" for qubits, name in names.items()]
    axes.set_xticks(list(names), labels, rotation=90 if crowded else 0)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(_size_label(cells[0].record))


def _size_names(cells: Sequence[Cell]) -> dict[int, str]:
    """By qubit count, rising. Sizes with one count, such as 4×4 and 8×2, share a tick."""
    by_qubits = group(cells, lambda cell: cell.record.num_qubits)
    names = {}
    for qubits in sorted(by_qubits):
        distinct = dict.fromkeys(size_name(cell.record) for cell in by_qubits[qubits])
        names[qubits] = "/".join(distinct)
    return names


def _size_label(record: Record) -> str:
    if len(record.shape) > 1:
        return "Lattice"
    if record.model in MODELS:
        return MODELS[record.model].size_unit.capitalize()
    return "Qubits"


def step_axis(axes: Axes) -> None:
    axes.set_xlabel("Step")
    axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=True, min_n_ticks=1))


def _plain_tick(tick: float, _position: int) -> str:
    if not 1e-4 <= tick < 1e7:
        return units.threshold(tick)
    if tick >= 1000:
        return f"{tick:,.0f}"
    return f"{tick:g}"


def _ticks_per_decade(decades: float, which: str) -> Sequence[float]:
    """Labels need more room side by side than one above another."""
    if which == "x" and decades > 1.3:
        return (1, 3)
    if decades < 0.8:
        return (1, 1.5, 2, 3, 4, 5, 7)
    return (1, 2, 5)


def log_axis(axes: Axes, label: str, which: str = "y") -> None:
    """Call once the data is drawn. Ticks are plain numbers wherever those are short."""
    axis = axes.yaxis if which == "y" else axes.xaxis
    axis.set_label_text(label)
    low, high = axis.get_data_interval()
    if not 0 < high < math.inf:
        return
    axes.set(**{f"{which}scale": "log"})
    if low > 0 and high / low < 2.5:  # widened, or a small difference would look large
        centre = math.sqrt(low * high)
        axes.set(**{f"{which}lim": (centre / 1.8, centre * 1.8)})

    low, high = axis.get_view_interval()
    decades = math.log10(high / low)
    few_decades = decades < 2.5
    short_numbers = low > 2e-4 and high < 1e5
    if few_decades:
        axis.set_major_locator(LogLocator(subs=_ticks_per_decade(decades, which)))
    if few_decades or short_numbers:
        axis.set_major_formatter(FuncFormatter(_plain_tick))
    axis.set_minor_formatter(NullFormatter())
