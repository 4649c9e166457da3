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
    reasons = Counter(planned.reason for planned in agenda if planned.runs)
    pieces = [f"{reasons.total()} to run"]
    if set(reasons) - {"new"}:
        pieces[-1] += f" ({', '.join(f'{count} {reason}' for reason, count in reasons.items())})"
    reused = [planned.reused for planned in agenda if planned.reused]
    if reused:
        pieces.append(f"{len(reused)} already done")
    failures = sum(record.status != "ok" for record in reused)
    if failures:
        pieces[-1] += f" ({failures} failed; --retry runs those again)"
    refused = sum(planned.refusal is not None for planned in agenda)
    if refused:
        pieces.append(f"{refused} that cannot run")
    return f"{units.plural(len(agenda), 'point')}: {', '.join(pieces)}."


def _state(planned: PlannedPoint, step: Step) -> str:
    pieces = [f"step {step.step}/{planned.point.problem.steps}"]
    if step.terms is not None:
        pieces.append(f"{step.terms:,} terms")
    return ", ".join([*pieces, units.memory(step.peak_rss_bytes)])


class PlainProgress(Observer):
    """A line for each finished point, and one now and then for a long one."""

    def __init__(self) -> None:
        self.done = self.total = 0
        self.has_begun = False
        self._started: dict[str, float] = {}
        self._last_line = time.monotonic()

    def planned(self, agenda: list[PlannedPoint]) -> None:
        self.has_begun = True
        self.total += sum(planned.reused is None for planned in agenda)
        self.message(summarise_agenda(agenda))

    def message(self, text: str) -> None:
        self._last_line = time.monotonic()
        say(text)

    def started(self, planned: PlannedPoint) -> None:
        self._started[planned.point.id] = time.monotonic()

    def stepped(self, planned: PlannedPoint, step: Step) -> None:
        if (now := time.monotonic()) - self._last_line > _PLAIN_INTERVAL_S:
            self.message(
                f"  {planned}: {_state(planned, step)}, {units.duration(now - self._started[planned.point.id])} elapsed"
            )

    def finished(self, planned: PlannedPoint, record: Record) -> None:
        self.done += 1
        measured = f", {_state(planned, record.steps[-1])}, {units.duration(record.time_s)}" if record.steps else ""
        cause = f": {record.detail}" if record.detail else ""
        self.message(f"[{self.done}/{self.total}] {planned}: {record.status.replace('_', ' ')}{measured}{cause}")


class LiveProgress(PlainProgress):
    """Also a bar for each running point."""

    def __init__(self, bars: Progress) -> None:
        super().__init__()
        self._bars = bars
        self._tasks: dict[str, TaskID] = {}

    def started(self, planned: PlannedPoint) -> None:
        name = printable(f"{planned.engine} {planned.point.problem.size}")
        self._tasks[planned.point.id] = self._bars.add_task(name, total=planned.point.problem.steps, state="starting")

    def stepped(self, planned: PlannedPoint, step: Step) -> None:
        self._bars.update(self._tasks[planned.point.id], completed=step.step, state=_state(planned, step))

    def finished(self, planned: PlannedPoint, record: Record) -> None:
        if (task := self._tasks.pop(planned.point.id, None)) is not None:
            self._bars.remove_task(task)
        super().finished(planned, record)


@contextmanager
def progress() -> Iterator[PlainProgress]:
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
