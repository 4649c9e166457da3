"""What a supervisor is given, and what it hands back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from runbench.records.schema import Progress, Status, Step
from runbench_drivers.protocol import Described, Done, Ready


class Limits(NamedTuple):
    """What a worker may take."""

    timeout_s: float  # from the end of warm-up
    memory_bytes: int


class Ending(NamedTuple):
    """A status other than `ok`, with its cause in a sentence."""

    status: Status
    detail: str


class WatchedStep(NamedTuple):
    """A finished step, with what it tells about the run as a whole."""

    step: Step
    memory_exact: bool  # of every step so far
    process_peak_rss_bytes: int | None
    process_memory_exact: bool
    calls: int | None
    gradient_norm: float | None


@dataclass
class Outcome:
    """How a worker ended, and what it finished before that."""

    status: Status | None = None  # None while the worker runs
    detail: str | None = None
    over_memory_limit: bool = False  # as against an allocation that was refused
    exit_code: int | None = None
    cpu_s: float = 0.0  # of the keeper and all its descendants, from their start
    log_tail: str = ""
    steps: list[Step] = field(default_factory=list)
    progress: Progress | None = None  # through the step after those
    result: Done | Described | None = None


class Listener:
    """Hears of a worker's progress. This one does nothing about it."""

    def ready(self, event: Ready) -> None:
        pass

    def progressed(self, progress: Progress) -> None:
        pass

    def stepped(self, watched: WatchedStep) -> None:
        pass
