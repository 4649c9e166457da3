"""Carries out a campaign for the command line: progress, summary, figures and exit status."""

from __future__ import annotations

import json
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from runbench import api, units
from runbench.campaign.options import Campaign
from runbench.campaign.strategies import STRATEGIES
from runbench.cli.progress import progress, show_plan
from runbench.cli.streams import emit, explain, say, terminal_width
from runbench.errors import BadInput, FailedMidway
from runbench.records.schema import BAD_FOR_EXIT, Record
from runbench.text import STANDARD_OUTPUT, printable, without_secrets


def carry_out(campaign: Campaign, dry_run: bool, as_json: bool) -> int:
    command_line = without_secrets(shlex.join(["runbench", *sys.argv[1:]]))
    if campaign.output == STANDARD_OUTPUT and not campaign.slurm:
        return _run_to_standard_output(campaign, dry_run, as_json, command_line)
    if campaign.slurm:
        _submit(campaign, dry_run, as_json, command_line)
        return 0
    if dry_run:
        show_plan(api.plan(campaign), campaign.jobs, campaign.output_path(), as_json)
        return 0
    output = campaign.output_path()
    try:
        with progress() as observer, _failing_midway(lambda: observer.has_begun):
            records = api.run(campaign, observer=observer, command_line=command_line)
    except SystemExit:
        say(f"Interrupted. What finished is in {output}; the same command runs the rest.")
        raise
    commands = [sweep.command for sweep in campaign.sweeps]
    _present(records, output, as_json, commands if campaign.plot else [])
    return _exit_status(records)


def _run_to_standard_output(campaign: Campaign, dry_run: bool, as_json: bool, command_line: str) -> int:
    """Each record goes out as it is made, and nothing is kept. With --json they go out with the report, at the end."""
    with tempfile.TemporaryDirectory(prefix="runbench-") as folder:
        campaign = campaign.model_copy(update={"output": Path(folder, "records.jsonl")})
        if dry_run:
            show_plan(api.plan(campaign), campaign.jobs, STANDARD_OUTPUT, as_json)
            return 0
        with progress() as observer, _failing_midway(lambda: observer.has_begun):
            if not as_json:
                observer.on_record = lambda record: emit(record.line())
            records = api.run(campaign, observer=observer, command_line=command_line)
    if as_json:
        _summarise(records, STANDARD_OUTPUT, as_json)
    return _exit_status(records)


@contextmanager
def _failing_midway(has_begun: Callable[[], bool] = lambda: True) -> Iterator[None]:
    """Exit status 2 promises that nothing was started, so from then on every error has to be another."""
    try:
        yield
    except (BadInput, OSError) as error:
        if has_begun():
            raise FailedMidway(explain(error)) from error
        raise


def _present(records: list[Record], output: Path, as_json: bool, commands: Sequence[str]) -> None:
    """The summary, and the figures of these commands."""
    say(f"Records: {output}")
    with _failing_midway():
        try:
            _summarise(records, output, as_json)
        finally:  # also when standard output is a closed pipe
            if commands:
                _draw(records, commands, output)


def _summarise(records: list[Record], output: Path, as_json: bool) -> None:
    if not as_json:
        emit(api.report(records, "table", width=terminal_width()))
        return
    stored = [record.model_dump(mode="json", by_alias=True) for record in records]
    emit(json.dumps(json.loads(api.report(records, "json")) | {"output": str(output), "records": stored}) + "\n")


def _exit_status(records: Sequence[Record]) -> int:
    """A limit that was hit is a result. A fault, or an engine that is not there, is a failure."""
    return int(any(record.status in BAD_FOR_EXIT for record in records if not record.purpose))


def _draw(records: Sequence[Record], commands: Sequence[str], output: Path) -> None:
    from runbench.plots.drawing import draw_supported
    from runbench.plots.file_names import remove_stale_figures
    from runbench.plots.finished import FigureOptions

    own = [kind for command in commands for kind in STRATEGIES[command].figures]
    kinds = list(dict.fromkeys([*own, "sweep", "headline"]))
    drawn_now = []
    for drawn in draw_supported(kinds, records, FigureOptions()):
        paths = drawn.save(output.parent, prefix=f"{output.stem}.")
        drawn_now.append(drawn.name)
        say(f"Figure: {paths[0]} (and {', '.join(path.suffix for path in paths[1:])})")
    remove_stale_figures(output, kinds, drawn_now)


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

    with progress() as observer, _failing_midway(lambda: observer.has_begun):
        return _exit_status(run_task(folder, node_class, index, observer))


def merge_slurm_tasks(folder: Path) -> None:
    from runbench.slurm.manifest import read_manifest
    from runbench.slurm.task import merge

    manifest = read_manifest(folder)
    merged = merge(folder)
    if merged.records:
        commands = [point.command for point in manifest.points]
        _present(merged.records, merged.path, as_json=False, commands=commands if manifest.plot else [])
