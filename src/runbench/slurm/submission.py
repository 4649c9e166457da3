"""On the login node: works out what is missing, writes the scripts and submits them."""

from __future__ import annotations

import shutil
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from runbench.campaign.options import Campaign
from runbench.campaign.point import Point
from runbench.engines.catalog import Catalog
from runbench.errors import BadInput, BadOption, FailedMidway
from runbench.execution.drafts import Invocation
from runbench.execution.mirroring import mirrored
from runbench.problems.store import ProblemStore
from runbench.records.reading import read_path, stored_records
from runbench.slurm.manifest import Manifest, problem_folder, read_manifests, was_submitted
from runbench.slurm.pending import work_by_node_class
from runbench.slurm.profile import Profile, read_profile
from runbench.slurm.scripts import write_scripts
from runbench.slurm.shaping import Task, shape_tasks
from runbench.slurm.status import queued_points


@dataclass(frozen=True)
class Submission:
    """What `submit` found and did. The counts are of points, except `tasks`."""

    folder: Path | None  # of the scripts; None if there was nothing to do
    points: int
    tasks: int
    finished: int
    still_queued: int
    receipt: str | None  # None if the scripts were only written


def submit(campaign: Campaign, command_line: str | None, dry_run: bool) -> Submission:
    """Only points that are neither finished nor still in the queue get a task."""
    assert campaign.slurm
    profile, output = read_profile(campaign.slurm), _output_folder(campaign)
    if not dry_run and not shutil.which("sbatch"):
        raise BadOption("slurm", "there is no sbatch here; run this on a login node, or add --dry-run")
    # The queue comes first: a task that ends between the two looks is then seen in one of them.
    queued = queued_points(read_manifests(output), must_know=not dry_run)
    history = read_path(output) if output.exists() else []
    catalog = Catalog(may_install=not dry_run, probe_gpus=False)

    all_points: list[Point] = []
    arrays: dict[str, list[Task]] = {}
    unfinished = new = 0
    for name, (agenda, pending) in work_by_node_class(campaign, profile, catalog, history).items():
        unqueued = [planned for planned in pending if planned.point.id not in queued]
        if unqueued:
            arrays[name] = shape_tasks(unqueued, profile.classes()[name].max_time, profile.max_array_size)
        all_points += [planned.point for planned in agenda]
        unfinished += len(pending)
        new += len(unqueued)

    with mirrored(None if dry_run else campaign.mirror, lambda: stored_records(output), must_be_accepted=True):
        folder = _write_submission(campaign, command_line, profile, all_points, arrays) if arrays else None
        receipt = _run_submit_script(folder) if folder and not dry_run else None
    return Submission(
        folder=folder,
        points=new,
        tasks=sum(len(array) for array in arrays.values()),
        finished=len(all_points) - unfinished,
        still_queued=unfinished - new,
        receipt=receipt,
    )


def _output_folder(campaign: Campaign) -> Path:
    output = campaign.output_path().absolute()
    if output.exists() and not output.is_dir():
        raise BadOption("output", f"with --slurm it is a folder, but {output} is a file")
    if not str(output).isprintable() or set(str(output)) & set('%"\\'):
        raise BadOption("output", 'SLURM cannot log to a path that has %, ", \\ or a control character in it')
    return output


def _write_submission(
    campaign: Campaign, command_line: str | None, profile: Profile, points: list[Point], arrays: dict[str, list[Task]]
) -> Path:
    """Problems are stored now, so that a task runs what was planned whatever becomes of the user's files."""
    output, run_id = _output_folder(campaign), Invocation().run_id
    problems = ProblemStore(problem_folder(output))
    for point in points:
        problems.keep(point.problem)
    ids = {name: [[planned.point.id for planned in task] for task in array] for name, array in arrays.items()}
    manifest = Manifest(
        run_id=run_id,
        command_line=command_line,
        jobs=campaign.jobs,
        retry=campaign.retry,
        plot=campaign.plot,
        mirror=campaign.mirror,
        points=points,
        tasks=ids,
        problem_files=problems.files,
    )
    folder = output / "submissions" / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{run_id}"
    manifest.write(folder)
    write_scripts(folder, manifest, profile, arrays)
    return folder


def _run_submit_script(folder: Path) -> str:
    result = subprocess.run(["bash", str(folder / "submit.sh")], capture_output=True, text=True, errors="replace")
    if result.returncode == 0:
        return result.stdout.strip()
    refusal = f"sbatch refused a script in {folder}: {' '.join(result.stderr.split())}"
    if was_submitted(folder):
        raise FailedMidway(f"{refusal}; the jobs in its file job-ids were submitted before that")
    raise BadInput(refusal)
