"""Progress on standard error: live bars on a terminal, plain lines elsewhere."""

from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from runbench import units
from runbench.cli.streams import say
from runbench.execution.agenda import PlannedPoint
from runbench.execution.observer import Observer
from runbench.records.schema import Record, Step
from runbench.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_PLAIN_INTERVAL_S = 5


def summarise_agenda(agenda: list[PlannedPoint]) -> str:
    reasons = Counter(item.reason for item in agenda if item.runs)
    why = f" ({', '.join(f'{count} {reason}' for reason, count in reasons.items())})" if set(reasons) - {"new"} else ""
    pieces = [f"{reasons.total()} to run{why}"]
    if reused := [item.reused for item in agenda if item.reused]:
        failures = sum(record.status not in ("ok", "unsupported") for record in reused)
        pieces.append(
            f"{len(reused)} already done" + (f" ({failures} failed; --retry runs those again)" if failures else "")
        )
    if refused := sum(item.refusal is not None for item in agenda):
        pieces.append(f"{refused} that cannot run")
    return f"{units.plural(len(agenda), 'point')}: {', '.join(pieces)}."


def _state(item: PlannedPoint, step: Step) -> str:
    return f"step {step.step}/{item.point.problem.steps}, {step.terms:,} terms, {units.memory(step.peak_rss_bytes)}"


class PlainProgress(Observer):
    def __init__(self) -> None:
        self.done = self.total = 0
        self._started: dict[str, float] = {}
        self._last_line = time.monotonic()

    def planned(self, agenda: list[PlannedPoint]) -> None:
        self.total = sum(item.reused is None for item in agenda)
        self.message(summarise_agenda(agenda))

    def message(self, text: str) -> None:
        self._last_line = time.monotonic()
        say(text)

    def started(self, item: PlannedPoint) -> None:
        self._started[item.point.id] = time.monotonic()

    def stepped(self, item: PlannedPoint, step: Step) -> None:
        if (now := time.monotonic()) - self._last_line > _PLAIN_INTERVAL_S:
            self.message(
                f"  {item}: {_state(item, step)}, {units.duration(now - self._started[item.point.id])} elapsed"
            )

    def finished(self, item: PlannedPoint, record: Record) -> None:
        self.done += 1
        figures = f", {_state(item, record.steps[-1])}, {units.duration(record.time_s)}" if record.steps else ""
        cause = f": {record.detail}" if record.detail else ""
        self.message(f"[{self.done}/{self.total}] {item}: {record.status.replace('_', ' ')}{figures}{cause}")


class LiveProgress(PlainProgress):
    def __init__(self, bars: Progress) -> None:
        super().__init__()
        self._bars = bars
        self._tasks: dict[str, TaskID] = {}

    def started(self, item: PlannedPoint) -> None:
        name = printable(f"{item.engine} {item.point.problem.size}")
        self._tasks[item.point.id] = self._bars.add_task(name, total=item.point.problem.steps, state="starting")

    def stepped(self, item: PlannedPoint, step: Step) -> None:
        self._bars.update(self._tasks[item.point.id], completed=step.step, state=_state(item, step))

    def finished(self, item: PlannedPoint, record: Record) -> None:
        if (task := self._tasks.pop(item.point.id, None)) is not None:
            self._bars.remove_task(task)
        super().finished(item, record)


@contextmanager
def progress() -> Iterator[Observer]:
    if not sys.stderr.isatty():
        yield PlainProgress()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    name, state = (TextColumn(field, markup=False) for field in ("{task.description}", "{task.fields[state]}"))
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    # Redrawn seldom: the engine that is being timed may have every core.
    with Progress(
        name, BarColumn(16), state, TimeElapsedColumn(), console=console, transient=True, refresh_per_second=3
    ) as bars:
        yield LiveProgress(bars)
