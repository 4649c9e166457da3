"""Puts short labels beside points so that they cover neither the data nor each other."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

from runbench.plots.style import literal

_DIRECTIONS = ((1, 0), (0, 1), (0, -1), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))  # right and up; the best first
_DISTANCES = (5, 12, 22, 34, 48)  # points


class Label(NamedTuple):
    """Words to put beside a point, in data coordinates."""

    axes: Axes
    x: float
    y: float
    words: str
    colour: str
    needed: bool  # worth a leader line when there is no room beside its point


def place_labels(labels: Sequence[Label], renderer: RendererBase) -> None:
    """Needed labels choose first. One that finds no free place is left out."""
    taken = {axes: _marker_boxes(axes) for axes in {label.axes for label in labels}}
    for label in sorted(labels, key=lambda label: not label.needed):
        _place(label, taken[label.axes], renderer)


def _on_screen(line: Line2D) -> Path:
    return line.get_transform().transform_path(line.get_path())


def _marker_boxes(axes: Axes) -> list[Bbox]:
    boxes = []
    for line in axes.lines:
        if line.get_marker() != "None":
            boxes += [Bbox([centre - 3, centre + 3]) for centre, _ in _on_screen(line).iter_segments()]
    return boxes


def _place(label: Label, taken: list[Bbox], renderer: RendererBase) -> None:
    """Puts the label in the nearest free place, and adds that to `taken`."""
    curves = [_on_screen(line) for line in label.axes.lines if line.get_linestyle() != "None"]
    distances = _DISTANCES if label.needed else _DISTANCES[:1]
    for distance, (right, up) in product(distances, _DIRECTIONS):
        annotation = _annotate(label, distance, right, up)
        annotation.update_positions(renderer)
        box = Text.get_window_extent(annotation, renderer).padded(0.5)
        if _is_free(box, label.axes.get_window_extent(), taken, curves):
            taken.append(box)
            return
        annotation.remove()


def _annotate(label: Label, distance: int, right: int, up: int) -> Annotation:
    leader = {"arrowstyle": "-", "color": label.colour, "lw": 0.4, "shrinkA": 0}
    return label.axes.annotate(
        literal(label.words),
        (label.x, label.y),
        (right * distance, up * distance),
        textcoords="offset points",
        ha={1: "left", 0: "center", -1: "right"}[right],
        va={1: "bottom", 0: "center", -1: "top"}[up],
        size="small",
        color=label.colour,
        arrowprops=leader if distance > _DISTANCES[0] else None,
    )


def _is_free(box: Bbox, frame: Bbox, taken: list[Bbox], curves: list[Path]) -> bool:
    is_inside = frame.contains(*box.p0) and frame.contains(*box.p1)
    crosses_curve = (curve.intersects_bbox(box, filled=False) for curve in curves)
    return is_inside and not box.count_overlaps(taken) and not any(crosses_curve)
