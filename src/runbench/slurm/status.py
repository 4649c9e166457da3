"""What an output folder's submissions and squeue say of its points. They only explain gaps in the result files."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from runbench.errors import BadInput, warn
from runbench.execution.status import Expected
from runbench.slurm.manifest import Manifest, read_manifests, receipt_clusters, was_submitted
from runbench.slurm.scripts import named_clusters
from runbench.supervision.allocation import site_setting

_ROW = re.compile(r"^\s*(runbench-\S+) +(\d+) +([A-Z_]+)\s*$", re.MULTILINE)  # among banners and CLUSTER: lines


def scheduled_points(output: Path) -> Expected:
    """Empty for a path that has no submissions."""
    manifests = read_manifests(output)
    folders = list(manifests)
    task_states = queued_points(manifests)
    expected = Expected(
        waiting=set(task_states),
        in_running_task={point for point, state in task_states.items() if state == "RUNNING"},
        is_scheduled=bool(folders),
    )
    for folder, manifest in manifests.items():
        sent = manifest.points_in_tasks() if was_submitted(folder) else set()
        expected.submitted |= sent
        # Scripts that were only written count while they are the latest word on the campaign.
        is_latest = folder == folders[-1]
        for point in manifest.points:
            if is_latest or point.id in sent or point.id in expected.waiting:
                expected.names[point.id] = f"{point.engine} on {point.particulars()}"
    return expected


def queued_points(manifests: Mapping[Path, Manifest], must_know: bool = False) -> dict[str, str]:
    """The state of the task that holds each point. `manifests` is by submission folder."""
    names = {manifest.job_name(node_class) for manifest in manifests.values() for node_class in manifest.tasks}
    live: dict[tuple[str, int], str] = {}
    for cluster in _clusters_to_ask(manifests) if names else ():
        live |= _live_tasks(names, cluster, must_know)
    states: dict[str, str] = {}
    for manifest in manifests.values():
        for node_class, tasks in manifest.tasks.items():
            for index, points in enumerate(tasks):
                if state := live.get((manifest.job_name(node_class), index)):
                    states |= dict.fromkeys(points, state)
    return states


def _clusters_to_ask(folders: Iterable[Path]) -> list[str | None]:
    """None is this one, which is not asked by name, since that needs a database that small sites lack."""
    named = set(filter(None, os.environ.get("SLURM_CLUSTERS", "").split(",")))
    for folder in folders:
        named.update(receipt_clusters(folder) or _clusters_in_scripts(folder))
    return [None, *sorted(named - {site_setting("ClusterName")})] if named else [None]


def _clusters_in_scripts(folder: Path) -> list[str]:
    """For scripts that were submitted by hand."""
    lines = [line for script in folder.glob("*.sbatch") for line in script.read_text(errors="replace").splitlines()]
    return named_clusters([line.removeprefix("#SBATCH").strip() for line in lines if line.startswith("#SBATCH")])


def _live_tasks(names: set[str], cluster: str | None, must_know: bool) -> dict[tuple[str, int], str]:
    """Return the state of each queued task, in hidden partitions too, by its job's name and its array index."""
    command = ["squeue", "--noheader", "--all", "--array", f"--name={','.join(sorted(names))}", "--format=%j %K %T"]
    command += [f"--clusters={cluster}"] if cluster else []
    unfiltered = {
        name: value for name, value in os.environ.items() if not name.startswith(("SQUEUE_", "SLURM_CLUSTERS"))
    }
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=True, env=unfiltered)
    except FileNotFoundError:
        return {}
    except subprocess.CalledProcessError as error:
        doubt = f"squeue failed, so it is not known what is still queued: {' '.join(error.stderr.split())}"
        if must_know:
            raise BadInput(doubt) from None
        warn(doubt)
        return {}
    return {(name, int(index)): state for name, index, state in _ROW.findall(result.stdout)}
