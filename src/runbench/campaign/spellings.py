"""Reads an option's value as people spell it. Each reader raises ValueError with the cause."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from runbench.errors import unknown
from runbench.limits import MAX_POINTS
from runbench.problems.models import MODELS
from runbench.problems.observables import split_observables
from runbench.problems.sources import model_names
from runbench.remote.urls import is_url, without_credentials
from runbench.units import parse_memory

_DECIMAL_COMMA = re.compile(r"(?:^|[,\s])(\d+),(\d+(?:[eE][+-]?\d+)?)(?![^,\s])")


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
    """0,5e-5 would otherwise be the list of 0 and 5e-5, and so ask for a run with no truncation."""
    for item in given if isinstance(given, list | tuple) else [given]:
        if isinstance(item, str) and (match := _DECIMAL_COMMA.search(item)):
            whole, fraction = match.groups()
            advice = f"write {whole}.{fraction}, or put a space between two values"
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
