"""Reads an option's value as people spell it: one, several, or a range. Each raises ValueError with the cause."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from runbench.errors import unknown
from runbench.limits import MAX_POINTS
from runbench.problems.models import MODELS
from runbench.problems.observables import split_observables
from runbench.problems.sources import model_names
from runbench.remote.urls import is_url, without_credentials
from runbench.units import parse_memory
from runbench_drivers.channels import NOISES

_DECIMAL_COMMA = re.compile(r"(?:^|[=:,\s])([+-]?\d+),(\d+(?:[eE][+-]?\d+)?)(?![^:,\s])")
Values = dict[str, tuple[float, ...]]  # by name, ascending

_MULTIPLE_OF_PI = re.compile(r"([+-]?)(\d+\.?\d*|\.\d+)?\*?(?:pi|π)(?:/([1-9]\d*))?")


def _as_python(given: Any) -> Any:
    """A NumPy array as a list, and a NumPy number as a plain one."""
    return given.tolist() if hasattr(given, "tolist") else given


def listed(given: Any) -> Any:
    """One value, several, or several in one text with commas."""
    given = _as_python(given)
    items = list(map(_as_python, given)) if isinstance(given, list | tuple | range) else [given]
    values: list[Any] = []
    for item in items:
        if isinstance(item, str):
            values += [part.strip() for part in item.split(",") if part.strip()]
        else:
            values.append(item)
    if not values:
        raise ValueError("give at least one value")
    return values


def _texts(given: Any) -> list[str]:
    return [str(item) for item in listed(given)]


def one_of(kind: str, known: Any) -> Callable[[Any], str]:
    def choose(given: Any) -> str:
        name = str(given).strip().lower().replace("ö", "o")
        if spelled := [choice for choice in known if choice.replace("_", "-") == name.replace("_", "-")]:
            return str(spelled[0])
        raise ValueError(unknown(kind, name, known))

    return choose


def number(given: Any) -> Any:
    given = _as_python(given)
    if isinstance(given, bool):
        raise ValueError(f"expected a number, not {str(given).lower()}")
    return given.strip() if isinstance(given, str) else given


def own_settings(given: Any) -> dict[str, list[Any]]:
    """From a mapping, or from entries NAME=VALUE, each of which further values may follow."""
    values: dict[str, list[Any]] = {}
    if isinstance(given, Mapping):
        values = {str(name): listed(each) for name, each in given.items()}
    else:
        name = ""
        for entry in _texts(given):
            named, _, value = entry.rpartition("=")
            name = named.strip() or name
            if not name:
                raise ValueError(f"write NAME=VALUE, as in max_terms=1000, not {entry!r}")
            values.setdefault(name, []).append(value)
    for option in ("atol", "bond_dimension"):
        if option in values:
            raise ValueError(f"{option} has its own option, --{option.replace('_', '-')}")
    return {name: list(dict.fromkeys(each)) for name, each in values.items()}


def threads(given: Any) -> list[str]:
    if isinstance(given, Mapping):
        given = [f"{engine}={count}" for engine, counts in given.items() for count in listed(counts)]
    entries = ["".join(entry.split()).lower() for entry in _texts(given)]
    for entry in entries:
        if not re.fullmatch(r"(.+=)?[1-9]\d{0,5}", entry):
            raise ValueError(f"write N or ENGINE=N with N at least 1, not {entry!r}")
    return entries


def reference(given: Any) -> Any:
    """A number, one for each step, or the path of a CSV file."""
    given = _as_python(given)
    if isinstance(given, list | tuple):
        return tuple(map(number, given))
    given = number(given)
    if isinstance(given, str):
        with suppress(ValueError):
            return float(given)
        if not os.path.exists(given) and not re.search(r"[A-Za-z]{2}", given):  # noqa: PTH110  # text may be too long
            raise ValueError(f"give a number with a decimal point, or a CSV file, not {given!r}")
    return Path(given).expanduser() if isinstance(given, str | os.PathLike) else given


def model(given: Any) -> str:
    """A model's name, or the whole path of its file."""
    text = str(given).strip()
    if text.endswith(".py"):
        return str(Path(text).expanduser().absolute())
    with suppress(ValueError):  # looking for entry points takes a while
        return one_of("model", MODELS)(text)
    return one_of("model", model_names())(text)


