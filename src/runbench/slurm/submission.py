"""On the login node: works out what is missing, writes the scripts and submits them."""

from __future__ import annotations

import shutil
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from runbench import units
from runbench.campaign.options import Campaign
from runbench.campaign.planner import plan
from runbench.engines.catalog import Catalog
from runbench.engines.spec import EngineSpec
from runbench.errors import BadInput, BadOption
from runbench.execution.agenda import PlannedPoint, Resources, make_agenda
from runbench.execution.attempt import Invocation
from runbench.groups import group
from runbench.records.reading import read_path
from runbench.slurm.manifest import Manifest, read_manifest, submissions
from runbench.slurm.profile import Profile, read_profile
from runbench.slurm.queue import queued_points
from runbench.slurm.scripts import write_scripts
from runbench.slurm.shaping import shape_tasks
from runbench.supervision.machine import MOST_MEMORY_SHARE


@dataclass(frozen=True)
class Submission:
    folder: Path | None  # of the scripts; None if there was nothing to do
    points: int
    tasks: int
    finished: int
    still_queued: int
    receipt: str | None  # None if the scripts were only written


def submit(campaign: Campaign, invocation: Invocation, dry_run: bool) -> Submission:
    assert campaign.slurm
    profile, output = read_profile(campaign.slurm), _output_folder(campaign)
    if not dry_run and not shutil.which("sbatch"):
        raise BadOption("slurm", "there is no sbatch here; run this on a login node, or add --dry-run")
    # The queue comes first: a task that ends between the two looks is then seen in one of them.
    queued = queued_points([read_manifest(folder) for folder in submissions(output)], must_know=not dry_run)
    agendas = _agendas(campaign, profile, Catalog(may_install=not dry_run, probe_gpus=False), output)
    pending = {name: _unfinished(agenda) for name, agenda in agendas.items()}
    tasks = {
        name: shape_tasks(fresh, profile.classes()[name].max_time, profile.max_array_size)
        for name, items in pending.items()
        if (fresh := [item for item in items if item.point.id not in queued])
    }
    points = [item.point for agenda in agendas.values() for item in agenda]
    unfinished = sum(map(len, pending.values()))
    count = sum(len(task) for array in tasks.values() for task in array)
    folder = receipt = None
    if tasks:
        folder = output / "submissions" / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{invocation.run_id}"
        manifest = Manifest(
            run_id=invocation.run_id,
            command_line=invocation.command_line,
            jobs=campaign.jobs,
            retry=campaign.retry,
            plot=campaign.plot,
            points=points,
            tasks={name: [[item.point.id for item in task] for task in array] for name, array in tasks.items()},
        )
        manifest.write(folder)
        write_scripts(folder, manifest, profile, tasks)
        receipt = None if dry_run else _run_submit_script(folder)
    return Submission(
        folder, count, sum(map(len, tasks.values())), len(points) - unfinished, unfinished - count, receipt
    )


def _output_folder(campaign: Campaign) -> Path:
    output = campaign.output_path().absolute()
    if output.exists() and not output.is_dir():
        raise BadOption("output", f"with --slurm it is a folder, but {output} is a file")
    if not str(output).isprintable() or set(str(output)) & set('%"\\'):
        raise BadOption("output", 'SLURM cannot log to a path that has %, ", \\ or a control character in it')
    return output


def _agendas(campaign: Campaign, profile: Profile, catalog: Catalog, output: Path) -> dict[str, list[PlannedPoint]]:
    classes = profile.classes()
    history = read_path(output) if output.exists() else []
    agendas = {}
    for name, points in group(
        plan(campaign, catalog), lambda point: "gpu" if catalog.find(point.engine).gpu else "cpu"
    ).items():
        if name not in classes:
            named = {EngineSpec.parse(text).name for sweep in campaign.sweeps for text in sweep.engines or ()}
            if homeless := named & {point.engine.name for point in points}:
                raise BadOption("slurm", f"{min(homeless)} needs a [{name}] section in the profile")
            continue
        memory = classes[name].memory
        if memory and (wanted := max(point.memory_limit or 0 for point in points)) > MOST_MEMORY_SHARE * memory:
            raise BadOption(
                "memory_limit",
                f"{units.memory(wanted)} must stay below {MOST_MEMORY_SHARE:.0%} of the profile's "
                f"{units.memory(memory)}, or SLURM would kill runbench with the engine",
            )
        agendas[name] = make_agenda(
            points, catalog, Resources(None, memory, campaign.jobs, None), history, campaign.retry
        )
    if not agendas:
        raise BadOption("slurm", "the profile has no section for any engine that is installed")
    return agendas


def _unfinished(agenda: list[PlannedPoint]) -> list[PlannedPoint]:
    """A point that was declined needs another task only if the cause may have gone."""

    def said(item: PlannedPoint, status: str) -> bool:
        return any(record.status == status for record in item.earlier)

    items = [item for item in agenda if not item.reused and not (item.refusal and said(item, item.refusal[0]))]
    still_limited = {item.point.chain for item in agenda if item.reused and item.reused.status != "ok"}
    reopened = {item.point.chain for item in items if not said(item, "skipped") or not item.point.skip_after_fail}
    return [item for item in items if item.point.chain in reopened or item.point.chain not in still_limited]


def _run_submit_script(folder: Path) -> str:
    result = subprocess.run(["bash", str(folder / "submit.sh")], capture_output=True, text=True)
    if result.returncode:
        raise BadInput(f"sbatch refused a script in {folder}: {' '.join(result.stderr.split())}")
    return result.stdout.strip()
