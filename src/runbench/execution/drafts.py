"""A point's record before anything has been measured."""

from __future__ import annotations

import math
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version

from runbench.execution.agenda import PlannedPoint
from runbench.records.schema import Record, Scales, Status
from runbench.supervision.machine import this_machine, with_gpu
from runbench.work.wording import UNPAIRED_FOR_SUPPORT
from runbench_drivers import Problem
from runbench_drivers.driver import UNDECLARED_RULE


@dataclass(frozen=True)
class Invocation:
    """One command. Repeats that it interleaves share its `run_id`, which pairs them."""

    run_id: str = field(default_factory=lambda: secrets.token_hex(6))
    command_line: str | None = None
    jobs: int = 1


@cache
def _own_version() -> str:
    return version("runbench")


def utc_now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def draft_record(planned: PlannedPoint, invocation: Invocation, status: Status, detail: str | None) -> Record:
    point, engine = planned.point, planned.engine
    work = point.work() | {"observable": point.problem.recorded_observable, "threads": planned.threads}
    return Record(
        id=point.id,
        run_id=invocation.run_id,
        attempt=secrets.token_hex(8),
        engine=engine.name,
        variant=engine.variant,
        engine_version=engine.version,
        engine_spec=str(point.engine),
        engine_pin=point.engine.pin,
        engine_title=engine.title,
        build_hash=engine.build_hash,
        driver_hash=engine.driver_hash,
        rule=_rule(planned),
        rule_declared=engine.rule != UNDECLARED_RULE,
        whole_setting=engine.has_whole_setting,
        truncates=engine.truncates,
        witness=engine.is_witness,
        cutoff_kind=planned.needs.cutoff_kind,
        other_problem=_other_problem(planned),
        threaded=engine.threaded,
        gpu=engine.gpu,
        **work,
        threads_requested=point.threads_requested,
        repeat=point.repeat,
        status=status,
        detail=detail,
        stopped_for=None,
        over_memory_limit=False,
        device_memory_method="allocator high-water mark" if engine.gpu else None,
        timeout_s=point.timeout_s,
        memory_limit_bytes=planned.memory_limit,
        command=point.command,
        tags=point.tags,
        note=point.note,
        started_utc=utc_now(),
        command_line=invocation.command_line,
        runbench_version=_own_version(),
        machine=with_gpu(this_machine(), engine.gpu_name).model_copy(update={"jobs": invocation.jobs}),
    )


def _other_problem(planned: PlannedPoint) -> str | None:
    applied = planned.needs.cutoff_kind
    return UNPAIRED_FOR_SUPPORT if applied and applied != planned.point.problem.cutoff_kind else None


def _rule(planned: PlannedPoint) -> str:
    """How the engine applies the threshold and, if there is one, the cutoff."""
    engine = planned.engine
    rule = f"{engine.rule}, but {engine.noise_rule}" if planned.needs.noise and engine.noise_rule else engine.rule
    if planned.point.cutoff is None:
        return rule
    rule = f"{rule}; {planned.needs.cutoff_kind} cutoff"
    return f"{rule} ({engine.cutoff_rule})" if engine.cutoff_rule else rule


def scales_of(problem: Problem) -> Scales:
    """No string's value exceeds 1, and by Cauchy-Schwarz no overlap exceeds that times the norm of its weights."""
    sizes = [abs(term.coefficient) for term in problem.observable if term.sites]
    constant = sum(term.coefficient for term in problem.observable if not term.sites)
    centre, reach = constant, sum(sizes)
    if problem.overlap_with is not None:
        centre, reach = 0.0, (abs(constant) + reach) * math.hypot(*(term.coefficient for term in problem.overlap_with))
    return Scales(
        observable_norm=math.hypot(*sizes),
        largest_term=max(sizes, default=0.0),
        constant=constant,
        value_range=(centre - reach, centre + reach),
    )
