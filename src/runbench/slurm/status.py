"""What an output folder's submissions and the queue say of its points."""

from __future__ import annotations

from pathlib import Path

from runbench.execution.status import Expected
from runbench.slurm.manifest import read_manifests, was_submitted
from runbench.slurm.queue import queued_points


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
