from __future__ import annotations

from collections.abc import Callable

from runbench.execution.agenda import Item
from runbench.records.schema import Record, Step


class Observer:
    """Hears how a campaign goes. This one does nothing about it."""

    def planned(self, agenda: list[Item]) -> None:
        pass

    def message(self, text: str) -> None:
        pass

    def started(self, item: Item) -> None:
        pass

    def stepped(self, item: Item, step: Step) -> None:
        pass

    def finished(self, item: Item, record: Record) -> None:
        pass


class Callback(Observer):
    def __init__(self, on_record: Callable[[Record], object] | None) -> None:
        self.on_record = on_record

    def finished(self, item: Item, record: Record) -> None:
        if self.on_record:
            self.on_record(record)
