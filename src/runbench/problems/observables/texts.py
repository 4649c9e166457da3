"""Which form a text has, told by its content."""

from __future__ import annotations

import re

from runbench.csv_tables import COMMENT
from runbench.problems.observables.cirq_forms import is_cirq_json, read_cirq_json, read_cirq_sum_repr
from runbench.problems.observables.lists import read_collection
from runbench.problems.observables.literals import parse_json, parse_python
from runbench.problems.observables.openfermion_forms import without_heading
from runbench.problems.observables.qiskit_forms import PRINTED_NAMES, read_printed_qiskit
from runbench.problems.observables.reading import Reading
from runbench.problems.observables.refusals import Unreadable
from runbench.problems.observables.sums import read_sum
from runbench.problems.observables.tables import find_delimiter, read_table

_PRINTED_DATA = re.compile(
    r"""\{ | \[\s*+(?:[\[({'"] | [+-]?[\d.]++\s*+,) | \([\s(]*+['"] | \([^,'"\n]*+,\s*+['"][IXYZN] | array\(""",
    re.VERBOSE,
)
_QUOTED_LABEL = re.compile(r"""['"][IXYZNixyzn][^'"\n]*+['"]""")


def read_any_text(text: str, reading: Reading) -> None:
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    if text.lstrip().startswith(("[", "{")):
        data = parse_json(text)  # before comments are cut, since a JSON string may hold a #
        if data is not None:
            _read_parsed(data, text, reading)
            return
    text = COMMENT.sub("", "\n".join(text.splitlines())).replace("−", "-")
    start = text.lstrip()
    if start.startswith(PRINTED_NAMES):
        read_printed_qiskit(text, reading)
    elif start.startswith("cirq.PauliSum("):
        read_cirq_sum_repr(text, reading)
    elif _PRINTED_DATA.match(start):
        _read_parsed(parse_json(text) or parse_python(text, reading), text, reading)
    elif delimiter := find_delimiter(text):
        read_table(text, delimiter, reading)
    else:
        read_sum(without_heading(text, reading), reading)


def read_data(data: object, reading: Reading) -> None:
    """Lists and dicts, from whatever source."""
    if isinstance(data, dict) and is_cirq_json(data):
        read_cirq_json(data, reading)
    elif _is_matrix(data):
        from runbench.problems.observables.arrays import read_array

        read_array(data, reading)
    else:
        read_collection(data, reading)


def _is_matrix(data: object) -> bool:
    if not (isinstance(data, list | tuple) and data):
        return False
    for row in data:
        if not (isinstance(row, list | tuple) and len(row) == len(data)):
            return False
        if not all(isinstance(entry, int | float | complex) for entry in row):
            return False
    return True


def _read_parsed(data: object, text: str, reading: Reading) -> None:
    try:
        read_data(data, reading)
    except Unreadable:
        reading.line = _line_of_entry(data, text, reading.entry)
        raise


def _line_of_entry(data: object, text: str, entry: int | None) -> int | None:
    """Parsers keep no lines, but where each entry has one quoted label, the labels can be counted."""
    labels = list(_QUOTED_LABEL.finditer(text))
    if entry is None or not isinstance(data, list | tuple | dict) or not entry <= len(labels) == len(data):
        return None
    return text.count("\n", 0, labels[entry - 1].start()) + 1
