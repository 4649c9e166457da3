"""One sweep's choices with every default filled in, and the points that they make."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import product

from runbench.campaign.options import Sweep
from runbench.campaign.point import Point
from runbench.campaign.rivals import Rival, listed_settings, point_out_unused_settings, rivals_of
from runbench.campaign.strategies import STRATEGIES, Task
from runbench.campaign.sweep_problems import axes_of_sweep, given_references, problems_of, source_of
from runbench.engines.catalog import Catalog
from runbench.errors import BadOption
from runbench.problems.spec import ProblemSpec
from runbench.work.fields import RUN_FIELDS
from runbench.work.truncation import PROPAGATION, Setting

TIMEOUT_S = 300.0
QUICK_TIMEOUT_S = 10.0


class Grid:
    """Problems × cutoffs × settings × tasks × repeats × rivals. Making one checks the sweep, and builds no point."""

    def __init__(self, sweep: Sweep, catalog: Catalog) -> None:
        _refuse_options_of_other_commands(sweep)
        source = source_of(sweep)
        self.sweep = sweep
        self.strategy = STRATEGIES[sweep.command](sweep, source.model)
        self.cutoffs = sweep.cutoff or (source.model.cutoff,)
        self.problems = problems_of(sweep, source, self.strategy)
        self._references = given_references(sweep, source, self.problems)
        self.tasks = self.strategy.tasks(has_cutoff=None not in self.cutoffs)
        self.rivals = rivals_of(sweep, source.model, catalog, self.strategy.variants)
        self._engines = {rival: catalog.find(rival.engine) for rival in self.rivals}
        point_out_unused_settings(sweep, list(self._engines.values()))
        self._listed = {rival: listed_settings(sweep, engine) for rival, engine in self._engines.items()}
        self._settings = {
            rival: self._listed[rival] or [self.strategy.first_setting(engine)]
            for rival, engine in self._engines.items()
        }
        self._as_given = sweep.plain_values(RUN_FIELDS) | self.strategy.request(len(self.problems))
        self._as_given["sweep_axes"] = axes_of_sweep(sweep, source)
        if self.problems[0].is_built_in:  # which runs as written in any case, so it is the same point
            self._as_given["keep_cliffords"] = False

    def __len__(self) -> int:
        settings = sum(map(len, self._settings.values()))
        return len(self.problems) * len(self.cutoffs) * settings * len(self.tasks) * self.sweep.repeats

    @cached_property
    def points(self) -> list[Point]:
        """Small before large, and loose before tight."""
        return list(self._points())

    def _points(self) -> Iterator[Point]:
        """Repeats are interleaved and the engines' order rotated, so that drift hits all engines alike."""
        levels = range(max(map(len, self._settings.values())))
        repeats = range(self.sweep.repeats)
        for problem, cutoff, level, task, repeat in product(self.problems, self.cutoffs, levels, self.tasks, repeats):
            first = repeat % len(self.rivals)
            for rival in self.rivals[first:] + self.rivals[:first]:
                # A search repeats only the runs that it credits.
                is_repeated = self._listed[rival] or not self.strategy.measures_error
                if level < len(self._settings[rival]) and (is_repeated or not repeat):
                    yield self._point(problem, cutoff, self._settings[rival][level], task, repeat, rival)

    def _is_searched(self, rival: Rival) -> bool:
        return self.strategy.measures_error and not self._listed[rival] and bool(self._engines[rival].truncation)

    def _point(
        self, problem: ProblemSpec, cutoff: int | None, setting: Setting, task: Task, repeat: int, rival: Rival
    ) -> Point:
        sweep, method = self.sweep, self._engines[rival].method
        return Point(
            problem=problem,
            **setting.fields(),
            method=method,
            cutoff=cutoff if method == PROPAGATION else None,
            repeat=repeat,
            **task._asdict(),
            **rival._asdict(),
            **self._as_given,
            reference=self._references.get(problem.hash),
            searched=self._is_searched(rival),
            command=sweep.command,
            timeout_s=sweep.timeout or (QUICK_TIMEOUT_S if sweep.quick else TIMEOUT_S),
            memory_limit=sweep.memory_limit,
            skip_after_fail=sweep.skip_after_fail,
            tags=sweep.tag,
            note=sweep.note,
        )


def _refuse_options_of_other_commands(sweep: Sweep) -> None:
    for command, strategy in STRATEGIES.items():
        for option in strategy.own_options:
            if command != sweep.command and getattr(sweep, option) is not None:
                raise BadOption(option, f"it belongs to {command}, not to {sweep.command}")
