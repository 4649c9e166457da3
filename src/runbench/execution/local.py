"""Plans or runs a campaign on this machine."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from runbench.analysis.forecast import Growth, NoForecast
from runbench.analysis.gathering import make_cells
from runbench.campaign.options import Campaign
from runbench.campaign.planner import first_points
from runbench.campaign.point import Point
from runbench.engines.catalog import Catalog
from runbench.execution.agenda import PlannedPoint, has_same_conditions, make_agenda
from runbench.execution.drafts import Invocation
from runbench.execution.executor import Executor, Observer
from runbench.execution.mirroring import mirrored
from runbench.execution.processes import ProcessExecutor
from runbench.execution.requests import recorded_question
from runbench.execution.resources import Resources
from runbench.execution.rounds import foresee, run_courses
from runbench.execution.runner import Runner
from runbench.execution.status import forget_expected, note_expected
from runbench.groups import group
from runbench.problems.store import ProblemStore
from runbench.records.attempts import best_attempts
from runbench.records.joining import join_ladders, join_sweeps
from runbench.records.schema import Record
from runbench.records.store import Store, existing_records
from runbench.supervision.machine import usable_cores
from runbench.work.declaration import Role
from runbench.work.fields import RunFields
from runbench.work.keys import question_key, role_key


def problem_folder(output: Path) -> Path:
    return output.with_suffix(".problems")


def dry_agenda(campaign: Campaign) -> list[PlannedPoint]:
    resources, catalog = Resources.here(campaign.jobs), Catalog()
    history = existing_records(campaign.output_path())
    decide = partial(make_agenda, catalog=catalog, resources=resources, history=history, retry=campaign.retry)
    agenda = foresee(first_points(campaign, catalog), catalog, campaign.jobs, decide, history)
    add_forecasts(agenda, history, resources)
    return agenda


def run_locally(
    campaign: Campaign, command_line: str | None, observer: Observer, executor: Executor | None = None
) -> list[Record]:
    resources, catalog = Resources.here(campaign.jobs), Catalog(may_install=True)
    points, output = first_points(campaign, catalog), campaign.output_path()
    on_disk: list[Record] = []  # the store is opened only once the mirror has accepted us, so a refusal leaves nothing
    with mirrored(campaign.mirror, lambda: on_disk, must_be_accepted=True) as mirror, Store(output) as store:
        on_disk = store.records
        runner = Runner(
            store=store,
            history=list(store.records),
            problems=ProblemStore(problem_folder(output)),
            executor=executor or ProcessExecutor(output, observer.message),
            cores=usable_cores(),
            invocation=Invocation(command_line=command_line, jobs=campaign.jobs),
            observer=observer,
            mirror=mirror,
        )

        def decide(this_round: Sequence[Point]) -> list[PlannedPoint]:
            return make_agenda(this_round, catalog, resources, runner.history, campaign.retry)

        note_expected(output, decide(points))
        records = run_courses(points, catalog, decide, runner)
        if not runner.was_stopped:
            forget_expected(output)
    return join_sweeps(join_ladders(records))


def add_forecasts(agenda: Sequence[PlannedPoint], history: Sequence[Record], resources: Resources) -> None:
    """From the same engine's runs of the same problem at other thresholds, under the same conditions."""
    finished = [record for record in history if record.status == "ok" and record.purpose != "replay"]
    by_ladder = group(finished, lambda record: (question_key(record), record.engine_spec, _way(record)))
    for planned in agenda:
        point = planned.point
        if not by_ladder or not planned.runs or not point.atol:
            continue
        ladder = by_ladder.get((recorded_question(planned), str(point.engine), _way(point)), [])
        alike = best_attempts([[record for record in ladder if has_same_conditions(record, planned, resources)]])
        with suppress(NoForecast):
            planned.forecast = Growth.of(make_cells(alike)).at(point.atol)


def _way(run: RunFields) -> Hashable:
    return run.cutoff, run.ranks, run.keep_cliffords, role_key(run, Role.OPERATION)
