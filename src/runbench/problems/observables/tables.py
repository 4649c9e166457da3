"""Finds the terms of an observable in the rows of a CSV or TSV table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from runbench.csv_tables import DELIMITERS, Row, check_decimal_marks, split_headings, split_rows, with_decimal_point
from runbench.problems.observables.lists import Role, role_of
from runbench.problems.observables.observable import Reading
from runbench.problems.observables.parts import Unreadable, check_term_count, coefficient, is_label, parse_number, shown

_SAMPLED_LINES = 100
_FILLED_LINE = re.compile(r"\S[^\n]*")
_BRACKETED = re.compile(r"\([^()\n]*+\)|\[[^\[\]\n]*+\]")
_TERM_LIKE = re.compile(r"(?=.*[\dIXYZ])[\s\d.,+*@()\[\]_eEjIXYZNixyznq-]++")
_ACCOUNTING = re.compile(r"\(\s*+[\d.,][^ijJ]*+")
_FIX = "give each row a label and a coefficient, as in 'Z0 Z1,-0.5'"


@dataclass(frozen=True)
class _Columns:
    """Where the parts of a term stand."""

    label: int
    real: int
    imaginary: int | None


def find_delimiter(text: str) -> str | None:
    """The delimiter that splits some early line into a label and numbers, or None for a written sum."""
    if not any(delimiter in text for delimiter in DELIMITERS):
        return None
    lines = [match[0][:200_000] for match in islice(_FILLED_LINE.finditer(text), _SAMPLED_LINES)]
    for delimiter in DELIMITERS:
        for line in lines:
            cells = [cell.strip().strip("\"'") for cell in line.split(delimiter)]
            cells = [cell for cell in cells if cell]
            if delimiter == "\t" and _is_tabbed_sum(line, cells, lines[0]):
                continue
            if _is_header(cells) or _is_term(cells):
                return delimiter
    outside_brackets = _BRACKETED.sub("", "\n".join(lines))
    return next((delimiter for delimiter in ";," if delimiter in outside_brackets), None)


def _is_tabbed_sum(line: str, cells: list[str], first_line: str) -> bool:
    """A number, a tab and a string mean the same in a sum, which may hold other kinds of line too."""
    number_first = len(cells) == 2 and parse_number(cells[0]) is not None
    return number_first and '"' not in line and _TERM_LIKE.fullmatch(first_line) is not None


def _is_header(cells: list[str]) -> bool:
    return {Role.LABEL, Role.COEFFICIENT} <= set(map(role_of, cells))


def _is_term(cells: list[str]) -> bool:
    others = [cell for cell in cells if not _is_number(cell)]
    return len(cells) > 1 and len(others) == 1 and is_label(others[0])


def _is_number(cell: str) -> bool:
    return parse_number(with_decimal_point(cell)) is not None


def read_table(text: str, delimiter: str, reading: Reading) -> None:
    """Add the term in each row of a table to `reading`."""
    rows = []
    for row in split_rows(text, delimiter):
        reading.line = row.line
        rows.append(row)
        check_term_count(len(rows) - _SAMPLED_LINES)
    headings, body = split_headings(rows, _is_heading)
    if not body:
        raise Unreadable(f"no row holds a term; {_FIX}")
    reading.line = body[0].line
    columns = _find_columns(_header(headings), body, delimiter, reading)
    numbers = [column for column in (columns.real, columns.imaginary) if column is not None]
    check_decimal_marks(body, numbers, delimiter)
    for row in body:
        reading.line = row.line
        value = _cell_number(row.cell(columns.real))
        if columns.imaginary is not None:
            value += 1j * _cell_number(row.cell(columns.imaginary) or "0")
        reading.add(reading.strings.label(row.cell(columns.label)), value)


def _is_heading(row: Row) -> bool:
    """A title or a header has no cell that could be part of a term, so that skipping it loses nothing."""
    if row.cells in (["0", "1"], ["", "0"], ["", "0", "1"]):  # pandas numbers the columns that have no name
        return True
    return not any(is_label(cell) or _TERM_LIKE.fullmatch(cell) for cell in row.cells)


def _header(headings: Sequence[Row]) -> Row:
    """The last heading that names a part of a term, or else an empty row."""
    for row in reversed(headings):
        if set(map(role_of, row.cells)) - {None, Role.REMARK}:
            return row
    return Row(0, [])


def _find_columns(header: Row, body: Sequence[Row], delimiter: str, reading: Reading) -> _Columns:
    """Every column must be accounted for, since an unknown one might hold a sign or the qubits."""
    first = body[0]
    labels = [column for column, cell in enumerate(first.cells) if is_label(cell)]
    labels = [column for column in labels if role_of(header.cell(column)) is not Role.REMARK] or labels
    if len(labels) != 1:
        raise Unreadable(f"{shown(delimiter.join(first.cells))} does not hold exactly one label; {_FIX}")
    label = labels[0]
    first_row_of: dict[int, Row] = {}
    for row in body:
        for column, cell in enumerate(row.cells):
            if cell and column != label:
                first_row_of.setdefault(column, row)
    roles = {column: role_of(header.cell(column)) for column in sorted(first_row_of)}
    numbers = [column for column, role in roles.items() if role not in (Role.ROW_NUMBER, Role.REMARK)]
    if len(numbers) > 1 and roles[numbers[0]] is None and _counts_rows(numbers, header, body, delimiter):
        del numbers[0]
    if not numbers:
        raise Unreadable(f"no column holds coefficients; {_FIX}")
    named = [roles[column] for column in numbers]
    if named in ([None], [Role.COEFFICIENT]):
        return _Columns(label, real=numbers[0], imaginary=None)
    if named == [Role.IMAGINARY, Role.COEFFICIENT]:
        return _Columns(label, real=numbers[1], imaginary=numbers[0])
    # Without a header, a second number is safely taken as the imaginary part: unless it is 0, it is refused.
    side_by_side = named == [None, None] and not header.cells and numbers[1] == numbers[0] + 1
    if side_by_side or named in ([Role.COEFFICIENT, Role.IMAGINARY], [None, Role.IMAGINARY]):
        return _Columns(label, real=numbers[0], imaginary=numbers[1])
    unknown = next((column for column in reversed(numbers) if roles[column] is not Role.COEFFICIENT), numbers[-1])
    reading.line = first_row_of[unknown].line
    raise Unreadable(
        f"cannot tell what {shown(first_row_of[unknown].cell(unknown))} in column {unknown + 1} means; keep a label "
        "and a coefficient with a decimal point, or head the columns with index, label, coefficient, imag or note"
    )


def _counts_rows(numbers: list[int], header: Row, body: Sequence[Row], delimiter: str) -> bool:
    """The first column of numbers is an index if pandas left it unnamed, or if it counts rows and can be no more."""
    cells = [row.cell(numbers[0]) for row in body]
    if not all(map(str.isdecimal, cells)):
        return False
    if header.cells and numbers[0] == 0 and not header.cell(0):
        return True
    counts = cells == [str(place) for place in range(len(body))]
    counts |= len(body) > 1 and cells == [str(place + 1) for place in range(len(body))]
    following = [row.cell(numbers[0] + 1) for row in body]
    split_at_decimal_comma = delimiter == "," and not header.cells and all(map(str.isdecimal, following))
    return counts and numbers[0] == 0 and not split_at_decimal_comma


def _cell_number(cell: str) -> complex:
    if _ACCOUNTING.fullmatch(cell):
        raise Unreadable(f"a spreadsheet may mean a negative number by {shown(cell)}; write a sign and no parentheses")
    value = parse_number(with_decimal_point(cell))
    return coefficient(cell) if value is None else value
