"""How a campaign's progress is reported."""

from __future__ import annotations

from collections.abc import Callable

from runbench.execution.agenda import PlannedPoint
from runbench.records.schema import Progress, Record, Step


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
