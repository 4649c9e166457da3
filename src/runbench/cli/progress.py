"""Shows a campaign's plan, for --dry-run, and its progress: live bars on a terminal, and plain lines elsewhere."""

from __future__ import annotations

import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from runbench import units
from runbench.campaign.point import Point
from runbench.cli.streams import emit, say
from runbench.execution.agenda import PlannedPoint
from runbench.execution.executor import Callback
from runbench.records.schema import AS_PLANNED, Progress, Record, Step
from runbench.reports import entries, terminal
from runbench.reports.entries import Entry
from runbench.reports.predictions import forecast_as_json, with_range
from runbench.reports.table import Table
from runbench.text import printable
from runbench.work.axes import CUTOFF, axes_of

if TYPE_CHECKING:
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

_PLAIN_INTERVAL_S = 5


def summarise_agenda(agenda: list[PlannedPoint]) -> str:
    reasons = Counter(planned.reason for planned in agenda if planned.runs)
    pieces = [f"{reasons.total()} to run"]
    if set(reasons) - {"new"}:
        pieces[-1] += f" ({', '.join(f'{count} {reason}' for reason, count in reasons.items())})"
    reused = [planned.reused for planned in agenda if planned.reused]
    if reused:
        pieces.append(f"{len(reused)} already done")
    failures = sum(record.status not in AS_PLANNED for record in reused)
    if failures:
        pieces[-1] += f" ({failures} failed; --retry runs those again)"
    refused = sum(planned.refusal is not None for planned in agenda)
    if refused:
        pieces.append(f"{refused} that cannot run")
    return f"{units.plural(len(agenda), 'point')}: {', '.join(pieces)}."


def _state(planned: PlannedPoint, seen: Step | Progress) -> str:
    place = f"step {seen.step}/{planned.point.problem.steps}"
    if isinstance(seen, Progress):
        place = f"{units.percent(seen.share_of_gates)} of {place}" if seen.share_of_gates else f"in {place}"
    pieces = [place]
    if seen.terms is not None:
        pieces.append(f"{seen.terms:,} terms")
        if (seen.peak_terms or 0) > seen.terms:
            pieces[-1] += f" (peak {seen.peak_terms:,})"
    return ", ".join([*pieces, units.memory(seen.peak_rss_bytes)])


class PlainProgress(Callback):
    """A line for each finished point, and one now and then for a long one."""

    def __init__(self) -> None:
        super().__init__(on_record=None)
        self.done = self.total = 0
        self.has_begun = False
        self._started: dict[str, float] = {}
        self._searches: set[str] = set()
        self._last_line = time.monotonic()

    def planned(self, agenda: list[PlannedPoint]) -> None:
        self.total += sum(planned.reused is None for planned in agenda)
        first = agenda[0].point
        if first.budget_s is None or first.problem.hash not in self._searches:  # a search has many rounds
            self.message(summarise_agenda(agenda))
        if first.budget_s is not None:
            self._searches.add(first.problem.hash)
        self.has_begun = True

    def message(self, text: str) -> None:
        self._last_line = time.monotonic()
        say(text)

    def started(self, planned: PlannedPoint) -> None:
        self._started[planned.point.id] = time.monotonic()

    def progressed(self, planned: PlannedPoint, progress: Progress) -> None:
        self._show(planned, progress, steps_done=progress.step - 1 + progress.share_of_gates)

    def stepped(self, planned: PlannedPoint, step: Step) -> None:
        self._show(planned, step, steps_done=step.step)

    def _show(self, planned: PlannedPoint, seen: Step | Progress, steps_done: float) -> None:
        now = time.monotonic()
        if now - self._last_line > _PLAIN_INTERVAL_S:
            elapsed = units.duration(now - self._started[planned.point.id])
            self.message(f"  {planned}: {_state(planned, seen)}, {elapsed} elapsed")

    def finished(self, planned: PlannedPoint, record: Record) -> None:
        super().finished(planned, record)
        self.done += 1
        measured = ""
        if record.progress and (record.progress.share_of_gates or not record.steps):
            measured = f", {_state(planned, record.progress)}"
        elif record.steps:
            measured = f", {_state(planned, record.steps[-1])}, {units.duration(record.time_s)}"
        cause = f": {record.detail}" if record.detail else ""
        self.message(f"[{self.done}/{self.total}] {planned}: {record.status.replace('_', ' ')}{measured}{cause}")


