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


class _Direction(NamedTuple):
    """A side of a point, with the alignment that keeps a label on that side."""

    right: int
    up: int
    horizontal_alignment: str
    vertical_alignment: str


_DIRECTIONS = (  # the best first
    _Direction(1, 0, "left", "center"),
    _Direction(0, 1, "center", "bottom"),
    _Direction(0, -1, "center", "top"),
    _Direction(-1, 0, "right", "center"),
    _Direction(1, 1, "left", "bottom"),
    _Direction(-1, 1, "right", "bottom"),
    _Direction(1, -1, "left", "top"),
    _Direction(-1, -1, "right", "top"),
)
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
    taken: dict[Axes, list[Bbox]] = {}
    for label in sorted(labels, key=lambda label: not label.needed):
        if label.axes not in taken:
            taken[label.axes] = _marker_boxes(label.axes)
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
    for distance, direction in product(distances, _DIRECTIONS):
        annotation = _annotate(label, distance, direction)
        annotation.update_positions(renderer)
        box = Text.get_window_extent(annotation, renderer).padded(0.5)
        if _is_free(box, label.axes.get_window_extent(), taken, curves):
            taken.append(box)
            return
        annotation.remove()


def _annotate(label: Label, distance: int, direction: _Direction) -> Annotation:
    leader = {"arrowstyle": "-", "color": label.colour, "lw": 0.4, "shrinkA": 0}
    return label.axes.annotate(
        literal(label.words),
        (label.x, label.y),
        (direction.right * distance, direction.up * distance),
        textcoords="offset points",
        ha=direction.horizontal_alignment,
        va=direction.vertical_alignment,
        size="small",
        color=label.colour,
        arrowprops=leader if distance > _DISTANCES[0] else None,
    )


def _is_free(box: Bbox, frame: Bbox, taken: list[Bbox], curves: list[Path]) -> bool:
    if not (frame.contains(*box.p0) and frame.contains(*box.p1)):
        return False
    if box.count_overlaps(taken):
        return False
    return not any(curve.intersects_bbox(box, filled=False) for curve in curves)
