"""What squeue says of our tasks. It only explains gaps: result files are the truth."""

from __future__ import annotations

import os
import subprocess
import warnings
from collections.abc import Iterable
from typing import NamedTuple

from runbench.errors import BadInput, RunbenchWarning
from runbench.slurm.manifest import Manifest


class _TaskId(NamedTuple):
    """One task of a job array."""

    job_name: str
    array_index: int


def _live_tasks(manifests: Iterable[Manifest], must_know: bool) -> dict[_TaskId, str]:
    """The state of each task that is in the queue."""
    names = {manifest.job_name(node_class) for manifest in manifests for node_class in manifest.tasks}
    if not names:
        return {}
    command = ["squeue", "--noheader", "--array", f"--name={','.join(sorted(names))}", "--format=%j %K %T"]
    unfiltered = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    try:
        listing = subprocess.run(command, capture_output=True, text=True, check=True, env=unfiltered).stdout
    except FileNotFoundError:
        return {}
    except subprocess.CalledProcessError as error:
        doubt = f"squeue failed, so it is not known what is still queued: {' '.join(error.stderr.split())}"
        if must_know:
            raise BadInput(doubt) from None
        warnings.warn(doubt, RunbenchWarning, stacklevel=2)
        return {}
    rows = [line.split() for line in listing.splitlines()]
    return {_TaskId(name, int(index)): state for name, index, state in rows if index.isdigit()}


def queued_points(manifests: list[Manifest], must_know: bool = False) -> dict[str, str]:
    """The state of the task that holds each point."""
    live = _live_tasks(manifests, must_know)
    states: dict[str, str] = {}
    for manifest in manifests:
        for node_class, tasks in manifest.tasks.items():
            for index, points in enumerate(tasks):
                if state := live.get(_TaskId(manifest.job_name(node_class), index)):
                    states |= dict.fromkeys(points, state)
    return states
