"""What people call the columns of a table and the keys of an object."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache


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
