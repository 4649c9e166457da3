"""Puts short labels beside points so that they cover neither the data nor each other."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from runbench.plots.style import literal

_DIRECTIONS = ((1, 0), (0, 1), (0, -1), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))
_DISTANCES = (5, 12, 22, 34, 48)  # points


class Label(NamedTuple):
    axes: Axes
    x: float
    y: float
    words: str
    colour: str
    needed: bool  # worth a leader line when there is no room beside its point


def place_labels(labels: Sequence[Label], renderer: RendererBase) -> None:
    boxes: dict[Axes, list[Bbox]] = {}
    for axes, x, y, words, colour, needed in sorted(labels, key=lambda label: not label.needed):
        paths = [(line, line.get_transform().transform_path(line.get_path())) for line in axes.lines]
        if axes not in boxes:
            markers = [at for line, path in paths if line.get_marker() != "None" for at, _ in path.iter_segments()]
            boxes[axes] = [Bbox([at - 3, at + 3]) for at in markers]
        curves = [path for line, path in paths if line.get_linestyle() != "None"]
        for distance, (right, up) in product(_DISTANCES if needed else _DISTANCES[:1], _DIRECTIONS):
            leader = {"arrowstyle": "-", "color": colour, "lw": 0.4, "shrinkA": 0}
            note = axes.annotate(
                literal(words),
                (x, y),
                (right * distance, up * distance),
                textcoords="offset points",
                ha=("center", "left", "right")[right],
                va=("center", "bottom", "top")[up],
                size="small",
                color=colour,
                arrowprops=leader if distance > _DISTANCES[0] else None,
            )
            note.update_positions(renderer)
            box = Text.get_window_extent(note, renderer).padded(0.5)
            if _is_free(box, axes.get_window_extent(), boxes[axes], curves):
                boxes[axes].append(box)
                break
            note.remove()


def _is_free(box: Bbox, frame: Bbox, boxes: list[Bbox], curves: list[Path]) -> bool:
    inside = frame.contains(*box.p0) and frame.contains(*box.p1)
    return inside and not box.count_overlaps(boxes) and not any(c.intersects_bbox(box, filled=False) for c in curves)
