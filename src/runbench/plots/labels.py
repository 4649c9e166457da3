"""Puts short labels beside points so that they cover neither a marker nor each other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from runbench.plots.style import literal

_DIRECTIONS = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))
_DISTANCES = (4, 12, 22, 34, 48)  # points


class Label(NamedTuple):
    axes: Axes
    x: float
    y: float
    words: str
    colour: str


def place_labels(labels: Sequence[Label], renderer: RendererBase) -> None:
    taken: dict[Axes, list[Bbox]] = {}
    for axes, x, y, words, colour in labels:
        if axes not in taken:
            points = [point for line in axes.lines if line.get_marker() != "None" for point in line.get_xydata()]  # type: ignore[union-attr]
            taken[axes] = [Bbox([at - 3, at + 3]) for at in map(axes.transData.transform, points)]
        frame = axes.get_window_extent()
        for distance, (right, up) in ((distance, way) for distance in _DISTANCES for way in _DIRECTIONS):
            note = axes.annotate(
                literal(words),
                (x, y),
                (right * distance, up * distance),
                textcoords="offset points",
                ha=("center", "left", "right")[right],
                va=("center", "bottom", "top")[up],
                size="small",
                color=colour,
                arrowprops={"arrowstyle": "-", "color": colour, "lw": 0.4, "shrinkA": 0}
                if distance > _DISTANCES[0]
                else None,
            )
            note.update_positions(renderer)
            box = Text.get_window_extent(note).padded(0.5)
            if frame.contains(*box.p0) and frame.contains(*box.p1) and not box.count_overlaps(taken[axes]):
                taken[axes].append(box)
                break
            note.remove()
