"""Writes a submission's plain, editable batch scripts. Of two #SBATCH lines that set one thing, the later wins."""

from __future__ import annotations

import math
import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from runbench.groups import group
from runbench.slurm.manifest import Manifest, output_of
from runbench.slurm.profile import SLURM_NAME, NodeClass, Profile
from runbench.slurm.shaping import WARNING_S, Task, clock, wall_seconds
from runbench.units import MIB

_MERGE_S = 1800
# Sites tell their users to export these. They say where a job runs, and nothing of what it gets.
_FROM_ENVIRONMENT = {
    "SBATCH_ACCOUNT": "account",
    "SBATCH_PARTITION": "partition",
    "SBATCH_QOS": "qos",
    "SBATCH_RESERVATION": "reservation",
    "SBATCH_WCKEY": "wckey",
    "SLURM_CLUSTERS": "clusters",
    "SBATCH_CLUSTERS": "clusters",
}
_CLUSTERS = re.compile(r"(?:^|\s)(?:--clusters?[= ]|-M ?)\s*['\"]?([\w.,-]+)")
_ABOUT_THREADS = re.compile(r"(?:^|\s)(?:--hint|--threads-per-core|--ntasks-per-core|--extra-node-info|-B)")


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
            merge = f"merge-{names[0]}" if batches else "merge"
            batches.append(_Batch(arrays, merge, bool(cluster)))
            _write(folder / f"{merge}.sbatch", "job.sbatch", profile, directives=merges[names[0]], node_class=None)
    _write(folder / "submit.sh", "submit.sh", profile, batches=batches)


def _write(script: Path, template: str, profile: Profile, **values: object) -> None:
    from jinja2 import Environment, PackageLoader, StrictUndefined  # which `status` can do without

    environment = Environment(
        loader=PackageLoader("runbench.slurm"), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters["quote"] = lambda text: shlex.quote(str(text))
    cache = os.environ.get("RUNBENCH_CACHE")
    shared = {"folder": script.parent, "python": sys.executable, "preamble": profile.preamble.strip()}
    text = environment.get_template(template).render(shared, cache=cache and Path(cache).absolute(), **values)
    script.write_text(text, encoding="utf-8")
    script.chmod(0o755)


def common_directives(profile: Profile, nodes: NodeClass, name: str, log: Path, seconds: int) -> list[str]:
    """The environment only fills in what the profile leaves open."""
    given = {option: os.environ[variable] for variable, option in _FROM_ENVIRONMENT.items() if variable in os.environ}
    optional = {option: value for option, value in given.items() if SLURM_NAME.fullmatch(value)}
    own = {"account": profile.account, "partition": nodes.partition, "gres": nodes.gres}
    optional |= {option: value for option, value in own.items() if value}
    return [
        f"--job-name={name}",
        *(f"--{option}={value}" for option, value in optional.items()),
        f"--time={clock(seconds)}",
        f'--output="{log}"',
        "--open-mode=append",
    ]


def array_directives(nodes: NodeClass, tasks: Sequence[Task], jobs: int) -> list[str]:
    """A task for each rank, which is what srun and mpiexec go by."""
    points = [planned.point for task in tasks for planned in task]
    most_ranks = max(point.ranks for point in points)
    node_count = min(nodes.nodes, most_ranks)
    tasks_per_node = math.ceil(most_ranks / node_count)
    directives = [f"--array=0-{len(tasks) - 1}", f"--signal=B:USR1@{WARNING_S}"]
    directives += [f"--nodes={node_count}", f"--ntasks-per-node={tasks_per_node}"]
    if most_ranks > 1:
        directives.append(f"--ntasks={node_count * tasks_per_node}")
    if nodes.cpus:
        directives.append(f"--cpus-per-task={max(1, nodes.cpus // tasks_per_node)}")
    elif not nodes.exclusive:
        cores = jobs * max((point.threads or 1) * math.ceil(point.ranks / node_count) for point in points)
        directives.append(f"--cpus-per-task={math.ceil(cores / tasks_per_node)}")
        if not any(map(_ABOUT_THREADS.search, nodes.extra)):  # which sbatch refuses beside this
            directives.append("--threads-per-core=1")  # so that those CPUs are cores, whatever the site counts
    if nodes.exclusive:
        directives.append("--exclusive")
    if nodes.memory or nodes.exclusive:
        directives.append(f"--mem={math.ceil(nodes.memory / MIB)}M" if nodes.memory else "--mem=0")
    return directives


def named_clusters(directives: Sequence[str]) -> list[str]:
    return [cluster for line in directives for names in _CLUSTERS.findall(line) for cluster in names.split(",")]


def target_clusters(directives: Sequence[str]) -> str:
    """What the last directive that names any says. It is empty for this cluster."""
    return next((names for line in reversed(directives) for names in _CLUSTERS.findall(line)), "")
