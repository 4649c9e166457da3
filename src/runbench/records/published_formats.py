"""The three result formats of monoprop's `bench-third-party` harness, as they are on disk. MB means MiB."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, NonNegativeFloat, NonNegativeInt, PositiveInt

Amounts = dict[str, list[NonNegativeFloat]]  # by engine, then step
Counts = dict[str, list[NonNegativeInt]]


class _Format(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, str_strip_whitespace=True)


class LadderRow(_Format):
    """A failed row has only the fields without a default, `elapsed_s` and `detail`."""

    label: str
    nx: PositiveInt
    ny: PositiveInt
    status: Annotated[
        Literal["ok", "timeout", "killed", "error"], BeforeValidator(lambda status: str(status).strip().lower())
    ]
    elapsed_s: NonNegativeFloat | None = None
    detail: str | None = None
    host: str | None = None
    library_version: str | None = None
    settings: str = ""
    threads: PositiveInt | None = None
    num_steps: PositiveInt | None = None
    total_runtime_s: NonNegativeFloat | None = None
    final_expval: float | None = None
    final_num_terms: NonNegativeInt | None = None
    peak_rss_MB: NonNegativeFloat | None = None
    operator_memory_MB: NonNegativeFloat | None = None


class DepthFile(_Format):
    """`step_range` counts by two, but each entry is one step. `runtime` omits the first."""

    step_range: list[int]
    expvals: dict[str, list[float]]
    runtime: Amounts
    memory: Amounts
    native_memory: Amounts = {}
    num_terms: Counts


class HubbardFile(_Format):
    """Every series starts at step 0, and the times are cumulative."""

    n_spinful_sites: PositiveInt
    n_layers: PositiveInt
    num_threads: dict[str, PositiveInt | None] = {}
    expectation_value: dict[str, list[float]]
    runtime_seconds: Amounts
    memory_MB: Amounts
    native_memory_MB: Amounts = {}
    num_terms: Counts