def url(given: Any) -> Any:
    """A folder is named by its whole path, which a SLURM task finds too."""
    if not isinstance(given, str | os.PathLike) or not (text := str(given).strip()):
        raise ValueError("give a URL such as s3://bucket/prefix")
    if not is_url(text) and re.match(r"[A-Za-z]\w+:", text):
        raise ValueError("a URL begins as in s3://bucket/prefix, with two slashes")
    return without_credentials(text) if is_url(text) else f"file://{Path(text).expanduser().absolute()}"


def circuits(given: Any) -> list[Any]:
    """Paths, or objects as they are. A comma belongs to a file's name."""
    if given is None:
        return []
    given = _as_python(given)
    several = given if isinstance(given, list | tuple) else [given]
    return [Path(each).expanduser() if isinstance(each, str | os.PathLike) else each for each in several]


def observables(given: Any) -> list[object]:
    return [] if given is None else split_observables(given)


def state(given: Any) -> Any:
    """Text, or a sequence of bits or letters with qubit 0 first."""
    bits = _as_python(given)
    if not isinstance(bits, list | tuple):
        return given
    if not bits or any(bit not in (0, 1, *"01+-rl") for bit in bits):
        raise ValueError("a list must have a 0 or a 1, or one of + - r l, for each qubit; name qubits as in 'X0 X3'")
    return "".join(bit if isinstance(bit, str) else str(int(bit)) for bit in bits)


def without_decimal_comma(given: Any) -> Any:
    """Refuse a decimal comma, since 0,5e-5 would otherwise be read as the two values 0 and 5e-5."""
    for item in given if isinstance(given, list | tuple) else [given]:
        if isinstance(item, str) and (match := _DECIMAL_COMMA.search(item)):
            whole, fraction = match.groups()
            advice = f"write {whole}.{fraction} with a decimal point, or put a space between two values"
            raise ValueError(f"{whole},{fraction} has a decimal comma; {advice}")
    return given


def power_of_two(ranks: int) -> int:
    if ranks.bit_count() != 1:
        raise ValueError(f"the rank count must be a power of two, not {ranks}")
    return ranks


def distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(values))


def storable(given: Any) -> Any:
    """A shell can hand over bytes that are no text, which JSON cannot hold."""
    return given.encode(errors="replace").decode() if isinstance(given, str) else given


Count = Annotated[int, BeforeValidator(number), Field(ge=1, le=MAX_POINTS)]
Positive = Annotated[float, BeforeValidator(number), Field(gt=0)]
Threshold = Annotated[float, BeforeValidator(number), Field(ge=0, lt=1)]
Memory = Annotated[
    int, BeforeValidator(lambda given: given if _is_bytes(_as_python(given)) else parse_memory(str(given)))
]
Text = Annotated[str, AfterValidator(storable)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_texts), AfterValidator(distinct)]
AS_LIST = (BeforeValidator(listed), AfterValidator(distinct))


def _is_bytes(given: Any) -> bool:
    return isinstance(given, int) and given >= 2**20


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
        return [(str(name), value) for name, values in given.items() for value in listed(without_decimal_comma(values))]
    pairs: list[tuple[str, object]] = []
    for entry in map(str, listed(without_decimal_comma(given))):
        name, equals, value = entry.partition("=")
        continues = not equals and pairs and not entry.isidentifier()
        pairs.append((pairs[-1][0], entry) if continues or (pairs and entry in ("pi", "π")) else (name, value))
    return pairs


def _numbers(name: str, given: object) -> list[float]:
    """One number, or START:STOP:COUNT with both ends included."""
    entry = f"{name}={given}".rstrip("=")
    pieces = str(given).replace(" ", "").lower().split(":")
    if len(pieces) == 1:
        return [_written_number(pieces[0], entry).value]
    if len(pieces) != 3 or not re.fullmatch(r"\d{1,9}", pieces[2]) or not 2 <= int(pieces[2]) <= MAX_POINTS:
        raise ValueError(f"cannot read {entry!r}; a range is START:STOP:COUNT, with a count from 2 to {MAX_POINTS:,}")
    return _evenly_spaced(_written_number(pieces[0], entry), _written_number(pieces[1], entry), int(pieces[2]))


def _written_number(text: str, entry: str) -> _Number:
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
