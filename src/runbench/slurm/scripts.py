"""Writes a submission's plain, editable batch scripts."""

from __future__ import annotations

import math
import os
import shlex
import sys
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from runbench.slurm.manifest import Manifest, output_of
from runbench.slurm.profile import NodeClass, Profile
from runbench.slurm.shaping import WARNING_S, Task, clock, wall_seconds
from runbench.units import MIB

_MERGE_S = 1800


def _directives(profile: Profile, nodes: NodeClass, name: str, log: Path, seconds: int) -> list[str]:
    optional = {"account": profile.account, "partition": nodes.partition, "gres": nodes.gres}
    return [
        f"--job-name={name}",
        *(f"--{option}={value}" for option, value in optional.items() if value),
        f"--time={clock(seconds)}",
        "--nodes=1",
        "--ntasks-per-node=1",
        f'--output="{log}"',
        "--open-mode=append",
    ]


def _array_directives(nodes: NodeClass, tasks: list[Task], jobs: int) -> list[str]:
    widest = jobs * max((planned.point.threads or 1) * planned.point.ranks for task in tasks for planned in task)
    directives = [f"--array=0-{len(tasks) - 1}", f"--signal=B:USR1@{WARNING_S}"]
    if nodes.cpus or not nodes.exclusive:
        directives.append(f"--cpus-per-task={nodes.cpus or widest}")
    if nodes.exclusive:
        directives.append("--exclusive")
    if nodes.memory or nodes.exclusive:
        directives.append(f"--mem={math.ceil(nodes.memory / MIB)}M" if nodes.memory else "--mem=0")
    return directives


def write_scripts(folder: Path, manifest: Manifest, profile: Profile, tasks: dict[str, list[Task]]) -> None:
    environment = Environment(
        loader=PackageLoader("runbench.slurm"), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters["quote"] = lambda text: shlex.quote(str(text))
    logs, cache = output_of(folder) / "logs", os.environ.get("RUNBENCH_CACHE")
    logs.mkdir(exist_ok=True)  # without it SLURM fails the job and says nothing

    def write(name: str, template: str, **values: object) -> None:
        shared = {"folder": folder, "python": sys.executable, "preamble": profile.preamble.strip()}
        text = environment.get_template(template).render(shared, cache=cache and Path(cache).absolute(), **values)
        (folder / name).write_text(text, encoding="utf-8")
        (folder / name).chmod(0o755)

    classes = profile.classes()
    for name, array in tasks.items():
        nodes, longest = classes[name], max(map(wall_seconds, array))
        directives = _directives(profile, nodes, manifest.job_name(name), logs / f"{name}-%A_%a.log", longest)
        directives += [*_array_directives(nodes, array, manifest.jobs), *nodes.extra]
        write(f"{name}.sbatch", "job.sbatch", directives=directives, node_class=name)
    nodes = next(iter(classes.values()))
    directives = _directives(
        profile, nodes, manifest.job_name("merge"), logs / "merge-%j.log", min(_MERGE_S, nodes.max_time)
    )
    write("merge.sbatch", "job.sbatch", directives=[*directives, *nodes.extra], node_class=None)
    write("submit.sh", "submit.sh", node_classes=list(tasks))
