"""Reads lists and dicts of terms, whether they came from Python, from JSON or from printed Python."""

from __future__ import annotations

import ast
import json
import numbers
import re
import warnings
from collections.abc import Mapping, Sequence
from enum import Enum
from functools import lru_cache
from typing import Any

from runbench.limits import MAX_OBSERVABLE_TERMS
from runbench.problems.observables.algebra import Sum
from runbench.problems.observables.observable import Reading
from runbench.problems.observables.parts import (
    IDENTITY,
    String,
    Unreadable,
    check_term_count,
    coefficient,
    from_parts,
    is_label,
    parse_number,
    shown,
)

_WIDTH_KEYS = ("num_qubits", "n_qubits")
_SUM_KEYS = ("terms", "hamiltonian", "observable", "operator", "paulis")
_FIX = "give pairs of a label and a coefficient, as in [['Z0 Z1', -0.5]]"
# Each projector is (1 ± P) / 2.
_PAULI_OF = {"0": "Z", "1": "Z", "+": "X", "-": "X", "r": "Y", "l": "Y"}
_ONTO_MINUS_ONE = "1-l"
_NUMPY_WRAPPER = re.compile(r"(?:complex|float|u?int)\d*|str_|array")
_QUOTED_LABEL = re.compile(r"['\"][IXYZN]")
_NO_IMAGINARY_PART = re.compile(r"(?<=\d)[+-]0j\)")
_MOST_COMMAS = 4 * MAX_OBSERVABLE_TERMS  # Python's parser takes about a kilobyte for each
_ABRIDGED = (
    "'...' stands for terms that were left out in printing; print the operator's to_list() and give "
    "--qubit-order right, or pass the operator itself"
)


class Role(Enum):
    """What a column or a key holds."""

    LABEL = "label"
    COEFFICIENT = "coefficient"
    IMAGINARY = "imaginary part"
    QUBITS = "qubits"
    ROW_NUMBER = "row number"
    REMARK = "remark"


_COEFFICIENT = "coefficient|coeff|coef|weight|value|amplitude"
_NAMES = {
    Role.LABEL: re.compile(r"(pauli)?(label|string|term|word|operator|op)s?|paulis?|observables?"),
    Role.COEFFICIENT: re.compile(rf"({_COEFFICIENT})s?|({_COEFFICIENT})?s?(real|re)(part|{_COEFFICIENT})?"),
    Role.IMAGINARY: re.compile(rf"({_COEFFICIENT})?s?(imaginary|imag|im)(part|{_COEFFICIENT})?"),
    Role.QUBITS: re.compile(r"qubits?|indices|sites?|wires?"),
    Role.ROW_NUMBER: re.compile(r"index|idx|id|row|no|unnamed"),
    Role.REMARK: re.compile(r"(comment|note|remark)s?|description|name|title"),
}


@lru_cache(maxsize=64)
def role_of(name: str) -> Role | None:
    """Case, spaces and punctuation do not matter."""
    letters = re.sub(r"[^a-z]", "", name[:80].lower())
    for role, names in _NAMES.items():
        if names.fullmatch(letters):
            return role
    return None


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


def add_indexed(letters: str, qubits: Sequence[int], coefficient: complex, reading: Reading) -> None:
    strings = reading.strings
    paulis = [_PAULI_OF.get(letter, letter.upper()) for letter in letters]
    whole = strings.join(list(map(strings.factor, qubits, paulis)))
    if _PAULI_OF.keys().isdisjoint(letters):
        reading.add(whole, coefficient)
        return
    plain = []
    projectors: list[Sum] = []
    for letter, pauli, qubit in zip(letters, paulis, qubits, strict=True):
        if letter in _PAULI_OF:
            half = -0.5 if letter in _ONTO_MINUS_ONE else 0.5
            projectors.append([(IDENTITY, 0.5), (((qubit,), pauli), half)])
        else:
            plain.append((qubit, pauli))
    for string, weight in reading.expansion.product(coefficient, [[(strings.join(plain), 1.0)], *projectors]):
        reading.add(string, weight)


def parse_json(text: str) -> Any:
    """The data, or None if this is not JSON."""
    try:
        return json.loads(text, object_pairs_hook=_dict_of)
    except (ValueError, RecursionError):
        return None


def parse_python(text: str, reading: Reading) -> Any:
    """The value of printed lists, tuples, dicts, strings and numbers, with NumPy's wrappers."""
    if "..." in text:
        reading.line = text.count("\n", 0, text.index("...")) + 1
        raise Unreadable(_ABRIDGED)
    check_term_count(len(_QUOTED_LABEL.findall(text)))
    if text.count(",") > _MOST_COMMAS:
        raise Unreadable("it is too long to read as printed Python; save it as JSON")
    text = _NO_IMAGINARY_PART.sub(")", text)  # it would double the syntax tree
    stripped = text.lstrip()
    skipped_lines = text.count("\n", 0, len(text) - len(stripped))
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's advice on escapes is not for our users
            tree = ast.parse("\n" * skipped_lines + stripped.rstrip(), mode="eval")
        value = _value(tree.body, reading)
    except SyntaxError as error:
        reading.line = error.lineno
        raise Unreadable(f"this is neither JSON nor a printed list ({error.msg[:80]}); check its brackets") from None
    except (ValueError, OverflowError, RecursionError, MemoryError):
        raise Unreadable("it is nested too deeply, or holds something other than labels and numbers") from None
    return value


def _value(node: ast.expr | None, reading: Reading) -> Any:
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.List | ast.Tuple):
        return tuple([_value(item, reading) for item in node.elts])
    if isinstance(node, ast.Dict):
        keys = [_value(key, reading) for key in node.keys]
        return _dict_of(list(zip(keys, [_value(item, reading) for item in node.values], strict=True)))
    if isinstance(node, ast.UnaryOp | ast.BinOp):
        return ast.literal_eval(node)  # which allows signs and complex numbers, and no other arithmetic
    if isinstance(node, ast.Call) and len(node.args) == 1:
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if _NUMPY_WRAPPER.fullmatch(name) and all(keyword.arg == "dtype" for keyword in node.keywords):
            return _value(node.args[0], reading)
    reading.line = getattr(node, "lineno", None)
    raise Unreadable("only quoted labels and numbers can be read from a list; bind any parameters first")


def _dict_of(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """Other programs keep only the last of two equal keys, so neither adding nor dropping one is safe."""
    found = {}
    for key, value in pairs:
        try:
            repeated = key in found
        except TypeError:
            raise Unreadable(f"{shown(key)} cannot be a key; use a label") from None
        if repeated:
            raise Unreadable(f"the key {shown(key)} appears twice; merge the two, or give a list of pairs")
        found[key] = value
    return found
