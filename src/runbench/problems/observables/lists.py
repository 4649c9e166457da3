"""Lists and dicts of terms, whether they came from Python, from JSON or from printed Python."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

from runbench.problems.observables.coefficients import coefficient, from_parts, parse_number
from runbench.problems.observables.columns import Role, role_of
from runbench.problems.observables.projectors import add_indexed
from runbench.problems.observables.reading import Reading
from runbench.problems.observables.refusals import Unreadable, check_term_count, shown
from runbench.problems.observables.strings import IDENTITY, String, is_label

_WIDTH_KEYS = ("num_qubits", "n_qubits")
_SUM_KEYS = ("terms", "hamiltonian", "observable", "operator", "paulis")
_FIX = "give pairs of a label and a coefficient, as in [['Z0 Z1', -0.5]]"


def read_collection(data: object, reading: Reading) -> None:
    if isinstance(data, Mapping):
        entries = _entries_of_mapping(data, reading)
    elif isinstance(data, list | tuple):
        entries = _entries_of_list(data)
    else:
        raise Unreadable(f"{shown(data)} is not a list of terms; {_FIX}")
    check_term_count(len(entries))
    for number, entry in enumerate(entries, start=1):
        reading.entry = number
        _add_entry(entry, reading)


def _entries_of_list(items: Sequence[Any]) -> Sequence[Any]:
    """A list holds terms, unless it is itself one pair or two parallel lists."""
    if len(items) != 2:
        return items
    for labels, values in (items, items[::-1]):
        if is_label(labels) and _is_number(values):
            return [items]
        if _is_list(labels) and _is_list(values) and all(map(is_label, labels)) and not any(map(is_label, values)):
            return _side_by_side([labels, values])
    return items


def _entries_of_mapping(data: Mapping[Any, Any], reading: Reading) -> Sequence[Any]:
    """A dict maps labels to coefficients, unless its keys name a list of terms, parallel lists or one term's parts."""
    if not any(isinstance(key, str) and (key in _SUM_KEYS or role_of(key) is Role.LABEL) for key in data):
        return list(data.items())
    fields = {}
    for key, value in data.items():
        if key in _WIDTH_KEYS and _is_integer(value) and abs(value) < 10**9:
            reading.strings.check_width(value, "the operator")
        elif role_of(str(key)) is not Role.REMARK:
            fields[key] = value
    columns = list(fields.values())
    if len(columns) == 1 and isinstance(columns[0], Mapping):
        return list(columns[0].items())
    if len(columns) == 1 and _is_list(columns[0]):
        return _entries_of_list(columns[0])
    if all(isinstance(column, Mapping) and column.keys() == columns[0].keys() for column in columns):
        columns = [[column[row] for row in columns[0]] for column in columns]  # as pandas writes JSON
    if all(map(_is_list, columns)):
        return [dict(zip(fields, row, strict=True)) for row in _side_by_side(columns)]
    return [fields]


def _side_by_side(columns: list[Any]) -> list[Any]:
    lengths = [len(column) for column in columns]
    if len(set(lengths)) > 1:
        raise Unreadable(f"its lists have the lengths {shown(lengths)}; give a coefficient for each label")
    check_term_count(lengths[0])
    return list(zip(*columns, strict=True))


def _add_entry(entry: Any, reading: Reading) -> None:
    if isinstance(entry, str):
        reading.add(reading.strings.label(entry), 1.0)
    elif _is_list(entry) and len(entry) == 2:
        label, value = entry
        if _is_number(label) or (is_label(value) and not isinstance(label, str)):
            label, value = value, label
        reading.add(_string(label, reading), coefficient(value))
    elif _is_list(entry) and len(entry) == 3 and _is_number(entry[1]):
        label, real, imaginary = entry
        reading.add(_string(label, reading), from_parts(real, imaginary))
    elif _is_list(entry) and len(entry) == 3:
        letters, qubits, value = entry
        _add_triple(letters, qubits, coefficient(value), reading)
    elif isinstance(entry, Mapping):
        _add_object(entry, reading)
    else:
        raise Unreadable(f"{shown(entry)} is not a term; {_FIX}")


def _add_object(entry: Mapping[Any, Any], reading: Reading) -> None:
    """Every key must be accounted for, since an unknown one might change the term."""
    parts: dict[Role, Any] = {}
    for key, value in entry.items():
        role = role_of(key) if isinstance(key, str) else None
        if role in (Role.REMARK, Role.ROW_NUMBER):
            continue
        if role is None or role in parts:
            raise Unreadable(f"cannot tell what the key {shown(key)} means; keep 'label' and 'coefficient'")
        parts[role] = value
    if Role.LABEL not in parts or Role.COEFFICIENT not in parts:
        raise Unreadable(f"{shown(entry)} needs both the keys 'label' and 'coefficient'")
    value = coefficient(parts[Role.COEFFICIENT]) + 1j * coefficient(parts.get(Role.IMAGINARY, 0.0))
    if Role.QUBITS in parts:
        _add_triple(parts[Role.LABEL], parts[Role.QUBITS], value, reading)
    elif isinstance(parts[Role.LABEL], str) and not parts[Role.LABEL]:
        raise Unreadable("its label is empty; fill it in, with 'I' for a constant")
    else:
        reading.add(_string(parts[Role.LABEL], reading), value)


def _add_triple(letters: Any, qubits: Any, value: complex, reading: Reading) -> None:
    """Qiskit's ("XZ", [1, 4], 0.5) pairs each letter with its qubit, so no qubit order enters."""
    if hasattr(qubits, "tolist"):
        qubits = qubits.tolist()
    indexed = isinstance(qubits, list | tuple | range) and all(map(_is_integer, qubits))
    if not (isinstance(letters, str) and indexed and len(letters) == len(qubits)):
        raise Unreadable(f"{shown(letters)} on {shown(qubits)} needs an integer qubit for each letter")
    add_indexed(letters, [int(qubit) for qubit in qubits], value, reading)


def _string(label: Any, reading: Reading) -> String:
    """A label is text, or OpenFermion's ((0, "X"), (1, "Y"))."""
    if isinstance(label, str):
        return reading.strings.label(label) if label else IDENTITY
    if not (_is_list(label) and all(map(_is_factor, label))):
        raise Unreadable(f"{shown(label)} is not a label; {_FIX}")
    return reading.strings.join([reading.strings.factor(int(site), letter) for site, letter in label])


def _is_factor(value: Any) -> bool:
    return _is_list(value) and len(value) == 2 and _is_integer(value[0]) and isinstance(value[1], str)


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple)


def _is_number(value: object) -> bool:
    if isinstance(value, str):
        return parse_number(value) is not None
    return isinstance(value, numbers.Complex)


def _is_integer(value: object) -> bool:
    return type(value) is int or (isinstance(value, numbers.Integral) and not isinstance(value, bool))
