"""The #SBATCH lines of a job. Of two that set one thing, the later wins."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Sequence
from pathlib import Path

from runbench.slurm.profile import SLURM_NAME, NodeClass, Profile
from runbench.slurm.shaping import WARNING_S, Task, clock
from runbench.units import MIB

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


def common_directives(profile: Profile, nodes: NodeClass, name: str, log: Path, seconds: int) -> list[str]:
    """The environment only fills in what the profile leaves open."""
    given = {
        option: os.environ.get(variable, "") for variable, option in _FROM_ENVIRONMENT.items() if variable in os.environ
    }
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
