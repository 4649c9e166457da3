"""The output of --dry-run."""

from __future__ import annotations

import json
from pathlib import Path

from runbench import units
from runbench.campaign.point import Point
from runbench.cli.progress import summarise_agenda
from runbench.cli.streams import emit
from runbench.execution.agenda import PlannedPoint
from runbench.reports import entries, terminal
from runbench.reports.entries import Entry
from runbench.reports.predictions import forecast_as_json, with_range
from runbench.reports.table import Table
from runbench.work.axes import CUTOFF, axes_of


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
