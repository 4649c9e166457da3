"""Tells which form an observable has, by its content, and hands it to the reader of that form."""

from __future__ import annotations

import numbers
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from runbench.csv_tables import COMMENT, BadRow
from runbench.errors import BadInput, BadOption, unknown, warn
from runbench.files import read_bytes, read_text
from runbench.garbage import collector_paused
from runbench.problems.observables.libraries import (
    PRINTED_QISKIT_NAMES,
    is_cirq_json,
    is_marshalled,
    is_qiskit_object,
    read_cirq_json,
    read_cirq_sum_repr,
    read_fermion_terms,
    read_marshalled,
    read_printed_qiskit,
    read_qiskit_object,
    without_heading,
)
from runbench.problems.observables.lists import parse_json, parse_python, read_collection
from runbench.problems.observables.observable import Observable, Reading
from runbench.problems.observables.parts import Register, Unreadable, is_label
from runbench.problems.observables.sums import read_sum
from runbench.problems.observables.tables import find_delimiter, read_table

_QUBIT_ORDERS = ("left", "right")
_NPY_MAGIC = b"\x93NUMPY"
_ZIP_MAGIC = b"PK\x03\x04"
_PRINTED_DATA = re.compile(
    r"""\{ | \[\s*+(?:[\[({'"] | [+-]?[\d.]++\s*+,) | \([\s(]*+['"] | \([^,'"\n]*+,\s*+['"][IXYZN] | array\(""",
    re.VERBOSE,
)
_QUOTED_LABEL = re.compile(r"""['"][IXYZNixyzn][^'"\n]*+['"]""")


def read_observable(given: object, register: Register, qubit_order: str | None = None) -> Observable:
    """A str is the text itself, and a Path a file; `qubit_order` is the end of a dense label that is qubit 0."""
    if qubit_order is not None and qubit_order not in _QUBIT_ORDERS:
        raise BadOption("qubit_order", unknown("order", str(qubit_order), _QUBIT_ORDERS))
    reading = Reading(register, qubit_order)
    try:
        with collector_paused():
            _read(given, reading)
            observable = reading.finish()
    except BadRow as error:
        reading.line = error.line
        raise BadOption("observable", f"{_place(given, reading)}{error}") from None
    except Unreadable as error:
        raise BadOption(error.option, f"{_place(given, reading)}{error}") from None
    except BadInput as error:  # the file could not be read, and the message names it
        raise BadOption("observable", str(error)) from None
    if reading.warning:
        warn(f"{_place(given, reading)}{reading.warning}")
    return observable


def split_observables(given: Any) -> list[object]:
    """A list of texts, files or operators is several observables; a list of terms, like anything else, is one."""
    if _is_array(given) and getattr(given, "ndim", 0) == 1 and all(isinstance(item, str | Path) for item in given):
        return [item if isinstance(item, Path) else str(item) for item in given]
    if not isinstance(given, list | tuple):
        return [given]
    if any(isinstance(item, numbers.Number) for item in given):  # a single pair or triple
        return [given]
    if any(isinstance(item, str | Path) or _is_operator(item) for item in given):
        return list(given)
    return [given]


def _is_operator(item: object) -> bool:
    if _is_array(item):
        return getattr(item, "ndim", 0) > 1  # a row is a term or part of a matrix
    if isinstance(item, Mapping):
        return bool(item) and all(map(is_label, item))  # other keys name the parts of one term
    if isinstance(item, list | tuple):
        return bool(item) and all(map(_holds_label_and_more, item))
    return True


def _holds_label_and_more(item: object) -> bool:
    return isinstance(item, list | tuple) and len(item) > 1 and any(map(is_label, item))


def _is_array(given: object) -> bool:
    """Told by the names of its classes, so that NumPy is imported only when it is met."""
    return any((kind.__module__, kind.__name__) == ("numpy", "ndarray") for kind in type(given).__mro__)


def _read(given: object, reading: Reading) -> None:
    if isinstance(given, str):
        read_any_text(given, reading)
    elif isinstance(given, Path):
        _read_file(given, reading)
    elif is_qiskit_object(given):
        read_qiskit_object(given, reading)
    elif _is_array(given):
        from runbench.problems.observables.arrays import read_array

        read_array(given, reading)
    elif isinstance(given, list | tuple | Mapping):
        read_data(given, reading)
    elif type(given).__name__ == "FermionOperator":
        read_fermion_terms(getattr(given, "terms", {}).items(), reading)
    else:
        raise Unreadable(
            f"cannot read an object of type {type(given).__name__}; give text, a Path, pairs, a dict, a NumPy array "
            "or a Qiskit operator, or the repr of a PennyLane, Cirq or OpenFermion operator"
        )


def _read_file(path: Path, reading: Reading) -> None:
    # A pipe can be read only once, so it is taken as text.
    data = read_bytes(path) if path.is_file() else b""
    if data.startswith(_NPY_MAGIC):
        from runbench.problems.observables.arrays import read_npy

        read_npy(data, reading)
    elif is_marshalled(data):
        read_marshalled(data, reading)
    elif data.startswith(_ZIP_MAGIC):
        raise Unreadable("this is a workbook or an archive; save the terms as CSV or .npy")
    else:
        read_any_text(read_text(path), reading)


def _place(given: object, reading: Reading) -> str:
    """The file, line and term that a message starts with, as far as they are known and help."""
    parts = []
    if isinstance(given, Path):
        parts.append(str(given))
    one_line = isinstance(given, str) and "\n" not in given
    if reading.line and not one_line:
        parts.append(f"line {reading.line}")
    if reading.entry:
        parts.append(f"term {reading.entry}")
    return f"{', '.join(parts)}: " if parts else ""


def read_any_text(text: str, reading: Reading) -> None:
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    if text.lstrip().startswith(("[", "{")):
        data = parse_json(text)  # before comments are cut, since a JSON string may hold a #
        if data is not None:
            _read_parsed(data, text, reading)
            return
    text = COMMENT.sub("", "\n".join(text.splitlines())).replace("−", "-")
    start = text.lstrip()
    if start.startswith(PRINTED_QISKIT_NAMES):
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
