"""CSV and TSV, as spreadsheets and pandas save them."""

from __future__ import annotations

import csv
import re
from dataclasses import dataclass
from itertools import islice

from runbench.problems.observables.coefficients import coefficient, parse_number
from runbench.problems.observables.columns import Role, role_of
from runbench.problems.observables.reading import Reading
from runbench.problems.observables.refusals import Unreadable, check_term_count, shown
from runbench.problems.observables.strings import is_label

_SAMPLED_LINES = 100
_FILLED_LINE = re.compile(r"\S[^\n]*")
_BRACKETED = re.compile(r"\([^()\n]*+\)|\[[^\[\]\n]*+\]")
_TERM_LIKE = re.compile(r"(?=.*[\dIXYZ])[\s\d.,+*@()\[\]_eEjIXYZNixyznq-]++")
_GROUPED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_ACCOUNTING = re.compile(r"\(\s*+[\d.,][^ijJ]*+")
_FIX = "give each row a label and a coefficient, as in 'Z0 Z1,-0.5'"


@dataclass(frozen=True, slots=True)
class _Row:
    """The cells of a row that is not empty."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class _Columns:
    """Where the parts of a term stand."""

    label: int
    real: int
    imaginary: int | None


def find_delimiter(text: str) -> str | None:
    """The delimiter that splits some early line into a label and numbers, or None for a written sum."""
    if not any(delimiter in text for delimiter in "\t;,"):
        return None
    lines = [match[0][:200_000] for match in islice(_FILLED_LINE.finditer(text), _SAMPLED_LINES)]
    for delimiter in "\t;,":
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
    return parse_number(cell.replace(",", ".")) is not None


def read_table(text: str, delimiter: str, reading: Reading) -> None:
    rows = _rows(text, delimiter, reading)
    start = next((place for place, row in enumerate(rows) if not _is_heading(row)), len(rows))
    body = rows[start:]
    if not body:
        raise Unreadable(f"no row holds a term; {_FIX}")
    header = _header(rows[:start])
    reading.line = body[0].line
    columns = _find_columns(header, body, delimiter, reading)
    _check_decimal_marks(body, columns, delimiter, reading)
    for row in body:
        reading.line = row.line
        value = _cell_number(row.cell(columns.real))
        if columns.imaginary is not None:
            value += 1j * _cell_number(row.cell(columns.imaginary) or "0")
        reading.add(reading.strings.label(row.cell(columns.label)), value)


def _rows(text: str, delimiter: str, reading: Reading) -> list[_Row]:
    reader = csv.reader(text.splitlines(keepends=True), delimiter=delimiter, skipinitialspace=True)
    rows = []
    first_line = 1
    try:
        for cells in reader:
            reading.line = first_line
            if reader.line_num > first_line:  # an unclosed quote would swallow the terms after it
                raise Unreadable("a quoted cell runs over the end of its line; close the quote")
            cells = [cell.strip().strip("'") for cell in cells]
            if any(cells):
                rows.append(_Row(first_line, cells))
                check_term_count(len(rows) - _SAMPLED_LINES)
            first_line += 1
    except csv.Error as error:
        reading.line = first_line
        raise Unreadable(f"this is not a row of a table ({error}); {_FIX}") from None
    return rows


def _is_heading(row: _Row) -> bool:
    """A title or a header has no cell that could be part of a term, so that skipping it loses nothing."""
    if row.cells in (["0", "1"], ["", "0"], ["", "0", "1"]):  # pandas numbers the columns that have no name
        return True
    return not any(is_label(cell) or _TERM_LIKE.fullmatch(cell) for cell in row.cells)


def _header(headings: list[_Row]) -> _Row:
    """The last heading that names a part of a term, or else an empty row."""
    for row in reversed(headings):
        if set(map(role_of, row.cells)) - {None, Role.REMARK}:
            return row
    return _Row(0, [])


def _find_columns(header: _Row, body: list[_Row], delimiter: str, reading: Reading) -> _Columns:
    """Every column must be accounted for, since an unknown one might hold a sign or the qubits."""
    first = body[0]
    labels = [column for column, cell in enumerate(first.cells) if is_label(cell)]
    labels = [column for column in labels if role_of(header.cell(column)) is not Role.REMARK] or labels
    if len(labels) != 1:
        raise Unreadable(f"{shown(delimiter.join(first.cells))} does not hold exactly one label; {_FIX}")
    label = labels[0]
    first_row_of: dict[int, _Row] = {}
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


def _counts_rows(numbers: list[int], header: _Row, body: list[_Row], delimiter: str) -> bool:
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


def _check_decimal_marks(body: list[_Row], columns: _Columns, delimiter: str, reading: Reading) -> None:
    """A comma is a decimal mark only if it cannot be grouping thousands, and no point is one as well."""
    with_comma = []
    with_point = []
    for row in body:
        for column in (columns.real, columns.imaginary):
            cell = "" if column is None else row.cell(column)
            if "," in cell:
                with_comma.append((row.line, cell))
            if "." in cell:
                with_point.append(cell)
    if not with_comma:
        return
    reading.line, cell = with_comma[0]
    if with_point:
        raise Unreadable(
            f"{shown(cell)} has a comma and {shown(with_point[0])} a point, so one of them may group thousands; "
            "write every coefficient with a decimal point and no grouping"
        )
    if delimiter != ";" and all(_GROUPED_THOUSANDS.fullmatch(cell) for _, cell in with_comma):
        raise Unreadable(f"the comma in {shown(cell)} may mark decimals or thousands; use a decimal point")


def _cell_number(cell: str) -> complex:
    if _ACCOUNTING.fullmatch(cell):
        raise Unreadable(f"a spreadsheet may mean a negative number by {shown(cell)}; write a sign and no parentheses")
    value = parse_number(cell.replace(",", "."))
    return coefficient(cell) if value is None else value
