"""Validated options. Flags, settings files and the Python API all end up here."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from runbench.errors import BadOption, unknown
from runbench.limits import MAX_POINTS, MAX_STEPS
from runbench.problems.models import MODELS
from runbench.units import parse_memory

COMMANDS = ("scaling", "depth", "accuracy", "ops")
OPERATIONS = ("build_graph", "propagate", "energy", "gradient")
PICTURES = ("heisenberg", "schrodinger")

_REPORT_SUFFIXES = (".csv", ".parquet", ".xlsx", ".html", ".md", ".tex", ".pdf", ".png", ".svg")
_MULTIPLE_OF_PI = re.compile(r"([+-]?)(\d+\.?\d*)?\*?(?:pi|π)(?:/([1-9]\d*))?")


def listed(given: Any) -> Any:
    """One value, several, or several in one text with commas."""
    items = list(given) if isinstance(given, list | tuple | range) else [given]
    split = [[part.strip() for part in item.split(",")] if isinstance(item, str) else [item] for item in items]
    if not (values := [part for parts in split for part in parts if part != ""]):
        raise ValueError("give at least one value")
    return values


def _texts(given: Any) -> list[str]:
    return [str(item) for item in listed(given)]


def _one_of(kind: str, known: Any) -> Callable[[Any], str]:
    def choose(given: Any) -> str:
        name = str(given).strip().lower().replace("ö", "o")
        if spelled := [choice for choice in known if choice.replace("_", "-") == name.replace("_", "-")]:
            return str(spelled[0])
        raise ValueError(unknown(kind, name, known))

    return choose


def _number(given: Any) -> Any:
    if isinstance(given, bool):
        raise ValueError(f"expected a number, not {str(given).lower()}")
    return given.strip() if isinstance(given, str) else given


def _changes(given: Any) -> dict[str, Any]:
    pairs = given.items() if isinstance(given, Mapping) else [str(item).partition("=")[::2] for item in listed(given)]
    changes = {}
    for name, value in pairs:
        text = str(value).replace(" ", "").lower()
        if angle := _MULTIPLE_OF_PI.fullmatch(text):
            text = repr(float(f"{angle[1]}{angle[2] or 1}") * math.pi / int(angle[3] or 1))
        try:
            changes[name.strip().lower()] = number = float(text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise ValueError(
                f"cannot read {f'{name}={value}'.rstrip('=')!r}; give a finite number with a decimal point, "
                "as in dt=0.1 or theta=3*pi/32"
            )
    return changes


def _threads(given: Any) -> list[str]:
    if isinstance(given, Mapping):
        given = [f"{engine}={count}" for engine, counts in given.items() for count in listed(counts)]
    entries = ["".join(entry.split()).lower() for entry in _texts(given)]
    for entry in entries:
        if not re.fullmatch(r"(.+=)?[1-9]\d{0,5}", entry):
            raise ValueError(f"write N or ENGINE=N with N at least 1, not {entry!r}")
    return entries


def _cutoff(given: Any) -> int | str:
    if (text := str(given).strip().lower()) == "none":
        return text
    if not text.isdecimal() or int(text) < 1:
        raise ValueError(f"give a whole number from 1, or 'none', not {given!r}")
    return int(text)


def _power_of_two(ranks: int) -> int:
    if ranks.bit_count() != 1:
        raise ValueError(f"the rank count must be a power of two, not {ranks}")
    return ranks


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(values))


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


Count = Annotated[int, BeforeValidator(_number), Field(ge=1, le=MAX_POINTS)]
Positive = Annotated[float, BeforeValidator(_number), Field(gt=0)]
Threshold = Annotated[float, BeforeValidator(_number), Field(ge=0, lt=1)]
Memory = Annotated[int, BeforeValidator(lambda given: given if _is_bytes(given) else parse_memory(str(given)))]
Text = Annotated[str, AfterValidator(_storable)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_texts), AfterValidator(_distinct)]
_LIST = (BeforeValidator(listed), AfterValidator(_distinct))


def _is_bytes(given: Any) -> bool:
    return isinstance(given, int) and given >= 2**20


class Options(BaseModel):
    """Raises `BadOption`, in one sentence, instead of pydantic's list of errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def __init__(self, **given: Any) -> None:
        try:
            super().__init__(**given)
        except ValidationError as error:
            first = error.errors()[0]
            option, cause = str(first["loc"][0]), first.get("ctx", {}).get("error")
            if isinstance(cause, BadOption):
                raise BadOption(f"{option}.{cause.option}", cause.problem) from None
            if first["type"] == "extra_forbidden":
                cause = unknown("key", option, type(self).model_fields)
            elif first["type"] == "missing":
                cause = "it is required"
            problem = cause or f"{first['msg'].replace('Input should', 'it must')}, not {first['input']!r}"
            raise BadOption(option, str(problem)) from None


class Sweep(Options):
    """One command's options, named as its flags. None takes the command's and the model's default."""

    command: Annotated[str, BeforeValidator(_one_of("command", COMMANDS))] = "scaling"
    model: Annotated[str, BeforeValidator(_one_of("model", MODELS))] | None = None
    sizes: Texts | None = None
    steps: Annotated[int, BeforeValidator(_number), Field(ge=1, le=MAX_STEPS)] | None = None
    atol: Annotated[tuple[Threshold, ...], *_LIST] | None = None
    cutoff: Annotated[int | Literal["none"], BeforeValidator(_cutoff)] | None = None
    set: Annotated[dict[str, float], BeforeValidator(_changes)] = {}
    observable: str | Path | None = None
    initial_state: str | None = None
    circuit: Path | None = None

    engines: Texts | None = None
    threads: Annotated[tuple[str, ...], BeforeValidator(_threads), AfterValidator(_distinct)] = ()
    ranks: Annotated[tuple[Annotated[Count, AfterValidator(_power_of_two)], ...], *_LIST] = (1,)
    timeout: Positive | None = None
    memory_limit: Memory | None = None
    repeats: Count = 1
    skip_after_fail: bool = True
    quick: bool = False
    tag: Texts = ()
    note: Text | None = None
    label: Text | None = None

    reference: Annotated[float, BeforeValidator(_number)] | None = None
    target_error: Positive | None = None
    operations: (
        Annotated[tuple[Annotated[str, BeforeValidator(_one_of("operation", OPERATIONS))], ...], *_LIST] | None
    ) = None
    picture: Annotated[tuple[Annotated[str, BeforeValidator(_one_of("picture", PICTURES))], ...], *_LIST] | None = None
    pare: Positive | None = None

    @property
    def model_name(self) -> str:
        return "circuit" if self.circuit else self.model or ("random" if self.command == "ops" else "tfim")


class Campaign(Options):
    """Sweeps, and how to run them."""

    sweeps: Annotated[tuple[Sweep, ...], Field(min_length=1)]
    name: str | None = None
    output: Path | None = None
    jobs: Count = 1
    retry: bool = False
    plot: bool = True
    slurm: Path | None = None

    def output_path(self) -> Path:
        """A JSONL file, or with `slurm` a folder."""
        name = self.name or f"{self.sweeps[0].command}-{self.sweeps[0].model_name}"
        if self.slurm:
            return (self.output or Path("results", "local", name)).expanduser()
        output = (self.output or Path("results", "local")).expanduser()
        if output.suffix.lower() in _REPORT_SUFFIXES:
            raise BadOption("output", f"records are JSONL, not {output.suffix}; `runbench report` converts them")
        return output / f"{name}.jsonl" if self.output is None or output.is_dir() else output
