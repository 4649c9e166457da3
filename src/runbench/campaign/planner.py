"""Expands sweeps into points, in the order in which they run."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from runbench.campaign.options import OPERATIONS, PICTURES, Campaign, Sweep
from runbench.campaign.point import Point
from runbench.engines.catalog import Catalog
from runbench.engines.engine import Engine
from runbench.engines.spec import EngineSpec
from runbench.errors import BadInput, BadOption, unknown
from runbench.limits import MAX_POINTS
from runbench.problems.circuit import UserCircuit
from runbench.problems.model import Model
from runbench.problems.models import MODELS
from runbench.problems.spec import ProblemSpec, specify

TIMEOUT_S, QUICK_TIMEOUT_S = 300.0, 10.0
_ONLY_FOR = {"reference": "accuracy", "target_error": "accuracy", "operations": "ops", "picture": "ops", "pare": "ops"}

Task = tuple[str | None, str, float | None]  # operation, picture, pare


def plan(campaign: Campaign, catalog: Catalog) -> list[Point]:
    points: dict[str, Point] = {}
    for sweep in campaign.sweeps:
        for point in _points(sweep, catalog, room=MAX_POINTS - len(points)):
            # An accuracy sweep's point also carries a reference, so it serves another sweep as well.
            if point.id not in points or point.command == "accuracy":
                points[point.id] = point
    return list(points.values())


def _points(sweep: Sweep, catalog: Catalog, room: int) -> Iterator[Point]:
    """Small before large and loose before tight. Repeats are interleaved, with the engine order rotated."""
    for option, command in _ONLY_FOR.items():
        if getattr(sweep, option) is not None and sweep.command != command:
            raise BadOption(option, f"it belongs to {command}, not to {sweep.command}")
    model = UserCircuit if sweep.circuit else MODELS[sweep.model_name]
    cutoff = None if sweep.cutoff == "none" else sweep.cutoff or model.cutoff
    problems, thresholds, tasks = _problems(sweep, model), _thresholds(sweep, model), _tasks(sweep, model, cutoff)
    rivals = [
        (engine, threads, requested, ranks)
        for engine in _engines(sweep, model, catalog)
        for threads, requested in _thread_counts(sweep, engine)
        for ranks in sweep.ranks
    ]
    if len(problems) * len(thresholds) * len(tasks) * len(rivals) * sweep.repeats > room:
        raise BadInput(f"the campaign has more than the limit of {MAX_POINTS:,} points; lower --repeats or split it")
    for problem, atol, (operation, picture, pare), repeat in product(problems, thresholds, tasks, range(sweep.repeats)):
        first = repeat % len(rivals)
        for engine, threads, requested, ranks in rivals[first:] + rivals[:first]:
            yield Point(
                problem=problem,
                engine=engine.spec,
                atol=atol,
                cutoff=cutoff,
                threads=threads,
                ranks=ranks,
                operation=operation,
                picture=picture,
                pare=pare,
                label=sweep.label,
                repeat=repeat,
                command=sweep.command,
                threads_requested=requested,
                timeout_s=sweep.timeout or (QUICK_TIMEOUT_S if sweep.quick else TIMEOUT_S),
                memory_limit=sweep.memory_limit,
                skip_after_fail=sweep.skip_after_fail,
                tags=sweep.tag,
                note=sweep.note,
                reference=sweep.reference,
                target_error=sweep.target_error,
            )


def _problems(sweep: Sweep, model: type[Model]) -> list[ProblemSpec]:
    if sweep.circuit and (clash := "sizes" if sweep.sizes else "model" if sweep.model else None):
        raise BadOption(clash, "it cannot go with --circuit, which sets the problem and its size")
    # A graph keeps every step, so it outgrows memory long before plain propagation does.
    steps = sweep.steps or (model.quick_steps if sweep.quick or sweep.command == "ops" else model.steps)
    observable = sweep.observable
    if isinstance(observable, str) and (os.path.isfile(observable) or re.search(r"\.[a-z]{3,4}$", observable)):  # noqa: PTH113
        observable = Path(observable)
    sizes = [""] if sweep.circuit else ["".join(size.lower().split()) for size in sweep.sizes or _sizes(sweep, model)]
    specs = [
        specify(model.name, size, steps, sweep.set, observable, sweep.initial_state, sweep.circuit) for size in sizes
    ]
    problems = sorted({spec.size: spec for spec in specs}.values(), key=lambda spec: spec.num_qubits)
    if sweep.reference is not None and len(problems) > 1:
        raise BadOption("reference", "one value cannot serve several sizes")
    return problems


def _sizes(sweep: Sweep, model: type[Model]) -> tuple[str, ...]:
    if sweep.command == "scaling":
        return model.quick_ladder if sweep.quick else model.ladder
    if sweep.command == "accuracy":
        return (model.accuracy_size,)
    return model.quick_ladder[-1:] if sweep.quick else (model.single_size,)


def _thresholds(sweep: Sweep, model: type[Model]) -> list[float]:
    if sweep.atol or sweep.command != "accuracy":
        return sorted(sweep.atol or [model.atol], reverse=True)
    tightest = 5 if sweep.quick or not model.atol else 1 - round(math.log10(model.atol))
    return [float(f"1e-{power}") for power in range(2, tightest + 1)]


def _tasks(sweep: Sweep, model: type[Model], cutoff: int | None) -> list[Task]:
    if sweep.command != "ops":
        return [(None, "heisenberg", None)]
    possible = PICTURES if model.name == "random" and cutoff else PICTURES[:1]
    if sweep.picture and not set(sweep.picture) <= set(possible):
        raise BadOption("picture", "the Schrödinger picture needs the random model, with a cutoff")
    return [
        (operation, picture, pare)
        for picture in sweep.picture or possible
        for operation in sweep.operations or OPERATIONS
        for pare in ([None, sweep.pare] if sweep.pare and operation in ("energy", "gradient") else [None])
    ]


def _engines(sweep: Sweep, model: type[Model], catalog: Catalog) -> list[Engine]:
    if sweep.engines:
        specs = [EngineSpec.parse(text) for text in sweep.engines]
    else:
        fitting = [engine for engine in catalog.everything() if model.family in engine.families]
        specs = [EngineSpec(name=engine.spec.name) for engine in fitting if not engine.missing]
    if not specs:
        raise BadOption("engines", f"no engine for {model.name} is installed; see `runbench engines`")
    found = [catalog.find(spec, stepped=sweep.command in ("depth", "accuracy")) for spec in specs]
    engines = list({engine.spec: engine for engine in found}.values())
    for entry in sweep.threads:
        name = entry.rpartition("=")[0]
        if name and not any(name in _names(engine) for engine in engines) and name not in catalog.names():
            raise BadOption("threads", unknown("engine", name, [*map(str, engines), *catalog.names()]))
    return engines


def _names(engine: Engine) -> list[str]:
    """The most specific first."""
    plain = engine.spec.model_copy(update={"variant": None})
    return [name.lower() for name in (str(engine.spec), str(engine), str(plain), engine.name)]


def _thread_counts(sweep: Sweep, engine: Engine) -> list[tuple[int | None, int | None]]:
    """(threads, threads requested). A serial engine runs once whatever is asked."""
    entries = [entry.rpartition("=") for entry in sweep.threads]
    by_name = ([int(count) for own, _, count in entries if own == name] for name in [*_names(engine), ""])
    counts = next(filter(None, by_name), [])
    if not counts and (inherited := re.match(r"[1-9]\d*", os.environ.get(engine.thread_variable or "", ""))):
        counts = [int(inherited[0])]
    if not engine.threaded:
        return [(1, max(counts, default=None))]
    return [(count, count) for count in counts] or [(None, None)]
