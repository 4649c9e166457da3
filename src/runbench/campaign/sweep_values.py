"""Reads the values of --set, --noise and --cutoff: one, several, or a range. Each raises ValueError with the cause."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from runbench.campaign.spellings import listed, one_of
from runbench.limits import MAX_POINTS
from runbench_drivers.channels import NOISES

Values = dict[str, tuple[float, ...]]  # by name, ascending

_MULTIPLE_OF_PI = re.compile(r"([+-]?)(\d+\.?\d*|\.\d+)?\*?(?:pi|π)(?:/([1-9]\d*))?")
_DECIMAL_COMMA = re.compile(r"(?:^|[=:,\s])([+-]?\d+),(\d+(?:[eE][+-]?\d+)?)(?![^:,\s])")


class _Number(NamedTuple):
    """As it was written, so that a range can be divided without rounding."""

    value: float
    exact: Fraction
    is_times_pi: bool = False


def parameters(given: Any) -> Values:
    """From a mapping, or from entries KEY=VALUE. A key may come several times, and further values may follow it."""
    by_name: dict[str, list[float]] = {}
    for name, value in _pairs(given):
        by_name.setdefault(name.strip().lower(), []).extend(_numbers(name, value))
    return {name: tuple(sorted(set(values))) for name, values in by_name.items()}


def noise(given: Any) -> Values:
    by_kind: Values = {}
    for name, value in _pairs(given):
        if value == "":
            raise ValueError(f"cannot read {name!r}; give KIND=STRENGTH, where the kinds are {', '.join(NOISES)}")
    for name, values in parameters(given).items():
        kind = one_of("kind of noise", NOISES)(name.replace("ising", "izing"))
        for value in values:
            if not 0 <= value <= 1:
                raise ValueError(f"{kind} is a probability from 0 to 1, not {value:g}")
        by_kind[kind] = tuple(sorted({*by_kind.get(kind, ()), *values}))
    return by_kind


def cutoffs(given: Any) -> tuple[int | None, ...]:
    """Loose to tight, so None for no cutoff comes last."""
    bounds: set[float] = set()
    for each in listed(given):
        text = str(each).strip().lower()  # so None is "none"
        if ":" in text:
            bounds.update(_numbers("cutoff", text))
        else:
            bounds.add(math.inf if text == "none" else int(text) if text.isdecimal() else 0)
        if not all(bound == math.inf or (bound >= 1 and bound == int(bound)) for bound in bounds):
            raise ValueError(f"give a whole number from 1, or 'none', not {each!r}")
    return tuple(None if bound == math.inf else int(bound) for bound in sorted(bounds))


def _pairs(given: Any) -> list[tuple[str, object]]:
    if isinstance(given, Mapping):
        return [(str(name), value) for name, values in given.items() for value in _split(values)]
    pairs: list[tuple[str, object]] = []
    for entry in map(str, _split(given)):
        name, equals, value = entry.partition("=")
        continues = not equals and pairs and not entry.isidentifier()
        pairs.append((pairs[-1][0], entry) if continues or (pairs and entry in ("pi", "π")) else (name, value))
    return pairs


def _split(given: Any) -> list[Any]:
    """dt=0,1 would otherwise be a sweep over 0 and 1."""
    for item in given if isinstance(given, list | tuple) else [given]:
        if isinstance(item, str) and (match := _DECIMAL_COMMA.search(item)):
            whole, fraction = match.groups()
            advice = f"write {whole}.{fraction} with a decimal point, or put a space between two values"
            raise ValueError(f"{whole},{fraction} has a decimal comma; {advice}")
    return list(listed(given))


def _numbers(name: str, given: object) -> list[float]:
    """One number, or START:STOP:COUNT with both ends included."""
    entry = f"{name}={given}".rstrip("=")
    pieces = str(given).replace(" ", "").lower().split(":")
    if len(pieces) == 1:
        return [_number(pieces[0], entry).value]
    if len(pieces) != 3 or not re.fullmatch(r"\d{1,9}", pieces[2]) or not 2 <= int(pieces[2]) <= MAX_POINTS:
        raise ValueError(f"cannot read {entry!r}; a range is START:STOP:COUNT, with a count from 2 to {MAX_POINTS:,}")
    return _evenly_spaced(_number(pieces[0], entry), _number(pieces[1], entry), int(pieces[2]))


def _number(text: str, entry: str) -> _Number:
    with suppress(ValueError, OverflowError):
        if angle := _MULTIPLE_OF_PI.fullmatch(text):
            sign, factor, divisor = angle.groups()
            times, parts = f"{sign}{factor or 1}", int(divisor or 1)
            number = _Number(float(times) * math.pi / parts, Fraction(times) / parts, is_times_pi=True)
        else:
            number = _Number(float(text), Fraction(repr(float(text))))
        if math.isfinite(number.value):
            return number
    raise ValueError(f"cannot read {entry!r}; give a finite number with a decimal point, as in dt=0.1 or theta=3*pi/32")


def _evenly_spaced(start: _Number, stop: _Number, count: int) -> list[float]:
    """Each is the very number that its own spelling gives, as 0.3 or 3*pi/32 does, and so the same problem."""
    in_units_of_pi = all(end.is_times_pi or not end.exact for end in (start, stop))
    first, last = (end.exact if in_units_of_pi else Fraction(repr(end.value)) for end in (start, stop))
    shares = [first + (last - first) * index / (count - 1) for index in range(1, count - 1)]
    inner = [share.numerator * math.pi / share.denominator if in_units_of_pi else float(share) for share in shares]
    return [start.value, *inner, stop.value]
