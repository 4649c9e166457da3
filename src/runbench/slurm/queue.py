"""What squeue says of our tasks. It only explains gaps: result files are the truth."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable

from runbench.errors import BadInput
from runbench.slurm.manifest import Manifest


def live_tasks(manifests: Iterable[Manifest]) -> dict[tuple[str, int], str]:
    """The state of each task that is in the queue, by job name and array index."""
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
        raise BadInput(
            f"squeue failed, so it is not known what is still queued: {' '.join(error.stderr.split())}"
        ) from None
    rows = [line.split() for line in listing.splitlines()]
    return {(name, int(index)): state for name, index, state in rows if index.isdigit()}


def queued_points(manifests: list[Manifest]) -> dict[str, str]:
    """The state of the task that holds each point."""
    live = live_tasks(manifests)
    return {
        point: state
        for manifest in manifests
        for node_class, tasks in manifest.tasks.items()
        for index, points in enumerate(tasks)
        if (state := live.get((manifest.job_name(node_class), index)))
        for point in points
    }
