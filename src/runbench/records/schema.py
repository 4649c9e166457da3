"""The record: one point's result, one JSON object a line. The descriptions become the JSON Schema."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from runbench.records import migration
from runbench.work.fields import ProblemFields, RunFields

SCHEMA_VERSION = 3

Status = Literal[
    "ok", "timeout", "out_of_memory", "crashed", "error", "wrong", "unsupported", "unavailable", "skipped",
    "interrupted", "stopped",
]  # fmt: skip
StopCause = Literal["miss", "budget", "pace"]  # the last is for a run that is far slower than the quickest

# The groups of statuses that several modules go by.
LIMITS = ("timeout", "out_of_memory")
FAULTS = ("crashed", "error", "wrong")
FAILURES = (*LIMITS, *FAULTS)  # the engine's own doing
TOO_HARD = (*LIMITS, "skipped")  # it hit a limit here, or on an easier point
CANNOT_RUN = ("unsupported", "unavailable")
NOT_RUN = (*CANNOT_RUN, "skipped")
CUT_SHORT = ("stopped", "interrupted", "skipped")  # runbench's doing, so a later command may run it
BAD_FOR_EXIT = (*FAULTS, "unavailable")  # a command that meets one fails; a limit that was hit is a result
AS_PLANNED = ("ok", "stopped")

_DOCUMENTED = ConfigDict(protected_namespaces=(), allow_inf_nan=False, populate_by_name=True)


def _about(description: str) -> Any:
    return Field(description=description)


@dataclass(slots=True)
class Step:
    """What was measured over one step, or over one operation."""

    step: Annotated[int, _about("Steps applied so far, from 1")]
    wall_s: Annotated[float | None, _about("Advancing and reading the value; under MPI, the slowest rank")] = None
    cpu_s: Annotated[float | None, _about("Over the same span, summed over threads and ranks")] = None
    readout_s: Annotated[float | None, _about("The share of wall_s spent reading the value")] = None
    value: float | None = None
    terms: Annotated[int | None, _about("The identity included, summed over ranks; null if the engine has none")] = None
    peak_terms: Annotated[int | None, _about("The most that were seen within the step; null if it was not seen")] = None
    peak_rss_bytes: Annotated[int | None, _about("Absolute peak during the step, summed over ranks")] = None
    peak_rank_rss_bytes: Annotated[int | None, _about("The largest rank's peak")] = None
    peak_device_bytes: Annotated[int | None, _about("Measured as device_memory_method says")] = None
    peak_nvml_bytes: Annotated[int | None, _about("The process's device memory, sampled through NVML")] = None
    native_bytes: Annotated[int | None, _about("The engine's own estimate; not comparable across engines")] = None
    kept_norm: Annotated[float | None, _about("At the last step: the share of the squared norm that is left")] = None
    error_bound: Annotated[float | None, _about("At the last step: a proven bound on the error of any step")] = None
    waited_s: Annotated[float | None, _about("How long threads that could run waited for a core, summed")] = None


@dataclass(slots=True)
class Progress:
    """How far a step had got when it was last seen."""

    step: int
    share_of_gates: Annotated[float, _about("Of this step's, from 0 to 1")]
    wall_s: Annotated[float | None, _about("Spent on those gates")] = None
    terms: int | None = None
    peak_terms: int | None = None
    peak_rss_bytes: Annotated[int | None, _about("The most that was seen, up to the end of the run")] = None


class Machine(BaseModel):
    """Where a point ran, and what else ran there."""

    model_config = _DOCUMENTED

    key: Annotated[str, _about("CPU model, physical cores and GPU; results of different keys never mix")] = "unknown"
    cpu: str | None = None
    cores: int | None = None
    gpu: str | None = None
    memory_bytes: int | None = None
    system: str | None = None
    host: str | None = None
    affinity: Annotated[str | None, _about("The logical CPUs that the point could use")] = None
    load: Annotated[float | None, _about("One-minute load average at the start")] = None
    other_busy_cores: Annotated[float | None, _about("Other work on those CPUs while the point ran")] = None
    jobs: Annotated[int, _about("Points allowed to run side by side")] = 1
    slurm: dict[str, str] | None = None


class Reference(BaseModel):
    """The values that errors are measured from."""

    model_config = _DOCUMENTED

    kind: Annotated[Literal["given", "exact", "bounded"], _about("Bounded values lie within uncertainty of the truth")]
    values: Annotated[dict[int, float], _about("By step")]
    method: Annotated[str | None, _about("How it was computed, in words that complete 'the exact …'")] = None
    uncertainty: Annotated[float, Field(ge=0, description="A proven bound on the error at any step")] = 0.0


class Request(BaseModel):
    """What `accuracy` was asked about a problem, by the command that wrote this record."""

    model_config = _DOCUMENTED

    asked_utc: str
    target_errors: Annotated[list[float], Field(min_length=1, description="One for each sweep that asked")]


@dataclass(slots=True)
class Asked:
    """The targets of one command, and the reference that it had."""

    target_errors: list[float]
    reference: Reference | None


class Scales(BaseModel):
    """The sizes of the observable that a verdict goes by."""

    model_config = _DOCUMENTED | ConfigDict(extra="allow")  # format 2 had further ones

    observable_norm: Annotated[float, _about("The root of the sum of its squared coefficients, less a constant's")]
    largest_term: Annotated[float | None, _about("The size of its largest coefficient, but for the identity's")] = None
    constant: Annotated[float, _about("The identity's coefficient")] = 0.0
    value_range: Annotated[tuple[float, float] | None, _about("No true value lies outside these two")] = None


class _Heading:
    """The fields that begin a line, before those of the work."""

    schema_version: Annotated[int, Field(alias="schema", description="Format version")] = SCHEMA_VERSION
    id: Annotated[str, _about("Hash of the point as requested")]
    run_id: Annotated[str, _about("The invocation, which pairs interleaved repeats")] = ""
    attempt: Annotated[str, _about("Unique to this measurement")] = ""

    engine: str
    variant: str | None = None
    engine_version: str | None = None
    engine_spec: Annotated[str | None, _about("As --engines takes it")] = None
    engine_pin: Annotated[str | None, _about("The release or interpreter that was named after @")] = None
    engine_title: str | None = None
    build_hash: Annotated[str | None, _about("Hash of the engine's code")] = None
    driver_hash: Annotated[str | None, _about("Hash of the code of the driver, and of the worker that times it")] = None
    rule: Annotated[str | None, _about("How the engine truncates")] = None
    rule_declared: Annotated[bool, _about("False if the driver names no rule")] = False
    whole_setting: Annotated[bool, _about("Whether the engine's setting is a count")] = False
    truncates: Annotated[str | None, _about("What the engine truncates: the observable, the state, or null")] = None
    witness: Annotated[bool, _about("Whether the run can be evidence for a reference")] = False
    cutoff_kind: Annotated[str | None, _about("What the engine's cutoff bounded")] = None
    other_problem: Annotated[str | None, _about("How that makes its problem differ from the one that was set")] = None
    gate: Annotated[Literal["passed", "failed"] | None, _about("The correctness check")] = None
    threaded: bool | None = None
    gpu: bool = False


class Record(BaseModel, RunFields, ProblemFields, _Heading):
    """One attempt at one point. Unknown is null, never 0."""

    model_config = _DOCUMENTED

    problem_file: Annotated[str | None, _about("Where a problem that is not built in is stored")] = None
    threads_requested: int | None = None
    repeat: Annotated[int, _about("From 0")] = 0

    status: Status
    detail: Annotated[str | None, _about("The cause, in a sentence")] = None
    stopped_for: Annotated[StopCause | None, _about("Why a search stopped or skipped it")] = None
    unfinished_s: Annotated[float | None, _about("For how long the step that it did not finish had run")] = None
    over_memory_limit: Annotated[bool, _about("It was stopped for passing memory_limit_bytes")] = False
    log_tail: Annotated[str | None, _about("The end of what a failed engine printed")] = None
    steps: list[Step] = []
    progress: Annotated[Progress | None, _about("Through the step of a circuit that was not finished")] = None
    calls: Annotated[int | None, _about("For energy and gradient: the calls whose mean is wall_s")] = None
    gradient_norm: float | None = None
    baseline_rss_bytes: Annotated[int | None, _about("Resident size before the first timed step")] = None
    memory_exact: Annotated[bool, _about("False where peaks were sampled")] = False
    process_peak_rss_bytes: Annotated[int | None, _about("Including import, set-up and warm-up")] = None
    process_memory_exact: bool = False
    device_memory_method: str | None = None
    startup: Annotated[dict[str, float] | None, _about("import_s, setup_s and warm_up_s")] = None
    cliffords: Annotated[Literal["moved", "kept"] | None, _about("What became of the Clifford gates")] = None
    cliffords_s: Annotated[float | None, _about("Spent on moving them, or on trying to, off the clock")] = None
    reference: Reference | None = None
    target_error: Annotated[float | None, _about("The first of the request's")] = None
    request: Request | None = None
    also_asked: Annotated[list[Asked], _about("What earlier commands asked of the same measurement")] = []
    scales: Scales | None = None

    timeout_s: float | None = None
    memory_limit_bytes: int | None = None
    command: Annotated[str | None, _about("scaling, depth, accuracy or ops")] = None
    tags: list[str] = []
    note: str | None = None
    caveats: list[str] = []
    fault: Annotated[str | None, _about("A known fault of the harness that measured this")] = None
    started_utc: str | None = None
    amended_utc: Annotated[str | None, _about("Set on a copy of an attempt that adds a tag or a request")] = None
    command_line: str | None = None
    runbench_version: str | None = None
    machine: Machine = Field(default_factory=Machine)

    def model_post_init(self, _context: Any, /) -> None:
        migration.fill_in(self)

    def line(self) -> str:
        return self.model_dump_json(by_alias=True) + "\n"

    def time_through(self, step: int) -> float | None:
        """Seconds up to the end of this step, if the record reports that step."""
        times = [each.wall_s for each in self.steps if each.step <= step and each.wall_s is not None]
        return sum(times) if times and any(each.step == step for each in self.steps) else None

    @property
    def asked(self) -> list[Asked]:
        """What the command that wrote the record asked, and then what others did. Format 1 had no request."""
        targets = self.request.target_errors if self.request else list(filter(None, [self.target_error]))
        return [Asked(targets, self.reference), *self.also_asked]

    @property
    def written_utc(self) -> str:
        return self.amended_utc or self.started_utc or ""

    @property
    def last_step(self) -> int:
        return self.steps[-1].step if self.steps else 0

    @property
    def time_s(self) -> float | None:
        return self.time_through(self.last_step)

    @property
    def waited_s(self) -> float:
        return sum(step.waited_s or 0.0 for step in self.steps)

    @property
    def busy_cores(self) -> float | None:
        cpu, wall = [step.cpu_s for step in self.steps if step.cpu_s is not None], self.time_s
        return sum(cpu) / wall if cpu and wall else None

    @property
    def peak_rss_bytes(self) -> int | None:
        unfinished = self.progress and self.progress.peak_rss_bytes
        return max([unfinished or 0, *(step.peak_rss_bytes or 0 for step in self.steps)]) or None

    @property
    def peak_terms(self) -> int | None:
        """The most that were seen. The end of a lone step says nothing of the way there."""
        seen = [step.peak_terms for step in self.steps]
        if self.progress:
            seen.append(self.progress.peak_terms)
        if len(self.steps) > 1:
            seen += [step.terms for step in self.steps]
        return max((count for count in seen if count is not None), default=None)

    @property
    def peak_device_bytes(self) -> int | None:
        return max((step.peak_device_bytes or 0 for step in self.steps), default=0) or None


def json_schema() -> dict[str, Any]:
    return Record.model_json_schema(by_alias=True)


def first_cause(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return "it is not one whole JSON record"
    return f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}"
