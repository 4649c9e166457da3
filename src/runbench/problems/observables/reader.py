"""From whatever a user gives to an observable."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from runbench.csv_tables import BadRow
from runbench.errors import BadInput, BadOption, RunbenchWarning, unknown
from runbench.files import read_bytes, read_text
from runbench.garbage import collector_paused
from runbench.problems.observables.observable import Observable
from runbench.problems.observables.openfermion_forms import is_marshalled, read_fermion_terms, read_marshalled
from runbench.problems.observables.qiskit_forms import is_qiskit_object, read_qiskit_object
from runbench.problems.observables.reading import Reading
from runbench.problems.observables.refusals import Unreadable
from runbench.problems.observables.register import Register
from runbench.problems.observables.strings import is_label
from runbench.problems.observables.texts import read_any_text, read_data

_QUBIT_ORDERS = ("left", "right")
_NPY_MAGIC = b"\x93NUMPY"
_ZIP_MAGIC = b"PK\x03\x04"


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
        warnings.warn(f"{_place(given, reading)}{reading.warning}", RunbenchWarning, stacklevel=2)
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
