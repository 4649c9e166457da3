"""The axes and curves that several figures share."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

from runbench import units
from runbench.analysis.cells import Cell, Spread
from runbench.analysis.series import Series
from runbench.analysis.titles import size_name
from runbench.groups import group
from runbench.plots.canvas import Canvas
from runbench.plots.style import hollow, literal, look
from runbench.problems.models import MODELS
from runbench.records.schema import LIMITS


def curve(
    axes: Axes, series: Series, points: Sequence[tuple[float, Spread | None]], unit: float = 1, bars: bool = True
) -> None:
    """Medians, with the range of the repeats as bars or as a band."""
    known = [(x, spread) for x, spread in points if spread]
    if not known:
        return
    xs, style = [x for x, _ in known], look(series)
    medians, lows, highs = ([spread[part] / unit for _, spread in known] for part in range(3))
    every = max(1, len(xs) // 10)
    # Staggered, so that curves that coincide can still be told apart.
    marked = None if bars else [*range(series.position % every, len(xs) - 1, every), len(xs) - 1]
    axes.plot(xs, medians, markevery=marked, **style)
    if lows != highs and bars:
        axes.vlines(xs, lows, highs, color=style["color"], linewidth=0.8)
    elif lows != highs:
        axes.fill_between(xs, lows, highs, color=style["color"], alpha=0.2, linewidth=0)


def ladder(
    canvas: Canvas,
    axes: Axes,
    cells: Sequence[Cell],
    figure: Callable[[Cell], Spread | None],
    lower_bound: Callable[[Cell], float | None],
    unit: float = 1,
) -> None:
    """Against size. A point that hit a limit is hollow, at the least that it would have needed."""
    for series, members in sorted(group(cells, lambda cell: cell.series).items()):
        finished = [(cell.record.num_qubits, spread) for cell in members if cell.complete and (spread := figure(cell))]
        curve(axes, series, finished, unit)
        bounds = [(c.record.num_qubits, y / unit) for c in members if c.status in LIMITS and (y := lower_bound(c))]
        if bounds:
            before = [(x, spread.median / unit) for x, spread in finished if x < bounds[0][0]][-1:]
            axes.plot(*zip(*before, bounds[0], strict=True), ":", color=look(series)["color"], linewidth=0.8)
            # See-through, since engines that time out at one size land on one spot.
            axes.plot(*zip(*bounds, strict=True), **hollow(series, face="none"))
            canvas.explain_hollow("hit a limit: a lower bound")
    size_axis(canvas, axes, cells)


def time_bound(cell: Cell) -> float | None:
    if cell.status == "timeout" and cell.failure and cell.failure.timeout_s:
        return cell.failure.timeout_s
    return cell.time.median if cell.time else None


def size_axis(canvas: Canvas, axes: Axes, cells: Sequence[Cell]) -> None:
    names = {
        qubits: "/".join(dict.fromkeys(size_name(cell.record) for cell in members))
        for qubits, members in sorted(group(cells, lambda cell: cell.record.num_qubits).items())
    }
    low, high = min(names) / 1.15, max(names) * 1.15
    axes.set(xscale="log", xlim=(low, high))
    inches_per_e_fold = (canvas.panel_width - 0.65) / math.log(high / low)
    gaps = [inches_per_e_fold * math.log(b / a) for a, b in zip(names, list(names)[1:], strict=False)]
    slanted = bool(gaps) and min(gaps) < 0.075 * max(map(len, names.values())) + 0.04
    shown: list[int] = []
    for qubits in reversed(names):
        if not shown or inches_per_e_fold * math.log(shown[-1] / qubits) > 0.13:
            shown.append(qubits)
    axes.set_xticks(
        list(names),
        [literal(name) if qubits in shown else "" for qubits, name in names.items()],
        rotation=90 if slanted else 0,
    )
    axes.xaxis.set_minor_locator(NullLocator())
    model = cells[0].record.model
    axes.set_xlabel(
        "Lattice" if model == "tfim" else (MODELS[model].size_unit if model in MODELS else "qubits").capitalize()
    )


def step_axis(axes: Axes) -> None:
    axes.set_xlabel("Step")
    axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=True, min_n_ticks=1))


def _plain_tick(tick: float, _position: int) -> str:
    return units.threshold(tick) if not 1e-4 <= tick < 1e7 else f"{tick:,.0f}" if tick >= 1000 else f"{tick:g}"


def log_axis(axes: Axes, label: str, which: str = "y") -> None:
    """Call once the data is drawn. Ticks are plain numbers wherever those are short."""
    axis = axes.yaxis if which == "y" else axes.xaxis
    axis.set_label_text(label)
    low, high = axis.get_data_interval()
    if not 0 < high < math.inf:
        return
    axes.set(**{f"{which}scale": "log"})
    if low > 0 and high / low < 2.5:
        axes.set(**{f"{which}lim": (math.sqrt(low * high) / 1.8, math.sqrt(low * high) * 1.8)})
    low, high = axis.get_view_interval()
    decades = math.log10(high / low)
    crowded = which == "x" and decades > 1.3
    if decades < 2.5:
        subs = (1, 3) if crowded else (1, 1.5, 2, 3, 4, 5, 7) if decades < 0.8 else (1, 2, 5)
        axis.set_major_locator(LogLocator(subs=subs))
    if decades < 2.5 or (low > 2e-4 and high < 1e5):
        axis.set_major_formatter(FuncFormatter(_plain_tick))
    axis.set_minor_formatter(NullFormatter())
