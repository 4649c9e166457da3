"""One sweep's choices with every default filled in, and the points that they make."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product

from runbench.campaign.options import Sweep
from runbench.campaign.point import Point
from runbench.campaign.rivals import Rival, rivals_of
from runbench.campaign.strategies import STRATEGIES, Task
from runbench.campaign.sweep_problems import problems_of, source_of
from runbench.engines.catalog import Catalog
from runbench.errors import BadOption
from runbench.problems.spec import ProblemSpec
from runbench.work.fields import RUN_FIELDS

TIMEOUT_S = 300.0
QUICK_TIMEOUT_S = 10.0


class Grid:
    """Problems × thresholds × tasks × repeats × rivals. Making one checks the whole sweep, and builds no point."""

    def __init__(self, sweep: Sweep, catalog: Catalog) -> None:
        _refuse_options_of_other_commands(sweep)
        source = source_of(sweep)
        self.sweep = sweep
        self.strategy = STRATEGIES[sweep.command](sweep, source.model)
        self.cutoff = None if sweep.cutoff == "none" else sweep.cutoff or source.model.cutoff
        self.problems = problems_of(sweep, source, self.strategy)
        self.thresholds = sorted(sweep.atol or self.strategy.thresholds(), reverse=True)
        self.tasks = self.strategy.tasks(self.cutoff)
        self.rivals = rivals_of(sweep, source.model, catalog, stepped=self.strategy.reads_every_step)
        self._as_given = sweep.plain_values(RUN_FIELDS)
        if self.problems[0].is_built_in:  # which runs as written in any case, so it is the same point
            self._as_given["keep_cliffords"] = False

    def __len__(self) -> int:
        return len(self.problems) * len(self.thresholds) * len(self.tasks) * self.sweep.repeats * len(self.rivals)

    @cached_property
    def points(self) -> list[Point]:
        """Small before large, and loose before tight."""
        return list(self.points_at(self.thresholds))

    def points_at(self, thresholds: Sequence[float]) -> Iterator[Point]:
        """Repeats are interleaved and the engines' order rotated, so that drift hits all engines alike."""
        for problem, atol, task, repeat in product(self.problems, thresholds, self.tasks, range(self.sweep.repeats)):
            first = repeat % len(self.rivals)
            for rival in self.rivals[first:] + self.rivals[:first]:
                yield self._point(problem, atol, task, repeat, rival)

    def _point(self, problem: ProblemSpec, atol: float, task: Task, repeat: int, rival: Rival) -> Point:
        sweep = self.sweep
        return Point(
            problem=problem,
            atol=atol,
            cutoff=self.cutoff,
            repeat=repeat,
            **task._asdict(),
            **rival._asdict(),
            **self._as_given,
            command=sweep.command,
            timeout_s=sweep.timeout or (QUICK_TIMEOUT_S if sweep.quick else TIMEOUT_S),
            memory_limit=sweep.memory_limit,
            skip_after_fail=sweep.skip_after_fail,
            tags=sweep.tag,
            note=sweep.note,
            reference=sweep.reference,
            target_error=sweep.target_error,
        )


def _refuse_options_of_other_commands(sweep: Sweep) -> None:
    for command, strategy in STRATEGIES.items():
        for option in strategy.own_options:
            if command != sweep.command and getattr(sweep, option) is not None:
                raise BadOption(option, f"it belongs to {command}, not to {sweep.command}")
