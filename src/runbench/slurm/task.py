"""On a compute node: runs one array task, or merges what the tasks wrote."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import NamedTuple

from runbench.engines.catalog import Catalog
from runbench.errors import BadInput
from runbench.execution.agenda import make_agenda
from runbench.execution.drafts import Invocation
from runbench.execution.executor import Observer
from runbench.execution.mirroring import mirrored
from runbench.execution.processes import ProcessExecutor
from runbench.execution.resources import Resources
from runbench.execution.rounds import run_courses
from runbench.execution.runner import Runner
from runbench.files import write_whole
from runbench.problems.store import ProblemStore
from runbench.records.attempts import best_attempts
from runbench.records.joining import join_ladders, join_sweeps
from runbench.records.questions import with_every_question
from runbench.records.reading import read_path, stored_records
from runbench.records.schema import Record
from runbench.records.store import Store
from runbench.slurm.manifest import Manifest, output_of, problem_folder, read_manifest
from runbench.supervision.machine import usable_cores


class Merged(NamedTuple):
    """The best attempts of all tasks, and the file that holds them."""

    path: Path
    records: list[Record]


def run_task(folder: Path, node_class: str, index: int, observer: Observer) -> list[Record]:
    """Run the points of one array task, and return their records."""
    manifest, output = read_manifest(folder), output_of(folder)
    if not 0 <= index < len(manifest.tasks.get(node_class, [])):
        raise BadInput(f"the manifest in {folder} has no {node_class} task {index}")
    own = set(manifest.tasks[node_class][index])
    _refuse_unstored_problems(manifest, own)
    chains = {point.chain for point in manifest.points if point.id in own}
    related = [point for point in manifest.points if point.chain in chains]
    # SLURM runs a task once at a time, so a claim that a requeued one finds is its own old one.
    with (
        Store(manifest.result_file(output, node_class, index), sole_writer=True) as store,
        mirrored(manifest.mirror, lambda: store.records, must_be_accepted=False) as mirror,
    ):
        resources, catalog, history = Resources.here(manifest.jobs, any_machine=True), Catalog(), read_path(output)
        decide = partial(make_agenda, catalog=catalog, resources=resources, history=history, retry=manifest.retry)
        runner = Runner(
            store=store,
            history=history,
            problems=ProblemStore(problem_folder(output), manifest.problem_files),
            executor=ProcessExecutor(store.path, observer.message),
            cores=usable_cores(),
            invocation=Invocation(manifest.run_id, manifest.command_line, manifest.jobs),
            observer=observer,
            mirror=mirror,
        )
        runner.learn_limits(decide(related))  # from other tasks, where they have finished
        return run_courses([point for point in related if point.id in own], catalog, decide, runner)


def _refuse_unstored_problems(manifest: Manifest, own: set[str]) -> None:
    """Stop a task whose circuit is not in the output folder, as in a submission with a format-1 manifest."""
    for point in manifest.points:
        problem = point.problem
        if point.id in own and not problem.is_built_in and problem.hash not in manifest.problem_files:
            raise BadInput(
                f"an older runbench submitted this task without storing {problem.circuit}; submit the campaign again"
            )


def merge(folder: Path) -> Merged:
    """The tasks' own files stay as they are."""
    path = output_of(folder) / "merged.jsonl"
    attempts = read_path(output_of(folder))
    records = join_sweeps(join_ladders(with_every_question(best_attempts([attempts]), attempts)))
    write_whole(path, "".join(record.line() for record in records))
    with mirrored(read_manifest(folder).mirror, lambda: stored_records(output_of(folder)), must_be_accepted=False):
        return Merged(path, records)
