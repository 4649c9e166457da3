"""Open grids whose sites are numbered row by row. A chain is a grid of one row."""

from __future__ import annotations

import re

Shape = tuple[int, ...]  # a grid's columns and rows, or one count

_SIZE = re.compile(r"(\d{1,12})(?:[x×](\d{1,12}))?")


def read_shape(size: str) -> Shape:
    """From N or NXxNY. Anything else gives no numbers."""
    match = _SIZE.fullmatch(size)
    return tuple(int(side) for side in match.groups() if side) if match else ()


def layered_bonds(shape: Shape) -> list[tuple[int, int]]:
    """Horizontal bonds from even columns, then from odd ones; then vertical ones from even rows, then from odd."""
    columns, rows = (*shape, 1)[:2]
    sites = range(columns * rows)
    across = [(site, site + 1) for site in sites if site % columns < columns - 1]
    down = [(site, site + columns) for site in sites if site // columns < rows - 1]
    across.sort(key=lambda bond: bond[0] % columns % 2)
    down.sort(key=lambda bond: bond[0] // columns % 2)
    return across + down
