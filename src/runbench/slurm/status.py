"""Where each point of a campaign stands, for a result file or a SLURM output folder."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from runbench.analysis.titles import describe
from runbench.execution.expected import expected_points
from runbench.groups import group
from runbench.records.attempts import best_attempts
from runbench.records.claim import is_being_written
from runbench.records.journal import journals, replay
from runbench.records.reading import read_path, result_files
from runbench.records.schema import Record
from runbench.slurm.manifest import read_manifest, submissions, was_submitted
from runbench.slurm.queue import queued_points

STATES = ("done", "running", "queued", "failed", "lost", "missing")


@dataclass(frozen=True)
class PointStatus:
    id: str
    point: str
    state: str
    status: str | None  # of its record
    detail: str | None


def campaign_status(path: Path) -> list[PointStatus]:
    folders = submissions(path)
    manifests = [read_manifest(folder) for folder in folders]
    task_states = queued_points(manifests)
    waiting, running, submitted = set(task_states), set(), set()
    names: dict[str, str] = {}
    for folder, manifest in zip(folders, manifests, strict=True):
        arrays = manifest.tasks.values() if was_submitted(folder) else ()
        sent = {point for array in arrays for task in array for point in task}
        submitted |= sent
        # Scripts that were only written count while they are the latest word on the campaign.
        current = [
            point for point in manifest.points if folder == folders[-1] or point.id in sent or point.id in waiting
        ]
        names |= {point.id: f"{point.engine} on {point.particulars()}" for point in current}
    for file in result_files(path):
        names |= (expected := expected_points(file))
        live = is_being_written(file)
        waiting |= set(expected) if live else set()
        begun = {record.id for record in map(replay, journals(file)) if record}
        running |= {point for point in begun if task_states.get(point) == "RUNNING" or (live and not folders)}

    attempts = group(read_path(path), lambda record: record.id)
    statuses = []
    for point in dict.fromkeys([*names, *attempts]):
        record = _latest_word(attempts.get(point, []))
        if point in running:
            state = "running"
        elif record and record.status != "interrupted":
            state = "done" if record.status in ("ok", "skipped", "unsupported") else "failed"
        else:
            state = "queued" if point in waiting else "lost" if record or point in submitted else "missing"
        name = names.get(point) or (f"{record.engine_spec or record.engine} on {describe(record)}" if record else point)
        detail = record.detail if record and state != "running" else None
        statuses.append(
            PointStatus(point, name, state, record.status if record and state != "running" else None, detail)
        )
    return statuses


def _latest_word(attempts: list[Record]) -> Record | None:
    concluded = [record for record in attempts if record.status != "interrupted"]
    return max(best_attempts([concluded or attempts]), key=lambda record: record.started_utc or "", default=None)
