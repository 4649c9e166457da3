"""On a compute node: runs one array task, or merges what the tasks wrote."""

from __future__ import annotations

from pathlib import Path

from runbench.engines.catalog import Catalog
from runbench.errors import BadInput
from runbench.execution.agenda import Resources, make_agenda
from runbench.execution.attempt import Invocation
from runbench.execution.observer import Observer
from runbench.execution.runner import Runner
from runbench.files import write_whole
from runbench.records.attempts import best_attempts
from runbench.records.reading import read_path
from runbench.records.schema import Record
from runbench.records.store import Store
from runbench.slurm.manifest import output_of, read_manifest


def run_task(folder: Path, node_class: str, index: int, observer: Observer) -> list[Record]:
    manifest, output = read_manifest(folder), output_of(folder)
    if not 0 <= index < len(manifest.tasks.get(node_class, [])):
        raise BadInput(f"the manifest in {folder} has no {node_class} task {index}")
    own = set(manifest.tasks[node_class][index])
    chains = {point.chain for point in manifest.points if point.id in own}
    # SLURM runs a task once at a time, so a claim that a requeued one finds is its own old one.
    with Store(manifest.result_file(output, node_class, index), sole_writer=True) as store:
        related = [point for point in manifest.points if point.chain in chains]
        resources = Resources.here(manifest.jobs, any_machine=True)
        agenda = make_agenda(related, Catalog(), resources, read_path(output), manifest.retry)
        runner = Runner(store, manifest.jobs, Invocation(manifest.run_id, manifest.command_line), observer)
        runner.learn_limits(agenda)  # from other tasks, where they have finished
        return runner.run([item for item in agenda if item.point.id in own])


def merge(folder: Path) -> tuple[Path, list[Record]]:
    """The tasks' own files stay as they are."""
    merged = output_of(folder) / "merged.jsonl"
    records = best_attempts([read_path(output_of(folder))])
    write_whole(merged, "".join(record.line() for record in records))
    return merged, records
