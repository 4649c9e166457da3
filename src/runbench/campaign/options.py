"""Validated options. Flags, settings files and the Python API all end up here."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from runbench.campaign import spellings
from runbench.campaign.spellings import AS_LIST, Count, Memory, Positive, Text, Texts, Threshold, Values
from runbench.campaign.strategies import STRATEGIES
from runbench.errors import BadOption, unknown
from runbench.limits import MAX_STEPS
from runbench.remote.urls import local
from runbench.text import STANDARD_OUTPUT
from runbench.work.axes import CUTOFF, Axis
from runbench.work.declaration import WorkField
from runbench.work.fields import FIELDS, OPERATIONS, PICTURES
from runbench.work.quantities import DEFAULT_QUANTITY, QUANTITIES

_REPORT_SUFFIXES = (".csv", ".parquet", ".xlsx", ".html", ".md", ".tex", ".pdf", ".png", ".svg")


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


class _SpeltOptions(Options):
    """The options that have spellings of their own, or that ask for no field of the work."""

    command: Annotated[str, BeforeValidator(spellings.one_of("command", STRATEGIES))] = "scaling"
    model: Annotated[str, BeforeValidator(spellings.model)] | None = None
    sizes: Texts | None = None
    steps: Annotated[int, BeforeValidator(spellings.number), Field(ge=1, le=MAX_STEPS)] | None = None
    atol: Annotated[tuple[Threshold, ...], *AS_LIST, BeforeValidator(spellings.without_decimal_comma)] | None = None
    bond_dimension: Annotated[tuple[Count, ...], *AS_LIST] | None = None
    truncation: Annotated[dict[str, tuple[Positive, ...]], BeforeValidator(spellings.own_settings)] = {}
    cutoff: Annotated[tuple[int | None, ...], BeforeValidator(spellings.cutoffs)] | None = None
    set: Annotated[Values, BeforeValidator(spellings.parameters)] = {}
    noise: Annotated[Values, BeforeValidator(spellings.noise)] = {}
    quantity: Annotated[str, BeforeValidator(spellings.one_of("quantity", QUANTITIES))] = DEFAULT_QUANTITY
    observable: Annotated[tuple[Any, ...], BeforeValidator(spellings.observables)] = ()
    qubit_order: Annotated[str, BeforeValidator(spellings.one_of("qubit order", ("left", "right")))] | None = None
    initial_state: Annotated[str, BeforeValidator(spellings.state)] | None = None
    circuit: Annotated[tuple[Any, ...], BeforeValidator(spellings.circuits)] = ()

    engines: Texts | None = None
    threads: Annotated[tuple[str, ...], BeforeValidator(spellings.threads), AfterValidator(spellings.distinct)] = ()
    ranks: Annotated[tuple[Annotated[Count, AfterValidator(spellings.power_of_two)], ...], *AS_LIST] = (1,)
    timeout: Positive | None = None
    memory_limit: Memory | None = None
    repeats: Count = 1
    skip_after_fail: bool = True
    quick: bool = False
    tag: Texts = ()
    note: Text | None = None

    reference: Annotated[float | tuple[float, ...] | Path, BeforeValidator(spellings.reference)] | None = None
    reference_column: Annotated[str, BeforeValidator(str)] | None = None
    target_error: Positive | None = None
    budget: Positive | None = None
    operations: (
        Annotated[tuple[Annotated[str, BeforeValidator(spellings.one_of("operation", OPERATIONS))], ...], *AS_LIST]
        | None
    ) = None
    picture: (
        Annotated[tuple[Annotated[str, BeforeValidator(spellings.one_of("picture", PICTURES))], ...], *AS_LIST] | None
    ) = None
    pare: Positive | None = None


def _is_plain(field: WorkField) -> bool:
    return field.about.flag is not None and field.about.flag.name not in _SpeltOptions.model_fields


def _with_plain_options() -> Any:
    """Every other field of the work that has a flag is an option as it stands, of its declared type."""
    options: dict[str, Any] = {}
    for field in filter(_is_plain, FIELDS):
        assert field.about.flag
        options[field.about.flag.name] = (Annotated[field.kind, AfterValidator(spellings.storable)], field.default)
    return create_model("_AllOptions", __base__=_SpeltOptions, **options)


if TYPE_CHECKING:
    _AllOptions = _SpeltOptions
else:
    _AllOptions = _with_plain_options()


class Sweep(_AllOptions):
    """One command's options, named as its flags. None takes the command's and the model's default."""

    def plain_values(self, fields: Iterable[WorkField]) -> dict[str, Any]:
        """For those of the fields whose option needs no interpreting: its value, by the field's name."""
        values = {}
        for field in filter(_is_plain, fields):
            assert field.about.flag
            values[field.name] = getattr(self, field.about.flag.name)
        return values

    def axes(self, fewest_values: int = 2) -> tuple[Axis, ...]:
        """The parameters, kinds of noise and cutoff that have so many values. Parameters are in lower case."""
        counts = {Axis("parameters", name): len(values) for name, values in self.set.items()}
        counts |= {Axis("noise", name): len(values) for name, values in self.noise.items()}
        counts[CUTOFF] = len(self.cutoff or ())
        return tuple(sorted(axis for axis, count in counts.items() if count >= fewest_values))

    @property
    def model_name(self) -> str:
        if self.circuit:
            return "circuit"
        return Path(self.model).stem if self.model else STRATEGIES[self.command].default_model


class Campaign(Options):
    """Sweeps, and how to run them."""

    sweeps: Annotated[tuple[Sweep, ...], Field(min_length=1)]
    name: str | None = None
    output: Path | None = None
    jobs: Count = 1
    retry: bool = False
    plot: bool = True
    slurm: Path | None = None
    mirror: Annotated[str, BeforeValidator(spellings.url)] | None = None

    def output_path(self) -> Path:
        """A JSONL file, or with `slurm` a folder."""
        if self.output == STANDARD_OUTPUT:
            raise BadOption("output", "- is standard output, which only the command line's local runs can write to")
        local(self.output or Path(), "output")
        name = self.name or f"{self.sweeps[0].command}-{self.sweeps[0].model_name}"
        if self.slurm:
            return (self.output or Path("results", "local", name)).expanduser()
        output = (self.output or Path("results", "local")).expanduser()
        if output.suffix.lower() in _REPORT_SUFFIXES:
            raise BadOption("output", f"records are JSONL, not {output.suffix}; `runbench report` converts them")
        return output / f"{name}.jsonl" if self.output is None or output.is_dir() else output
