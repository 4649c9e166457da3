"""Writes a submission's plain, editable batch scripts."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from runbench.groups import group
from runbench.slurm.directives import array_directives, common_directives, target_clusters
from runbench.slurm.manifest import Manifest, output_of
from runbench.slurm.profile import Profile
from runbench.slurm.shaping import Task, wall_seconds

_MERGE_S = 1800


class _Batch(NamedTuple):
    """Arrays on one cluster, and the job that merges after them. No job can wait for one on another cluster."""

    arrays: list[str]
    merge: str
    names_cluster: bool


def write_scripts(folder: Path, manifest: Manifest, profile: Profile, tasks: dict[str, list[Task]]) -> None:
    logs, classes = output_of(folder) / "logs", profile.classes()
    logs.mkdir(exist_ok=True)  # without it SLURM fails the job and says nothing

    def directives_of(node_class: str, job: str, log: str, seconds: int, shape: list[str]) -> list[str]:
        nodes = classes[node_class]
        common = common_directives(profile, nodes, manifest.job_name(job), logs / log, min(seconds, nodes.max_time))
        return [*common, *shape, *nodes.extra]

    for name, array in tasks.items():
        shape = array_directives(classes[name], array, manifest.jobs)
        directives = directives_of(name, name, f"{name}-%A_%a.log", max(map(wall_seconds, array)), shape)
        _write(folder / f"{name}.sbatch", "job.sbatch", profile, directives=directives, node_class=name)

    one_task = ["--nodes=1", "--ntasks-per-node=1"]
    merges = {name: directives_of(name, "merge", "merge-%j.log", _MERGE_S, one_task) for name in classes}
    batches: list[_Batch] = []
    for cluster, names in group(classes, lambda name: target_clusters(merges[name])).items():
        if arrays := [name for name in names if name in tasks]:
            batches.append(_Batch(arrays, f"merge-{names[0]}" if batches else "merge", bool(cluster)))
            _write(
                folder / f"{batches[-1].merge}.sbatch",
                "job.sbatch",
                profile,
                directives=merges[names[0]],
                node_class=None,
            )
    _write(folder / "submit.sh", "submit.sh", profile, batches=batches)


def _write(script: Path, template: str, profile: Profile, **values: object) -> None:
    environment = Environment(
        loader=PackageLoader("runbench.slurm"), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters["quote"] = lambda text: shlex.quote(str(text))
    cache = os.environ.get("RUNBENCH_CACHE")
    shared = {"folder": script.parent, "python": sys.executable, "preamble": profile.preamble.strip()}
    text = environment.get_template(template).render(shared, cache=cache and Path(cache).absolute(), **values)
    script.write_text(text, encoding="utf-8")
    script.chmod(0o755)
