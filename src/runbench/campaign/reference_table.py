"""The true values of a sweep, from a CSV file with a row for each swept value."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from runbench.csv_tables import (
    COMMENT,
    DELIMITERS,
    BadRow,
    Row,
    check_decimal_marks,
    split_headings,
    split_rows,
    with_decimal_point,
)
from runbench.errors import BadOption, unknown, warn
from runbench.files import read_text
from runbench.problems.spec import ProblemSpec
from runbench.work.axes import Axis, place_on
from runbench_drivers.channels import NOISES

_ROUNDING = 1e-5  # relative: a row is a value's if it has it to five digits or more
_ZERO = 1e-14
_VALUE_HEADINGS = ("value", "reference", "exact")


class _TrueValue(NamedTuple):
    """Where on the axes a true value holds."""

    place: tuple[float, ...]
    value: float
    line: int


def true_values(
    path: Path, column: str | None, axes: Sequence[Axis], problems: Sequence[ProblemSpec]
) -> dict[str, float]:
    """Return each problem's true value, by its hash. Nothing is interpolated, so one that has no row gets none."""
    if not axes:
        raise BadOption("reference", f"{path.name} has a row for each value of --set or --noise, and none is given")
    text = read_text(path)
    delimiter = _delimiter(text)
    try:
        headings, body = _headings_and_body(list(split_rows(text, delimiter)), path)
        places = _place_columns(headings, axes, _other_axes(problems[0], axes), path)
        wanted = _value_column(headings, list(places.values()), column, path)
        filled = [row for row in body if row.cell(wanted)]
        _refuse_further_cells(body, len(headings))
        rows = sorted(_true_value(row, places.values(), wanted) for row in filled)
        check_decimal_marks(filled, [*places.values(), wanted], delimiter)
    except BadRow as error:
        raise BadOption("reference", f"{path}, line {error.line}: {error}") from None
    if not rows:
        raise BadOption("reference", f"{path} has nothing in its column {headings[wanted]!r}")
    axes = list(places)
    values = {}
    for problem in problems:
        if row := _row_at(place_on(axes, problem), rows, path):
            values[problem.hash] = row.value
    lacking = [problem for problem in problems if problem.hash not in values]
    if lacking:
        where = ", ".join(axis.words_in(lacking[0]) for axis in axes)
        others = f", nor for {len(lacking) - 1:,} more" if len(lacking) > 1 else ""
        cause = f"{path} has no row for {where}{others}; a row must give the swept value to five digits"
        if not values:
            raise BadOption("reference", cause)
        warn(cause)
    return values


def _row_at(place: tuple[float, ...], rows: list[_TrueValue], path: Path) -> _TrueValue | None:
    """Return the nearest of the sorted rows that lie within rounding of `place`."""
    reach = _ROUNDING * abs(place[0]) + _ZERO
    first, last = (bisect_left(rows, place[0] + side, key=lambda row: row.place[0]) for side in (-reach, reach))
    near = [
        row
        for row in rows[first:last]
        if all(math.isclose(*pair, rel_tol=_ROUNDING, abs_tol=_ZERO) for pair in zip(row.place, place, strict=True))
    ]
    nearest = min(near, key=lambda row: math.dist(row.place, place), default=None)
    for row in near:
        if nearest and row.place == nearest.place and row.value != nearest.value:
            raise BadOption("reference", f"{path}: lines {nearest.line} and {row.line} give one point different values")
    return nearest


def _delimiter(text: str) -> str:
    """Return the delimiter of the last line that is no comment, since a title above may hold any mark."""
    filled = [line for line in text.splitlines() if line.strip() and not COMMENT.match(line)]
    return next((mark for mark in DELIMITERS if filled and mark in filled[-1]), ",")


def _headings_and_body(rows: Sequence[Row], path: Path) -> tuple[list[str], Sequence[Row]]:
    """Return the columns' headings in lower case, and the rows of numbers. Columns without headings are numbered."""
    above, body = split_headings(rows, lambda row: all(_number(cell) is None for cell in row.cells))
    if rows and not above and any(_number(cell) is None for cell in rows[0].cells if cell):
        above, body = rows[:1], rows[1:]  # headings of which some are numbers
    if not body:
        raise BadOption("reference", f"{path} has no row of numbers")
    if not above:
        return [f"column {count}" if cell else "" for count, cell in enumerate(body[0].cells, start=1)], body
    # Of a title, the headings and their units, the headings are the first with the most cells.
    header = max(above, key=lambda row: sum(map(bool, row.cells)))
    return [heading.lower() for heading in header.cells], body


def _refuse_further_cells(body: Sequence[Row], width: int) -> None:
    for row in body:
        if any(row.cells[width:]):
            raise BadRow(row.line, "it has more columns than the first; a decimal comma?")


def _true_value(row: Row, places: Iterable[int], wanted: int) -> _TrueValue:
    numbers = []
    for cell in map(row.cell, (*places, wanted)):
        if (number := _number(cell)) is None:
            raise BadRow(row.line, f"{cell[:30]!r} is not a finite number")
        numbers.append(number)
    return _TrueValue(tuple(numbers[:-1]), numbers[-1], row.line)


def _other_axes(problem: ProblemSpec, swept: Sequence[Axis]) -> list[Axis]:
    every = [Axis("parameters", name) for name in problem.parameters] + [Axis("noise", name) for name in NOISES]
    return [axis for axis in every if axis not in swept]


def _place_columns(headings: list[str], swept: Sequence[Axis], others: list[Axis], path: Path) -> dict[Axis, int]:
    """Those headed by an axis' name, swept or not, since a row for another `hx` is of another problem.

    A lone swept axis may also be the first column that has a heading, unless that names another.
    """
    names = [axis.name.lower() for axis in swept]
    fixed = {axis: headings.index(axis.name.lower()) for axis in others if axis.name.lower() in headings}
    if all(headings.count(name) == 1 for name in names):
        return {axis: headings.index(axis.name.lower()) for axis in swept} | fixed
    first = next(index for index, heading in enumerate(headings) if heading)
    if len(swept) > 1 or names[0] in headings or first in fixed.values():
        raise BadOption("reference", f"{path} needs one column for each of {', '.join(names)}, headed by that name")
    return {swept[0]: first} | fixed


def _value_column(headings: list[str], places: list[int], column: str | None, path: Path) -> int:
    others = {index: heading for index, heading in enumerate(headings) if heading and index not in places}
    if column is not None:
        fitting = [index for index, heading in others.items() if heading == column.strip().lower()]
        if not fitting:
            raise BadOption("reference_column", f"in {path}, {unknown('column', column, others.values())}")
    else:
        fitting = [index for index, heading in others.items() if heading in _VALUE_HEADINGS] or list(others)
    if not fitting:
        raise BadOption("reference", f"{path} needs a column of swept values and one of true values")
    if len(fitting) > 1:
        names = ", ".join(others[index] for index in fitting)
        raise BadOption("reference_column", f"name the column of {path} that holds the true values, of {names}")
    return fitting[0]


def _number(cell: str) -> float | None:
    try:
        number = float(with_decimal_point(cell))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
