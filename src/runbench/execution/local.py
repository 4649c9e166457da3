"""Runs a campaign on this machine."""

from __future__ import annotations

from pathlib import Path

from runbench.campaign.options import Campaign
from runbench.campaign.planner import Planner
from runbench.engines.catalog import Catalog
from runbench.execution.agenda import PlannedPoint, make_agenda, replay
from runbench.execution.drafts import Invocation
from runbench.execution.executor import Executor
from runbench.execution.expected import forget_expected, note_expected
from runbench.execution.observer import Observer
from runbench.execution.processes import ProcessExecutor
from runbench.execution.resources import Resources
from runbench.execution.runner import Runner
from runbench.problems.store import ProblemStore
from runbench.records.ladders import join_ladders
from runbench.records.schema import Record
from runbench.records.store import Store, existing_records
from runbench.supervision.machine import usable_cores


def problem_folder(output: Path) -> Path:
    return output.with_suffix(".problems")


def dry_agenda(campaign: Campaign) -> list[PlannedPoint]:
    resources, catalog = Resources.here(campaign.jobs), Catalog()
    history = existing_records(campaign.output_path())
    planner = Planner(campaign, catalog)
    return replay(planner, lambda points: make_agenda(points, catalog, resources, history, campaign.retry))


def run_locally(
    campaign: Campaign, command_line: str | None, observer: Observer, executor: Executor | None = None
) -> list[Record]:
    """Round by round, until no strategy asks for more."""
    resources, catalog = Resources.here(campaign.jobs), Catalog(may_install=True)
    planner, output = Planner(campaign, catalog), campaign.output_path()
    results: dict[str, Record] = {}
    with Store(output) as store:
        runner = Runner(
            store=store,
            problems=ProblemStore(problem_folder(output)),
            executor=executor or ProcessExecutor(output, observer.message),
            cores=usable_cores(),
            invocation=Invocation(command_line=command_line, jobs=campaign.jobs),
            observer=observer,
        )
        while points := planner.next_points(results):
            agenda = make_agenda(points, catalog, resources, store.records, campaign.retry)
            note_expected(output, agenda)
            records = runner.run(agenda)
            results |= {record.id: record for record in records}
            if len(records) < len(agenda) or any(record.status == "interrupted" for record in records):
                break  # the caller's own handler took a stop signal
        else:
            forget_expected(output)
    return join_ladders(list(results.values()))
