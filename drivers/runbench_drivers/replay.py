"""Gets the value after every step from a driver that applies all its steps in one call."""

from __future__ import annotations

from runbench_drivers.driver import Driver


class Replayed(Driver):
    """Each step starts afresh, and goes one step further. So its values are the driver's own, but its times are not."""

    def __init__(self, whole: Driver) -> None:
        super().__init__(whole.problem, whole.settings, whole.communicator)
        self.latest = whole
        self.steps_done = 0

    def build(self) -> None:
        pass

    def advance(self) -> None:
        self.steps_done += 1
        self.latest = type(self.latest)(self.problem._replace(steps=self.steps_done), self.settings, self.communicator)
        self.latest.build()
        self.latest.advance()

    def read_out(self) -> float:
        return self.latest.read_out()

    def count_terms(self) -> int | None:
        return self.latest.count_terms()
