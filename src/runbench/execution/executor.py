"""What the runner needs of whatever does the real work, and of whoever follows its progress."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from runbench.execution.agenda import PlannedPoint
from runbench.records.schema import Progress, Record, Reference, Status, Step
from runbench.supervision.machine import Core
from runbench.supervision.outcome import Limits
from runbench.verification.correctness import Verdict
from runbench.work.quantities import Solver
from runbench_drivers import Problem


class Observer:
    """Hears how a campaign goes. This one does nothing about it."""

    def planned(self, agenda: list[PlannedPoint]) -> None:
        pass

    def message(self, text: str) -> None:
        pass

    def started(self, planned: PlannedPoint) -> None:
        pass

    def progressed(self, planned: PlannedPoint, progress: Progress) -> None:
        pass

    def stepped(self, planned: PlannedPoint, step: Step) -> None:
        pass

    def finished(self, planned: PlannedPoint, record: Record) -> None:
        pass


class Callback(Observer):
    """Hands each new record to a function."""

    def __init__(self, on_record: Callable[[Record], object] | None) -> None:
        self.on_record = on_record

    def finished(self, planned: PlannedPoint, record: Record) -> None:
        if self.on_record:
            self.on_record(record)


class Running(Protocol):
    """One point that has been started."""

    @property
    def finished(self) -> bool: ...

    def stop(self, status: Status, detail: str) -> None:
        """End it now, keeping its finished steps."""

    def result(self, signals: Sequence[int]) -> Record | None:
        """Its record, once it has finished. `signals` fills with those that runbench receives."""

    def forget(self) -> None:
        """Its record is safe on disk."""


class Executor(Protocol):
    """Checks engines, computes references and measures points."""

    def check(self, planned: PlannedPoint) -> Verdict:
        """Whether the engine is right in every ability that the point uses."""

    def exact_reference(
        self, problem: Problem, solver: Solver, tolerance: float, limits: Limits, threads: int | None
    ) -> Reference | None:
        """Compute the values of `solver`, to within a proven `tolerance`. None if that does not fit in the limits."""

    def now(self) -> float:
        """Seconds on the clock that budgets go by."""

    def start(
        self,
        planned: PlannedPoint,
        problem: Problem,
        draft: Record,
        cores: Sequence[Core],
        observer: Observer,
    ) -> Running: ...

    def wait(self) -> None:
        """Briefly, for any running point to make progress."""
