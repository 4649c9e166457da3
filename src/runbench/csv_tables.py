"""Splits CSV and TSV text into rows of cells, and reads their decimal marks, as spreadsheets and pandas save them."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

DELIMITERS = "\t;,"  # in the order to try them, since a comma may also be a decimal mark
# A spreadsheet's failed cell, such as #N/A, is no comment: dropping its line would lose a row.
COMMENT = re.compile(r"#(?!(?:N/A|(?:REF|VALUE|NUM|NULL|DIV/0)!|NAME\?)(?:[,;\t\n]|\Z))[^\n]*")
_GROUPED_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2},\d{3}")


class BadRow(Exception):
    """A line of a table that cannot be read safely. The message gives the cause and the fix."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class Row(NamedTuple):
    """The cells of one line, and that line's number in the file."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def split_rows(text: str, delimiter: str) -> Iterator[Row]:
    """Yield every row that is neither empty nor a comment, without the spaces and quotes around its cells."""
    reader = csv.reader(text.splitlines(keepends=True), delimiter=delimiter, skipinitialspace=True)
    line = 0
    try:
        for line, written in enumerate(reader, start=1):
            if reader.line_num > line:  # an unclosed quote would swallow the rows after it
                raise BadRow(line, "a quoted cell runs over the end of its line; close the quote, or remove the break")
            cells = [cell.strip() for cell in written]
            cells = [cell.strip("'") if cell.startswith("'") else cell for cell in cells]
            if any(cells) and not COMMENT.match(cells[0]):
                yield Row(line, cells)
    except csv.Error as error:
        raise BadRow(line + 1, f"this is not a row of a table ({error}); check its quotes") from None


def split_headings(rows: Sequence[Row], is_heading: Callable[[Row], bool]) -> tuple[Sequence[Row], Sequence[Row]]:
    """Return the titles and headers at the top of a table, and the rows of data below them."""
    start = next((place for place, row in enumerate(rows) if not is_heading(row)), len(rows))
    return rows[:start], rows[start:]


def with_decimal_point(cell: str) -> str:
    """Return a number's text as Python spells it. `check_decimal_marks` says whether that reading is safe."""
    return cell.replace(",", ".").replace("−", "-")


def check_decimal_marks(rows: Iterable[Row], columns: Sequence[int], delimiter: str) -> None:
    """Refuse the numbers in these columns if a comma or a point among them may group thousands.

    That is so where commas and points both occur. It is also so where every comma looks like that of 1,234, unless
    semicolons between the cells show that the spreadsheet writes decimal commas.
    """
    with_comma = []
    with_point = []
    for row in rows:
        for cell in map(row.cell, columns):
            if "," in cell:
                with_comma.append((row.line, cell))
            if "." in cell:
                with_point.append(cell)
    if not with_comma:
        return
    line, first = with_comma[0]
    if with_point:
        raise BadRow(
            line,
            f"{first[:40]!r} has a comma and {with_point[0][:40]!r} a point, so one of them may group thousands; "
            "write every number with a decimal point and no grouping",
        )
    if delimiter != ";" and all(_GROUPED_THOUSANDS.fullmatch(cell) for _, cell in with_comma):
        raise BadRow(line, f"the comma in {first!r} may mark decimals or thousands; use a decimal point")
