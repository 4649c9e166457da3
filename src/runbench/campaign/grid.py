"""One sweep's choices with every default filled in, and the points that they make."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path

from runbench.campaign.options import Sweep
from runbench.campaign.point import Point
from runbench.campaign.rivals import Rival, rivals_of
from runbench.campaign.strategies import STRATEGIES, Task
from runbench.engines.catalog import Catalog
from runbench.errors import BadOption
from runbench.problems.sources import Source, circuit_source, model_source
from runbench.problems.spec import ProblemSpec, specify
from runbench.work.fields import PROBLEM_FIELDS, RUN_FIELDS

TIMEOUT_S = 300.0
QUICK_TIMEOUT_S = 10.0


class Grid:
    """Problems × thresholds × tasks × repeats × rivals. Making one checks the whole sweep, and builds no point."""

    def __init__(self, sweep: Sweep, catalog: Catalog) -> None:
        _refuse_options_of_other_commands(sweep)
        source = _source(sweep)
        self.sweep = sweep
        self.strategy = STRATEGIES[sweep.command](sweep, source.model)
        self.cutoff = None if sweep.cutoff == "none" else sweep.cutoff or source.model.cutoff
        self.problems = self._problems(source)
        self.thresholds = sorted(sweep.atol or self.strategy.thresholds(), reverse=True)
        self.tasks = self.strategy.tasks(self.cutoff)
        self.rivals = rivals_of(sweep, source.model, catalog, stepped=self.strategy.reads_every_step)
        self._as_given = sweep.plain_values(RUN_FIELDS)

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

    def _problems(self, source: Source) -> list[ProblemSpec]:
        sweep = self.sweep
        steps = sweep.steps or self.strategy.steps()
        observable = _as_file_if_it_is_one(sweep.observable)
        as_given = sweep.plain_values(PROBLEM_FIELDS)
        by_size = {}
        for size in self._sizes(source):
            spec = specify(source, size, steps, sweep.set, observable, sweep.initial_state, **as_given)
            by_size[spec.size] = spec
        if sweep.reference is not None and len(by_size) > 1:
            raise BadOption("reference", "one value cannot serve several sizes")
        return sorted(by_size.values(), key=lambda spec: spec.num_qubits)

    def _sizes(self, source: Source) -> list[str]:
        if source.circuit:
            return [""]
        sizes = self.sweep.sizes or self.strategy.sizes()
        if not sizes:
            raise BadOption("sizes", f"{source.model.name} has no sizes of its own, so name some")
        return ["".join(str(size).lower().split()) for size in sizes]


def _refuse_options_of_other_commands(sweep: Sweep) -> None:
    for command, strategy in STRATEGIES.items():
        for option in strategy.own_options:
            if command != sweep.command and getattr(sweep, option) is not None:
                raise BadOption(option, f"it belongs to {command}, not to {sweep.command}")


def _source(sweep: Sweep) -> Source:
    if sweep.circuit is None:
        return model_source(sweep.model or STRATEGIES[sweep.command].default_model)
    for option in ("sizes", "model"):
        if getattr(sweep, option):
            raise BadOption(option, "it cannot go with --circuit, which sets the problem and its size")
    return circuit_source(sweep.circuit)


def _as_file_if_it_is_one(observable: str | Path | None) -> str | Path | None:
    """Text that ends like a file's name is one too, so that a missing file is reported as such."""
    if not isinstance(observable, str):
        return observable
    if os.path.isfile(observable) or re.search(r"\.[a-z]{3,4}$", observable):  # noqa: PTH113  # text may be too long
        return Path(observable)
    return observable
