"""The horizontal axis of a sweep."""

from __future__ import annotations

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, MultipleLocator

from runbench.plots.style import literal
from runbench.records.schema import Record
from runbench.work.axes import Axis
from runbench.work.wording import exact_number

_WIDEST_LINEAR_SPAN = 50  # of values that are all positive
_MOST_TICKS = 8


class SweptAxis:
    """Logarithmic for values that span decades. No cutoff stands one place beyond the largest."""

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
