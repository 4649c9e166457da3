"""The output of --dry-run."""

from __future__ import annotations

import json
from pathlib import Path

from runbench import units
from runbench.cli.progress import summarise_agenda
from runbench.cli.streams import emit
from runbench.execution.agenda import PlannedPoint
from runbench.reports import table as entries
from runbench.reports import terminal
from runbench.reports.table import Entry, Table


def show_plan(agenda: list[PlannedPoint], jobs: int, output: Path, as_json: bool) -> None:
    limits = [planned.point.timeout_s for planned in agenda if planned.runs]
    worst = max([sum(limits) / jobs, *limits])
    if as_json:
        emit(json.dumps({"output": str(output), "worst_case_s": worst, "points": list(map(_as_json, agenda))}) + "\n")
        return
    table = terminal.table(Table.of(f"Plan for {output}", map(_as_row, agenda)), None)
    emit(
        f"{table}\n\n{summarise_agenda(agenda)}\n"
        f"Worst case: {units.duration(worst)} if every point runs to its time limit, plus start-up.\n"
    )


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
    }


def _as_row(planned: PlannedPoint) -> dict[str, Entry]:
    point = planned.point
    return {
        "Engine": str(planned.engine),
        "Point": point.particulars(),
        "Steps": entries.number(point.problem.steps, "d"),
        "Cores": entries.number(planned.threads and planned.threads * point.ranks, "d"),
        "Memory limit": entries.memory(planned.memory_limit),
        "Action": _action(planned),
    }
