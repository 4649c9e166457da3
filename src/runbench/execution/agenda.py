"""Decides what to do about each point: reuse a record, refuse it, or run it."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from runbench import units
from runbench.campaign.point import Point
from runbench.campaign.support import why_unsupported
from runbench.engines.catalog import Catalog
from runbench.engines.engine import Engine
from runbench.errors import BadOption, RunbenchWarning
from runbench.groups import group
from runbench.records.attempts import best_attempts, conditions
from runbench.records.schema import FAULTS, LIMITS, NOT_RUN, Record, Status
from runbench.supervision import machine
from runbench.supervision.launcher import mpi_launcher


@dataclass(frozen=True)
class Resources:
    """What the points run on. None stands for what a login node cannot know."""

    cores: int | None
    memory: int | None
    jobs: int
    machine_key: str | None  # None: a record from any node of the cluster will do

    @classmethod
    def here(cls, jobs: int, any_machine: bool = False) -> Resources:
        cores, memory = len(machine.usable_cores()), machine.usable_memory()
        if jobs > cores:
            raise BadOption("jobs", f"{jobs} jobs need a core each, and {units.plural(cores, 'core')} can be used here")
        key = None if any_machine else machine.this_machine().key
        return cls(cores, memory, jobs, key)


@dataclass
class PlannedPoint:
    point: Point
    engine: Engine
    threads: int | None
    memory_limit: int | None
    earlier: list[Record]  # attempts under the same conditions
    reused: Record | None = None
    refusal: tuple[Status, str] | None = None
    reason: str = "new"

    @property
    def runs(self) -> bool:
        return self.reused is None and self.refusal is None

    def __str__(self) -> str:
        threads = f", {self.threads} threads" if (self.threads or 1) > 1 else ""
        return f"{self.engine} on {self.point.particulars()}{threads}"


def make_agenda(
    points: Sequence[Point], catalog: Catalog, resources: Resources, history: Iterable[Record], retry: bool
) -> list[PlannedPoint]:
    attempts = group(history, lambda record: record.id)
    agenda = []
    for point in points:
        engine, tried = catalog.find(point.engine), attempts.get(point.id, [])
        item = PlannedPoint(point, engine, _threads(point, resources), _memory_limit(point, resources), [])
        item.earlier = [record for record in tried if _same_conditions(record, item, resources)]
        if settled := [record for record in item.earlier if _settles(record, item, retry)]:
            item.reused = best_attempts([settled])[0]
        else:
            item.refusal = _refusal(point, engine, resources)
            item.reason = _reason(item.earlier, tried, retry)
        agenda.append(item)
    _skip_twins(agenda)
    _warn_of_cuts(agenda, resources)
    return agenda


def _threads(point: Point, resources: Resources) -> int | None:
    if resources.cores is None:
        return point.threads
    per_rank = max(1, resources.cores // machine.ranks_per_node(point.ranks))
    if point.threads is None:
        return max(1, per_rank // resources.jobs)
    return point.threads if _keeps_its_shape(point) else min(point.threads, per_rank)


def _keeps_its_shape(point: Point) -> bool:
    """A rung of an operations or rank ladder means nothing with fewer threads than it names."""
    return point.operation is not None or point.ranks > 1


def _memory_limit(point: Point, resources: Resources) -> int | None:
    if resources.memory is None:
        return point.memory_limit and point.memory_limit // resources.jobs
    wanted = point.memory_limit or machine.MEMORY_SHARE * resources.memory
    return int(min(wanted, machine.MOST_MEMORY_SHARE * resources.memory)) // resources.jobs


def _skip_twins(agenda: list[PlannedPoint]) -> None:
    """Cutting a sweep's thread counts down to the cores can make two of its points the same."""
    shapes = {item.point.id for item in agenda if item.threads == item.point.threads}
    for item in agenda:
        if item.point.threads and item.threads != item.point.threads:
            if (shape := replace(item.point, threads=item.threads).id) in shapes and item.runs:
                item.refusal = "skipped", f"cut down to {item.threads} threads, it would repeat another point"
            shapes.add(shape)


def _warn_of_cuts(agenda: list[PlannedPoint], resources: Resources) -> None:
    cuts = set()
    for item in agenda:
        point = item.point
        if point.threads and item.threads != point.threads:
            cuts.add(
                f"{item.engine} was given {point.threads} threads, but the affinity mask "
                f"holds {units.plural(resources.cores or 0, 'core')}, so it runs on {item.threads}"
            )
        if resources.memory and (point.memory_limit or 0) > (most := machine.MOST_MEMORY_SHARE * resources.memory):
            cuts.add(f"--memory-limit is more than there is here, so it is lowered to {units.memory(most)}")
    for cut in sorted(cuts):
        warnings.warn(cut, RunbenchWarning, stacklevel=2)


def _same_conditions(record: Record, item: PlannedPoint, resources: Resources) -> bool:
    engine = item.engine
    key = resources.machine_key or record.machine.key
    same_threads = resources.machine_key is None or record.threads == item.threads
    return same_threads and conditions(record) == (
        engine.version,
        engine.build_hash,
        engine.driver_hash,
        resources.jobs,
        key,
    )


def _settles(record: Record, item: PlannedPoint, retry: bool) -> bool:
    if record.status == "ok" or retry:
        return record.status == "ok"
    if record.status in LIMITS:
        return not has_higher_limit(item, record)
    return record.status in (*FAULTS, "unsupported")


def has_higher_limit(item: PlannedPoint, record: Record) -> bool:
    """Than the one that the record hit."""
    if record.status == "timeout":
        return item.point.timeout_s > (record.timeout_s or 0)
    return (item.memory_limit or 0) > (record.memory_limit_bytes or 0)


def _reason(earlier: list[Record], attempts: list[Record], retry: bool) -> str:
    statuses = {record.status for record in earlier}.difference(NOT_RUN)
    if statuses - {"interrupted"}:
        return "retried" if retry else "with a higher limit"
    if statuses:
        return "interrupted before"
    return "with another build, driver or machine" if any(record.steps for record in attempts) else "new"


def _refusal(point: Point, engine: Engine, resources: Resources) -> tuple[Status, str] | None:
    if reason := why_unsupported(point, engine):
        return "unsupported", reason
    if engine.absence:
        return "unavailable", engine.absence
    if resources.cores is not None and _keeps_its_shape(point):
        needed = machine.ranks_per_node(point.ranks) * (point.threads or 1)
        if needed > resources.cores:
            return (
                "skipped",
                f"it needs {needed} cores and {resources.cores} can be used here; it is not oversubscribed",
            )
        if point.ranks > 1 and not mpi_launcher(engine.python, point.ranks, 1):
            return "unavailable", "no mpiexec was found; put it on the PATH or name it in RUNBENCH_MPI_LAUNCHER"
    return None
