"""The jobs that runbench hands a worker, and the events that come back. `wire` turns them into JSON."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from runbench_drivers.driver import Settings
from runbench_drivers.problem import Problem, Term


class DescribeJob(NamedTuple):
    """List the drivers in a file or module. The answer is `Described`."""

    source: str


class LoadJob(NamedTuple):
    """Import a driver's engine, to learn whether it can run here."""

    source: str
    variant: str | None


class RunJob(NamedTuple):
    """Measure one problem. The answers are `Ready`, a `Stepped` for each step, and `Done`."""

    source: str
    variant: str | None
    problem: Problem
    settings: Settings
    ranks: int = 1
    export: bool = False  # whether `Done` carries the terms and the gradient
    stretches: int = 1  # into how many a driver may cut each step, to show its progress
    replay: bool = False  # a one-call driver starts afresh for each number of steps, to give the value after each
    cpus: tuple[int, ...] = ()  # to which ranks keep, where other points run beside them; srun does not hand that down


Job = DescribeJob | LoadJob | RunJob


class Spawned(NamedTuple):
    """From the keeper: it has started the worker."""

    pid: int


class Exited(NamedTuple):
    """From the keeper: the worker and all its descendants have ended."""

    code: int


class OverLimit(NamedTuple):
    """From a rank's guard: the ranks on its node passed the memory limit, and are being killed."""

    resident_bytes: int


class DriverDescription(NamedTuple):
    """One driver, and the build of its engine that the worker's interpreter has."""

    declared: Mapping[str, object]  # the attributes of `Declaration`, unchecked: an outside driver may set anything
    files: tuple[str, ...]  # the driver's own code
    version: str | None = None
    build_hash: str | None = None
    missing: str | None = None  # why the engine cannot run here
    build_files: tuple[str, ...] = ()


class Described(NamedTuple):
    """The drivers of a file or module. The first is the default variant."""

    drivers: tuple[DriverDescription, ...]


class Startup(NamedTuple):
    """Seconds spent before the first timed step."""

    import_s: float
    setup_s: float
    warm_up_s: float


class Process(NamedTuple):
    """Where one rank runs."""

    host: str
    pid: int


class Ready(NamedTuple):
    """Start-up is over, and the time limit begins."""

    startup: Startup
    baseline_rss_bytes: int | None
    processes: tuple[Process, ...]
    device_uuid: str | None


class Stepped(NamedTuple):
    """One timed window. The fields mean what those of a record's step do."""

    step: int
    wall_s: float
    cpu_s: float
    readout_s: float | None
    value: float
    terms: int | None
    peak_terms: int | None
    peak_rss_bytes: int | None
    peak_rank_rss_bytes: int | None
    process_peak_rss_bytes: int | None
    peak_device_bytes: int | None
    native_bytes: int | None
    kept_norm: float | None = None
    error_bound: float | None = None
    waited_s: float | None = None
    calls: int | None = None
    gradient_norm: float | None = None


class Progressed(NamedTuple):
    """How far a step has got. The fields mean what those of a record's `progress` do."""

    step: int
    share_of_gates: float
    wall_s: float
    terms: int | None
    peak_terms: int | None
    peak_rss_bytes: int | None


class Done(NamedTuple):
    """The job has finished."""

    terms: tuple[Term, ...] | None = None
    gradient: tuple[float, ...] | None = None
    device_uuid: str | None = None  # in answer to a `LoadJob`
    method: str | None = None  # the driver's, which that of an exact reference chooses as it runs


class Failed(NamedTuple):
    """The job cannot be finished."""

    status: Literal["unavailable", "unsupported", "out_of_memory", "error"]
    detail: str


Event = Spawned | Exited | OverLimit | Described | Ready | Progressed | Stepped | Done | Failed
