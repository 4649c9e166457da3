"""The scales, ticks and labels of the axes of every figure."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, MultipleLocator, NullFormatter, NullLocator

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.titles import size_name
from runbench.groups import group
from runbench.plots.canvas import Canvas
from runbench.plots.style import literal
from runbench.problems.models import MODELS
from runbench.records.schema import Record
from runbench.work.axes import Axis
from runbench.work.wording import exact_number

_WIDEST_LINEAR_SPAN = 50  # of values that are all positive
_MOST_TICKS = 8


# In inches.
_Y_LABELS_WIDTH = 0.65
_TICK_CHARACTER_WIDTH = 0.075
_TICK_PADDING = 0.04
_CLOSEST_TICK_LABELS = 0.13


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
    return MODELS[record.model].size_unit.capitalize() if record.model in MODELS else "Qubits"


def _plain_tick(tick: float, _position: int) -> str:
    if not 1e-4 <= tick < 1e7:
        return units.threshold(tick)
    return f"{tick:,.0f}" if tick >= 1000 else f"{tick:g}"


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


class SweptAxis:
    """The horizontal axis of a sweep, which is logarithmic for values that span decades.

    The runs that have no cutoff stand one place beyond the largest.
    """

    def __init__(self, axis: Axis, records: Sequence[Record]) -> None:
        self.axis = axis
        values = {axis.value_in(record) for record in records}
        self._has_none = math.inf in values
        self._finite = sorted(values - {math.inf})
        span = self._finite[-1] - self._finite[0]
        self._place_of_none = self._finite[-1] + max(1.0, span / max(1, len(self._finite) - 1))

    def position(self, record: Record) -> float:
        return min(self.axis.value_in(record), self._place_of_none)

    def finish(self, axes: Axes) -> None:
        axes.set_xlabel(literal(self.axis.name))
        values = self._finite
        low, high = values[0], self._place_of_none if self._has_none else values[-1]
        if self._is_logarithmic():
            margin = (high / low) ** 0.04
            axes.set(xscale="log", xlim=(low / margin, high * margin))
            return
        axes.set_xlim(low - 0.04 * (high - low), high + 0.04 * (high - low))
        if self._has_none:
            ticks = values[:: math.ceil(len(values) / _MOST_TICKS)]
            axes.set_xticks([*ticks, self._place_of_none], [*map(exact_number, ticks), "none"])
        elif all("π" in exact_number(value) for value in (low, high) if value):
            stride = math.pi * 2 ** math.ceil(math.log2((high - low) / math.pi / 4) - 1e-9)
            axes.xaxis.set_major_locator(MultipleLocator(stride))
            axes.xaxis.set_major_formatter(FuncFormatter(lambda tick, _: exact_number(round(tick / stride) * stride)))
        else:
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=all(value == int(value) for value in values)))

    def _is_logarithmic(self) -> bool:
        """Evenly spaced values stay on a linear axis, however close to 0 they begin."""
        values = self._finite
        if self._has_none or len(values) < 3 or values[0] <= 0 or values[-1] < _WIDEST_LINEAR_SPAN * values[0]:
            return False
        return values[-1] - values[-2] > 2 * (values[1] - values[0])
