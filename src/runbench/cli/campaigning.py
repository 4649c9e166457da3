"""Carries out a campaign for the command line: progress, summary, figures and exit status."""

from __future__ import annotations

import json
import shlex
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from runbench import api, units
from runbench.campaign.options import Campaign
from runbench.cli.progress import progress, summarise_agenda
from runbench.cli.streams import emit, say, terminal_width
from runbench.execution.agenda import PlannedPoint
from runbench.records.schema import FAULTS, Record
from runbench.reports import table as entries
from runbench.reports import terminal
from runbench.reports.table import Table
from runbench.supervision.endings import without_secrets
from runbench.text import printable

_FIGURES = {
    "scaling": ("scaling", "speedup", "threads"),
    "depth": ("depth", "threads"),
    "accuracy": ("accuracy",),
    "ops": ("threads",),
}


def carry_out(campaign: Campaign, dry_run: bool, as_json: bool) -> int:
    command_line = without_secrets(shlex.join(["runbench", *sys.argv[1:]]))
    output = campaign.output_path()
    if campaign.slurm:
        _submit(campaign, dry_run, as_json, command_line)
        return 0
    if dry_run:
        _show_plan(api.plan(campaign), campaign, as_json)
        return 0
    try:
        with progress() as observer:
            records = api.run(campaign, observer=observer, command_line=command_line)
    except SystemExit:
        say(f"Interrupted. What finished is in {output}; the same command runs the rest.")
        raise
    say(f"Records: {output}")
    target = next((sweep.target_error for sweep in campaign.sweeps if sweep.target_error), None)
    try:
        _summarise(records, output, target, as_json)
    finally:  # also when standard output is a closed pipe
        if campaign.plot:
            _draw(records, [sweep.command for sweep in campaign.sweeps], output, target)
    return _exit_status(records)


def _summarise(records: list[Record], output: Path, target: float | None, as_json: bool) -> None:
    if not as_json:
        emit(api.report(records, "table", target, terminal_width()))
        return
    stored = [record.model_dump(mode="json", by_alias=True) for record in records]
    emit(
        json.dumps(json.loads(api.report(records, "json", target)) | {"output": str(output), "records": stored}) + "\n"
    )


def _exit_status(records: Sequence[Record]) -> int:
    return int(any(record.status in (*FAULTS, "unavailable") for record in records))


def _draw(records: Sequence[Record], commands: Sequence[str], output: Path, target: float | None) -> None:
    from runbench.plots.drawing import draw_supported
    from runbench.plots.finished import FigureOptions

    kinds = list(dict.fromkeys([*(kind for command in commands for kind in _FIGURES[command]), "headline"]))
    for sheet in draw_supported(kinds, records, FigureOptions(target_error=target)):
        paths = sheet.save(output.parent, prefix=f"{output.stem}.")
        say(f"Figure: {paths[0]} (and {', '.join(path.suffix for path in paths[1:])})")


def _action(item: PlannedPoint) -> str:
    if item.reused:
        return f"reuse ({item.reused.status})"
    return ": ".join(item.refusal) if item.refusal else "run" if item.reason == "new" else f"run ({item.reason})"


def _show_plan(agenda: list[PlannedPoint], campaign: Campaign, as_json: bool) -> None:
    limits = [item.point.timeout_s for item in agenda if item.runs]
    worst = max([sum(limits) / campaign.jobs, *limits])
    if as_json:
        points = [
            {"id": point.id, "engine": item.engine.name, "variant": item.engine.variant, "threads": item.threads}
            | {
                name: getattr(point.problem, name)
                for name in ("model", "size", "num_qubits", "steps", "observable", "parameters")
            }
            | {
                name: getattr(point, name)
                for name in ("atol", "cutoff", "ranks", "operation", "picture", "repeat", "timeout_s")
            }
            | {"memory_limit_bytes": item.memory_limit, "action": _action(item)}
            for item in agenda
            for point in [item.point]
        ]
        emit(json.dumps({"output": str(campaign.output_path()), "worst_case_s": worst, "points": points}) + "\n")
        return
    rows = [
        {
            "Engine": str(item.engine),
            "Point": item.point.particulars(),
            "Steps": entries.number(item.point.problem.steps, "d"),
            "Cores": entries.number(item.threads and item.threads * item.point.ranks, "d"),
            "Memory limit": entries.memory(item.memory_limit),
            "Action": _action(item),
        }
        for item in agenda
    ]
    emit(
        f"{terminal.table(Table.of(f'Plan for {campaign.output_path()}', rows), None)}\n\n{summarise_agenda(agenda)}\n"
        f"Worst case: {units.duration(worst)} if every point runs to its time limit, plus start-up.\n"
    )


def _submit(campaign: Campaign, dry_run: bool, as_json: bool, command_line: str) -> None:
    made = api.submit(campaign, dry_run, command_line=command_line)
    if as_json:
        emit(json.dumps(asdict(made), default=str) + "\n")
        return
    lines = [
        f"{made.finished} finished, {made.still_queued} still queued, {units.plural(made.points, 'point')} to run."
    ]
    if made.folder:
        lines.append(f"Wrote scripts for {units.plural(made.tasks, 'task')} in {made.folder}")
        lines.append(made.receipt or "Nothing was submitted; submit.sh in that folder does it.")
    lines.append(f"Follow it with: runbench status {shlex.quote(str(campaign.output_path()))}")
    emit("".join(f"{printable(line)}\n" for line in lines))


def run_slurm_task(folder: Path, node_class: str, index: int) -> int:
    from runbench.slurm.task import run_task

    with progress() as observer:
        return _exit_status(run_task(folder, node_class, index, observer))


def merge_slurm_tasks(folder: Path) -> None:
    from runbench.slurm.manifest import read_manifest
    from runbench.slurm.task import merge

    manifest = read_manifest(folder)
    merged, records = merge(folder)
    say(f"Records: {merged}")
    if records:
        _summarise(records, merged, None, as_json=False)
        if manifest.plot:
            _draw(records, [point.command for point in manifest.points], merged, None)
