"""Reads an option's value as people spell it. Each reader raises ValueError with the cause."""

from __future__ import annotations

import math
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
from runbench.problems.sources import model_names
from runbench.units import parse_memory

_MULTIPLE_OF_PI = re.compile(r"([+-]?)(\d+\.?\d*)?\*?(?:pi|π)(?:/([1-9]\d*))?")


def listed(given: Any) -> Any:
    """One value, several, or several in one text with commas."""
    items = list(given) if isinstance(given, list | tuple | range) else [given]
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
    if isinstance(given, bool):
        raise ValueError(f"expected a number, not {str(given).lower()}")
    return given.strip() if isinstance(given, str) else given


def changes(given: Any) -> dict[str, float]:
    """From a mapping, or from entries KEY=VALUE."""
    if not isinstance(given, Mapping):
        entries = [str(entry).partition("=") for entry in listed(given)]
        given = {name: value for name, _, value in entries}
    return {name.strip().lower(): _parameter_value(name, value) for name, value in given.items()}


def _parameter_value(name: str, given: object) -> float:
    text = str(given).replace(" ", "").lower()
    if angle := _MULTIPLE_OF_PI.fullmatch(text):
        sign, factor, divisor = angle.groups()
        text = repr(float(f"{sign}{factor or 1}") * math.pi / int(divisor or 1))
    with suppress(ValueError):
        if math.isfinite(float(text)):
            return float(text)
    entry = f"{name}={given}".rstrip("=")
    raise ValueError(f"cannot read {entry!r}; give a finite number with a decimal point, as in dt=0.1 or theta=3*pi/32")


def threads(given: Any) -> list[str]:
    if isinstance(given, Mapping):
        given = [f"{engine}={count}" for engine, counts in given.items() for count in listed(counts)]
    entries = ["".join(entry.split()).lower() for entry in _texts(given)]
    for entry in entries:
        if not re.fullmatch(r"(.+=)?[1-9]\d{0,5}", entry):
            raise ValueError(f"write N or ENGINE=N with N at least 1, not {entry!r}")
    return entries


def cutoff(given: Any) -> int | str:
    if (text := str(given).strip().lower()) == "none":
        return text
    if not text.isdecimal() or int(text) < 1:
        raise ValueError(f"give a whole number from 1, or 'none', not {given!r}")
    return int(text)


def model(given: Any) -> str:
    """A model's name, or the whole path of its file."""
    text = str(given).strip()
    if text.endswith(".py"):
        return str(Path(text).expanduser().absolute())
    with suppress(ValueError):  # looking for entry points takes a while
        return one_of("model", MODELS)(text)
    return one_of("model", model_names())(text)


def circuit(given: Any) -> Any:
    """A file's path, or an object as it is."""
    return Path(given) if isinstance(given, str | os.PathLike) else given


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
Memory = Annotated[int, BeforeValidator(lambda given: given if _is_bytes(given) else parse_memory(str(given)))]
Text = Annotated[str, AfterValidator(storable)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_texts), AfterValidator(distinct)]
AS_LIST = (BeforeValidator(listed), AfterValidator(distinct))


def _is_bytes(given: Any) -> bool:
    return isinstance(given, int) and given >= 2**20
