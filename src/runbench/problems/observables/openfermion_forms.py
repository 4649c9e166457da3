"""The files that OpenFermion's save_operator writes. What it prints is a written sum."""

from __future__ import annotations

import operator
import re
import struct
from collections.abc import Iterable
from typing import Any

from runbench.problems.observables.coefficients import coefficient
from runbench.problems.observables.fermions import FERMIONIC, in_mode_order
from runbench.problems.observables.lists import read_collection
from runbench.problems.observables.reading import Reading
from runbench.problems.observables.refusals import Unreadable, check_term_count, shown

_HEADING = re.compile(r"\s*+(?P<kind>[A-Z][a-z]++Operator):")
_DAMAGED = "this OpenFermion file is damaged or cut short; save it again, or with plain_text=True"
_REMEMBERED = 0x80  # marshal's flag on a value that later ones may refer to
_DEEPEST = 5  # the file, its dict, a string, a factor, its index
_END_OF_DICT = object()


def without_heading(text: str, reading: Reading) -> str:
    """The sum in a plain-text file, whose first line names the operator's class."""
    match = _HEADING.match(text)
    if not match:
        return text
    _check_kind(match["kind"], reading)
    return text[: match.start("kind")] + text[match.end() :]


def is_marshalled(data: bytes) -> bool:
    """Whether the bytes start as a marshalled pair does."""
    return data[:2] in (b")\x02", b"\xa9\x02")


def read_marshalled(data: bytes, reading: Reading) -> None:
    try:
        kind, terms = _Unmarshaller(data).read(depth=1)
        factor_count = sum(len(factors) for factors, _ in terms)
    except (struct.error, IndexError, TypeError, ValueError):
        raise Unreadable(_DAMAGED) from None
    if factor_count > len(data):  # only repeated references could hold more factors than bytes
        raise Unreadable(_DAMAGED)
    _check_kind(kind, reading)
    if kind == "FermionOperator":
        read_fermion_terms(terms, reading)
    else:
        read_collection({"terms": terms}, reading)


def read_fermion_terms(terms: Iterable[Any], reading: Reading) -> None:
    """The items of a FermionOperator's `terms`: pairs of a mode and 1 to create or 0 to annihilate, and a number."""
    _check_kind("FermionOperator", reading)
    for reading.entry, (factors, value) in enumerate(terms, start=1):
        try:
            operators = [(operator.index(mode), {0: False, 1: True}[action]) for mode, action in factors]
        except (TypeError, ValueError, KeyError):
            raise Unreadable(f"{shown(factors)} is not a product of creation and annihilation operators") from None
        for string, sign in in_mode_order(operators, reading.strings):
            reading.add(string, sign * coefficient(value))


def _check_kind(kind: object, reading: Reading) -> None:
    if kind == "FermionOperator" and reading.register.family != "majorana":
        raise Unreadable(FERMIONIC)
    if kind not in ("QubitOperator", "FermionOperator"):
        raise Unreadable(f"a {shown(kind)} is not supported; save a QubitOperator or a FermionOperator")


class _Unmarshaller:
    """Reads the few types that save_operator writes, because Python's marshal may crash on a damaged file."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = 0
        self._remembered: list[Any] = []

    def read(self, depth: int) -> Any:
        if depth > _DEEPEST:
            raise ValueError("nested too deeply")
        code = self._data[self._position]
        self._position += 1
        if not code & _REMEMBERED:
            return self._value(chr(code), depth)
        place = len(self._remembered)
        self._remembered.append(None)
        self._remembered[place] = self._value(chr(code - _REMEMBERED), depth)
        return self._remembered[place]

    def _value(self, code: str, depth: int) -> Any:
        if code == "r":
            return self._remembered[self._unpack("<I")]
        if code == "i":
            return self._unpack("<i")
        if code in ")(":
            length = self._unpack("B" if code == ")" else "<I")
            return tuple([self.read(depth + 1) for _ in range(length)])
        if code == "y":
            return complex(self._unpack("<d"), self._unpack("<d"))
        if code in "zZaAut":
            length = self._unpack("B" if code in "zZ" else "<I")
            return self._unpack(f"{length}s").decode()
        if code == "0":
            return _END_OF_DICT
        if code == "{":
            return self._items(depth)
        raise ValueError("not a type that save_operator writes")

    def _items(self, depth: int) -> list[tuple[Any, Any]]:
        items = []
        while (key := self.read(depth + 1)) is not _END_OF_DICT:
            items.append((key, self.read(depth + 1)))
            check_term_count(len(items))
        return items

    def _unpack(self, layout: str) -> Any:
        (value,) = struct.unpack_from(layout, self._data, self._position)
        self._position += struct.calcsize(layout)
        return value