class LiveProgress(PlainProgress):
    """Also a bar for each running point."""

    def __init__(self, bars: Bars) -> None:
        super().__init__()
        self._bars = bars
        self._tasks: dict[str, TaskID] = {}

    def started(self, planned: PlannedPoint) -> None:
        name = printable(f"{planned.engine} {planned.point.problem.size}")
        self._tasks[planned.point.id] = self._bars.add_task(name, total=planned.point.problem.steps, state="starting")

    def _show(self, planned: PlannedPoint, seen: Step | Progress, steps_done: float) -> None:
        self._bars.update(self._tasks[planned.point.id], completed=steps_done, state=_state(planned, seen))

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
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bars

    name, state = (TextColumn(field, markup=False) for field in ("{task.description}", "{task.fields[state]}"))
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    # Redrawn seldom: the engine that is being timed may have every core.
    with Bars(
        name, BarColumn(16), state, TimeElapsedColumn(), console=console, transient=True, refresh_per_second=3
    ) as bars:
        yield LiveProgress(bars)


def show_plan(agenda: list[PlannedPoint], jobs: int, output: Path, as_json: bool) -> None:
    worst = _worst_case_s(agenda, jobs)
    if as_json:
        emit(json.dumps({"output": str(output), "worst_case_s": worst, "points": list(map(_as_json, agenda))}) + "\n")
        return
    lines = [terminal.table(Table.of(f"Plan for {output}", map(_as_row, agenda)), None), "", summarise_agenda(agenda)]
    if any(planned.runs and planned.point.budget_s for planned in agenda):
        lines.append("A search then chooses further points from their results, within its budget.")
    lines.append(f"Worst case: {units.duration(worst)} if every point runs to its time limit, plus start-up.")
    emit("".join(f"{line}\n" for line in lines))


def _worst_case_s(agenda: list[PlannedPoint], jobs: int) -> float:
    running = [planned.point for planned in agenda if planned.runs]
    budgets = {point.problem.hash: point.budget_s for point in running if point.budget_s}
    limits = [point.timeout_s for point in running if not point.is_within_budget]
    return max([sum(limits) / jobs, *limits]) + sum(budgets.values())


def _action(planned: PlannedPoint) -> str:
    if planned.reused:
        return f"reuse ({planned.reused.status})"
    if planned.refusal:
        return f"{planned.refusal.status}: {planned.refusal.detail}"
    return "run" if planned.reason == "new" else f"run ({planned.reason})"


def _as_json(planned: PlannedPoint) -> dict[str, object]:
    point = planned.point
    return {
        "id": point.id,
        "engine": planned.engine.name,
        "variant": planned.engine.variant,
        **point.work(),
        "steps": point.problem.steps,
        "threads": planned.threads,
        "repeat": point.repeat,
        "timeout_s": point.timeout_s,
        "memory_limit_bytes": planned.memory_limit,
        "action": _action(planned),
        "forecast": planned.forecast and forecast_as_json(planned.forecast),
    }


def _fixed_values(point: Point) -> str:
    """The parameters and noise that are not swept, as flags and file have left them."""
    fixed = [axis for axis in axes_of(point.problem) if axis not in (*point.sweep_axes, CUTOFF)]
    return ", ".join(axis.words_in(point.problem) for axis in fixed)


def _as_row(planned: PlannedPoint) -> dict[str, Entry]:
    point, forecast = planned.point, planned.forecast
    return {
        "Engine": str(planned.engine),
        "Point": point.particulars(),
        "With": _fixed_values(point) or None,
        "Steps": entries.number(point.problem.steps, "d"),
        "Cores": entries.number(planned.threads and planned.threads * point.ranks, "d"),
        "Memory limit": entries.memory(planned.memory_limit),
        "Forecast time": with_range(forecast.time_s, units.duration) if forecast else None,
        "Forecast memory": with_range(forecast.peak_rss_bytes, units.memory) if forecast else None,
        "Action": _action(planned),
    }
