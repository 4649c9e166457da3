"""Which points of a campaign belong on which class of node, and which of them still need a task."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from runbench import units
from runbench.campaign.options import Campaign
from runbench.campaign.planner import first_points
from runbench.campaign.point import Point
from runbench.engines.catalog import Catalog
from runbench.engines.spec import EngineSpec
from runbench.errors import BadOption
from runbench.execution.agenda import PlannedPoint, make_agenda
from runbench.execution.requests import is_question_on
from runbench.execution.resources import Resources
from runbench.execution.rounds import foresee
from runbench.groups import group
from runbench.records.schema import Record
from runbench.slurm.profile import NodeClass, Profile
from runbench.supervision.machine import MOST_MEMORY_SHARE


class NodeWork(NamedTuple):
    """The first points of one class of node, and those of them that need a task."""

    agenda: list[PlannedPoint]
    pending: list[PlannedPoint]


def work_by_node_class(
    campaign: Campaign, profile: Profile, catalog: Catalog, history: Sequence[Record]
) -> dict[str, NodeWork]:
    """An engine that the profile has no nodes for is left out, unless it was asked for by name."""
    classes = profile.classes()
    points = first_points(campaign, catalog)
    work = {}
    for name, members in group(points, lambda point: "gpu" if catalog.find(point.engine).gpu else "cpu").items():
        if name not in classes:
            _refuse_if_named(members, campaign, name)
            continue
        _refuse_excess_memory(members, classes[name])
        resources = Resources(cores=None, memory=classes[name].memory, jobs=campaign.jobs, machine_key=None)
        decide = partial(make_agenda, catalog=catalog, resources=resources, history=history, retry=campaign.retry)
        agenda = decide(members)
        searches = [planned for planned in agenda if planned.point.budget_s is not None]
        foreseen = foresee([planned.point for planned in searches], catalog, campaign.jobs, decide, history)
        unfinished = {
            planned.point.problem.hash for planned in _needing_a_task(foreseen)
        }  # one task takes a whole search
        pending = _needing_a_task([planned for planned in agenda if planned.point.budget_s is None])
        work[name] = NodeWork(agenda, pending + [each for each in searches if each.point.problem.hash in unfinished])
    if not work:
        raise BadOption("slurm", "the profile has no section for any engine that is installed")
    return work


def _refuse_if_named(points: Sequence[Point], campaign: Campaign, node_class: str) -> None:
    named = {EngineSpec.parse(text).name for sweep in campaign.sweeps for text in sweep.engines or ()}
    without_nodes = named & {point.engine.name for point in points}
    if without_nodes:
        raise BadOption("slurm", f"{min(without_nodes)} needs a [{node_class}] section in the profile")


def _refuse_excess_memory(points: Sequence[Point], nodes: NodeClass) -> None:
    wanted = max(point.memory_limit or 0 for point in points)
    if nodes.memory and wanted > MOST_MEMORY_SHARE * nodes.memory:
        raise BadOption(
            "memory_limit",
            f"{units.memory(wanted)} must stay below {MOST_MEMORY_SHARE:.0%} of the profile's "
            f"{units.memory(nodes.memory)}, or SLURM would kill runbench with the engine",
        )


def _needing_a_task(agenda: Sequence[PlannedPoint]) -> list[PlannedPoint]:
    """A point that was declined needs another task only if the cause may have gone.

    A skipped point would be skipped again while its chain still has the limit that caused it, and nothing else in
    that chain is to run.
    """
    unsettled = [planned for planned in agenda if not planned.reused and not _refusal_is_on_record(planned)]
    to_amend = [planned for planned in agenda if planned.reused and not is_question_on(planned.earlier, planned.point)]
    still_limited = set()
    for planned in agenda:
        if planned.reused and planned.reused.status != "ok":
            still_limited.add(planned.point.chain)
    for planned in unsettled:
        if not (planned.point.skip_after_fail and _has_record(planned, "skipped")):
            still_limited.discard(planned.point.chain)
    return [planned for planned in unsettled if planned.point.chain not in still_limited] + to_amend


def _refusal_is_on_record(planned: PlannedPoint) -> bool:
    return planned.refusal is not None and _has_record(planned, planned.refusal.status)


def _has_record(planned: PlannedPoint, status: str) -> bool:
    return any(record.status == status for record in planned.earlier)
