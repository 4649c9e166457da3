"""Decides what to do about each point: reuse a record, refuse it, or run it."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from runbench import units
from runbench.analysis.forecast import Forecast
from runbench.campaign.point import Point
from runbench.engines.abilities import Needs, why_unsupported
from runbench.engines.catalog import Catalog
from runbench.engines.engine import Engine
from runbench.errors import RunbenchWarning
from runbench.execution.resources import Resources, needs_all_its_threads
from runbench.groups import group
from runbench.records.attempts import Conditions, best_attempts, conditions
from runbench.records.schema import CUT_SHORT, FAULTS, LIMITS, NOT_RUN, Record
from runbench.supervision.allocation import ranks_per_node
from runbench.supervision.launcher import mpi_launcher
from runbench.supervision.outcome import Ending


@dataclass
class PlannedPoint:
    """A point with the engine, threads and memory that it gets here, and what is to be done about it."""

    point: Point
    engine: Engine
    threads: int | None
    memory_limit: int | None
    earlier: list[Record] = field(default_factory=list)  # attempts under the same conditions
    reused: Record | None = None
    refusal: Ending | None = None
    reason: str = "new"  # why it has to run
    forecast: Forecast | None = None  # only in a plan

    @property
    def runs(self) -> bool:
        return self.reused is None and self.refusal is None

    @property
    def needs(self) -> Needs:
        return self.point.needs(self.engine)

    def has_higher_limit_than(self, record: Record) -> bool:
        """Than the one that the record hit."""
        if record.status == "timeout":
            return self.point.timeout_s > (record.timeout_s or 0)
        return (self.memory_limit or 0) > (record.memory_limit_bytes or 0)

    def __str__(self) -> str:
        threads = f", {self.threads} threads" if (self.threads or 1) > 1 else ""
        return f"{self.engine} on {self.point.particulars()}{threads}"


def make_agenda(
    points: Sequence[Point], catalog: Catalog, resources: Resources, history: Iterable[Record], retry: bool
) -> list[PlannedPoint]:
    attempts = group(history, lambda record: record.id)
    agenda = [_decide(point, catalog, resources, attempts.get(point.id, []), retry) for point in points]
    _skip_twins(agenda)
    _warn_of_cuts(agenda, resources)
    return agenda


def _decide(point: Point, catalog: Catalog, resources: Resources, attempts: list[Record], retry: bool) -> PlannedPoint:
    engine = catalog.find(point.engine)
    planned = PlannedPoint(point, engine, resources.threads_for(point), resources.memory_limit_for(point))
    planned.earlier = [record for record in attempts if has_same_conditions(record, planned, resources)]
    conclusive = [record for record in planned.earlier if _is_conclusive(record, planned, retry)]
    if conclusive:
        planned.reused = best_attempts([conclusive])[0]
    else:
        planned.refusal = _refusal(point, engine, resources)
        planned.reason = _reason_to_run(planned.earlier, attempts, retry)
    return planned


def has_same_conditions(record: Record, planned: PlannedPoint, resources: Resources) -> bool:
    """The same build, driver and sharing; and, except on a cluster, the same machine and thread count."""
    on_any_node = resources.machine_key is None
    if not on_any_node and record.threads != planned.threads:
        return False
    if planned.engine.gpu_name not in (None, record.machine.gpu):  # another GPU model will not do, even on a cluster
        return False
    now = Conditions(
        engine_version=planned.engine.version,
        build_hash=planned.engine.build_hash,
        driver_hash=planned.engine.driver_hash,
        jobs=resources.jobs,
        machine_key=resources.machine_key_for(planned.engine.gpu_name) or record.machine.key,
    )
    return conditions(record) == now


def _is_conclusive(record: Record, planned: PlannedPoint, retry: bool) -> bool:
    """A success always is. A miss is while it still is one, and a failure until --retry or a higher limit.

    What never ran is decided afresh.
    """
    if record.status == "ok":
        return True
    if record.status == "stopped":
        rule = planned.point.stop_rule
        return rule is not None and any(map(rule.is_missed_at, record.steps))
    if retry:
        return False
    if record.status in LIMITS:
        return not planned.has_higher_limit_than(record)
    return record.status in FAULTS


def _reason_to_run(earlier: list[Record], attempts: list[Record], retry: bool) -> str:
    statuses = {record.status for record in earlier}.difference(NOT_RUN)
    if statuses.difference(CUT_SHORT):
        return "retried" if retry else "with a higher limit"
    if statuses:
        return "interrupted before" if "interrupted" in statuses else "stopped before"
    if any(record.steps for record in attempts):
        return "with another build, driver or machine"
    return "new"


def _refusal(point: Point, engine: Engine, resources: Resources) -> Ending | None:
    """What the engine cannot do anywhere comes before what cannot be done here."""
    if reason := why_unsupported(engine, point.needs(engine), point.problem.num_qubits):
        return Ending("unsupported", reason)
    if engine.absence:
        return Ending("unavailable", engine.absence)
    if resources.cores is None or not needs_all_its_threads(point):
        return None
    needed = ranks_per_node(point.ranks) * (point.threads or 1)
    if needed > resources.cores:
        shortage = f"it needs {needed} cores and {resources.cores} can be used here"
        return Ending("skipped", f"{shortage}; it is not oversubscribed")
    if point.ranks > 1 and not mpi_launcher(engine.python, point.ranks):
        return Ending("unavailable", "no mpiexec was found; put it on the PATH or name it in RUNBENCH_MPI_LAUNCHER")
    return None


def _was_cut_down(planned: PlannedPoint) -> bool:
    return planned.point.threads is not None and planned.threads != planned.point.threads


def _skip_twins(agenda: list[PlannedPoint]) -> None:
    """Cutting a sweep's thread counts down to the cores can make two of its points the same. Only one runs."""
    covered = {planned.point.id for planned in agenda if planned.threads == planned.point.threads}
    for planned in filter(_was_cut_down, agenda):
        as_it_runs = planned.point.changed(threads=planned.threads).id
        if as_it_runs in covered and planned.runs:
            planned.refusal = Ending("skipped", f"cut down to {planned.threads} threads, it would repeat another point")
        covered.add(as_it_runs)


def _warn_of_cuts(agenda: list[PlannedPoint], resources: Resources) -> None:
    cuts = set()
    for planned in agenda:
        if _was_cut_down(planned):
            cuts.add(
                f"{planned.engine} was given {planned.point.threads} threads, but the affinity mask, allocation and "
                f"CPU quota leave {units.plural(resources.cores or 0, 'core')}, so it runs on {planned.threads}"
            )
        if lowered := resources.lowered_memory_limit(planned.point):
            cuts.add(f"--memory-limit is more than there is here, so it is lowered to {units.memory(lowered)}")
    for cut in sorted(cuts):
        warnings.warn(cut, RunbenchWarning, stacklevel=2)
