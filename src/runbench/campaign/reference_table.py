"""The true values of a sweep, from a CSV file with a row for each swept value."""

from __future__ import annotations

import csv
import io
import math
import re
import warnings
from bisect import bisect_left
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from runbench.errors import BadOption, RunbenchWarning, unknown
from runbench.files import read_text
from runbench.problems.spec import ProblemSpec
from runbench.work.axes import Axis, place_on
from runbench_drivers.channels import NOISES

_ROUNDING = 1e-5  # relative: a row is a value's if it has it to five digits or more
_ZERO = 1e-14
_COMMENT = re.compile(r"#(?!DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)")  # those are a spreadsheet's errors
_VALUE_HEADINGS = ("value", "reference", "exact")


class _Row(NamedTuple):
    """Where on the axes a true value holds."""

    place: tuple[float, ...]
    value: float
    line: int


def true_values(
    path: Path, column: str | None, axes: Sequence[Axis], problems: Sequence[ProblemSpec]
) -> dict[str, float]:
    """By the problem's hash. Nothing is interpolated, so a problem that has no row gets no value."""
    if not axes:
        raise BadOption("reference", f"{path.name} has a row for each value of --set or --noise, and none is given")
    headings, lines = _read_cells(path)
    places = _place_columns(headings, axes, _other_axes(problems[0], axes), path)
    rows = sorted(_rows(headings, lines, list(places.values()), column, path))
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
        warnings.warn(cause, RunbenchWarning, stacklevel=2)
    return values


def _row_at(place: tuple[float, ...], rows: list[_Row], path: Path) -> _Row | None:
    """The nearest, of those that are within rounding of it."""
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


def _read_cells(path: Path) -> tuple[list[str], dict[int, list[str]]]:
    """The headings, and the other lines by number. Spreadsheets with decimal commas use semicolons or tabs."""
    text = read_text(path)
    filled = [line for line in text.splitlines() if line.strip() and not _COMMENT.match(line)]
    delimiter = next((mark for mark in "\t;" if filled and mark in filled[-1]), ",")
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines = {}
    try:
        for cells in reader:
            if "".join(cells).strip() and not _COMMENT.match(cells[0]):
                lines[reader.line_num] = [cell.strip() for cell in cells]
    except csv.Error as error:
        raise BadOption("reference", f"{path}, line {reader.line_num}: {error}") from None
    above = list(takewhile(lambda number: not _has_numbers(lines[number]), lines))
    if not above and lines and not _is_all_numbers(lines[min(lines)]):  # headings of which some are numbers
        above = [min(lines)]
    if len(above) == len(lines):
        raise BadOption("reference", f"{path} has no row of numbers")
    # Of a title, the headings and their units, the headings are the first with the most cells.
    headings = max((lines.pop(number) for number in above), key=lambda cells: sum(map(bool, cells)), default=None)
    if headings is None:
        headings = [f"column {count}" if cell else "" for count, cell in enumerate(lines[min(lines)], start=1)]
    return [heading.lower() for heading in headings], lines


def _is_all_numbers(cells: list[str]) -> bool:
    return all(_number(cell) is not None for cell in cells if cell)


def _has_numbers(cells: list[str]) -> bool:
    return any(_number(cell) is not None for cell in cells)


def _rows(
    headings: list[str], lines: dict[int, list[str]], places: list[int], column: str | None, path: Path
) -> list[_Row]:
    wanted = _value_column(headings, places, column, path)
    rows = []
    for number, cells in lines.items():
        if any(cells[len(headings) :]):
            raise BadOption("reference", f"{path}, line {number} has more columns than the first; a decimal comma?")
        cells += [""] * len(headings)
        if cells[wanted]:
            *place, value = (_cell_number(cells[index], f"{path}, line {number}") for index in (*places, wanted))
            rows.append(_Row(tuple(place), value, number))
    if not rows:
        raise BadOption("reference", f"{path} has nothing in its column {headings[wanted]!r}")
    return rows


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


def _cell_number(cell: str, where: str) -> float:
    number = _number(cell)
    if number is None:
        raise BadOption("reference", f"{where}: {cell[:30]!r} is not a finite number")
    return number


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
