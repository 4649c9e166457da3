"""Coefficients, as text and as data."""

from __future__ import annotations

import numbers
import re
from collections.abc import Mapping

from runbench.problems.observables.refusals import Unreadable, shown

UNSIGNED = r"(?>(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)"  # atomic, so that a long run of digits is scanned once

_REAL = re.compile(rf"[+-]?{UNSIGNED}")
_COMPLEX = re.compile(rf"(?:(?P<real>[+-]?{UNSIGNED}) *+(?=[+-]))?(?P<sign>[+-]?) *+(?P<imaginary>{UNSIGNED})[ijJ]")
_PART_NAMES = (("real", "imag"), ("re", "im"), ("real", "imaginary"))


def parse_number(text: str) -> complex | None:
    """The value of "-0.5", "(0.5+0j)" or "0.5+0i", and None for anything else."""
    text = text.strip().replace("−", "-")
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1].strip()
    if _REAL.fullmatch(text):
        return float(text)
    match = _COMPLEX.fullmatch(text)
    if not match:
        return None
    return complex(float(match["real"] or 0), float(match["sign"] + match["imaginary"]))


def coefficient(value: object) -> complex:
    """A number, its text, [re, im] or {"real": re, "imag": im}."""
    if isinstance(value, float | complex | str):
        return _number(value)
    if isinstance(value, list | tuple) and len(value) == 2:
        return from_parts(*value)
    if isinstance(value, Mapping):
        keys = set(value) - {"cirq_type", "__complex__"}  # tags that encoders add
        for real, imaginary in _PART_NAMES:
            if keys == {real, imaginary}:
                return from_parts(value[real], value[imaginary])
    return _number(value)


def from_parts(real: object, imaginary: object) -> complex:
    return _number(real) + 1j * _number(imaginary)


def _number(value: object) -> complex:
    if isinstance(value, str):
        parsed = parse_number(value)
        if parsed is not None:
            return parsed
    elif isinstance(value, numbers.Complex) and not isinstance(value, bool):
        try:
            return complex(value)
        except OverflowError:
            raise Unreadable("a coefficient is not a finite number") from None
    raise Unreadable(f"the coefficient {shown(value)} is not a number; write it as in -0.5")
