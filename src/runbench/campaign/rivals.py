"""Which engines a sweep races, on how many threads and ranks, and at which values of their own settings."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from runbench.campaign.options import Sweep
from runbench.campaign.strategies import Variants
from runbench.engines.catalog import Catalog
from runbench.engines.engine import Engine
from runbench.engines.spec import ALL, EngineSpec
from runbench.errors import BadOption, unknown, warn
from runbench.problems.model import Model
from runbench.work.truncation import BOND_DIMENSION, PROPAGATION, THRESHOLD, Setting


class Rival(NamedTuple):
    """One engine on one number of threads and ranks."""

    engine: EngineSpec
    threads: int | None  # None: as many as the machine that runs it has cores
    threads_requested: int | None
    ranks: int


def rivals_of(sweep: Sweep, model: type[Model], catalog: Catalog, variants: Variants) -> list[Rival]:
    """A serial engine runs once, on one thread, whatever counts are asked for."""
    engines = _engines(sweep, model, catalog, variants)
    counts_by_name = _thread_counts_by_name(sweep)
    _refuse_unknown_names(counts_by_name, engines, catalog)
    rivals = []
    for engine in engines:
        counts = _thread_counts(engine, counts_by_name)
        if not engine.threaded:
            rivals += [Rival(engine.spec, 1, max(counts, default=None), ranks) for ranks in sweep.ranks]
        elif not counts:
            rivals += [Rival(engine.spec, None, None, ranks) for ranks in sweep.ranks]
        else:
            rivals += [Rival(engine.spec, count, count, ranks) for count in counts for ranks in sweep.ranks]
    return rivals


def _engines(sweep: Sweep, model: type[Model], catalog: Catalog, variants: Variants) -> list[Engine]:
    """By default every installed propagation engine that takes the model's strings.

    `all` is every installed engine, so that the records also say which of them cannot take the problem.
    """
    specs = []
    for spec in map(EngineSpec.parse, sweep.engines) if sweep.engines else [None]:
        if spec is not None and spec != ALL:
            specs.append(spec)
            continue
        for engine in catalog.everything():
            is_default = engine.method == PROPAGATION and model.family in engine.families
            if (spec == ALL or is_default) and not engine.missing:
                specs.append(EngineSpec(name=engine.spec.name))
    if not specs:
        raise BadOption("engines", f"no engine for {model.name} is installed; see `runbench engines`")
    engines = [engine for spec in specs for engine in _variants(spec, catalog, variants)]
    return list({engine.spec: engine for engine in engines}.values())


def _variants(spec: EngineSpec, catalog: Catalog, variants: Variants) -> list[Engine]:
    chosen = catalog.find(spec, stepped=variants == "stepped")
    if spec.variant or variants != "every":
        return [chosen]
    return [engine for engine in catalog.variants(spec) if engine == chosen or not engine.only_when_named]


def _thread_counts_by_name(sweep: Sweep) -> dict[str, list[int]]:
    """From entries N and ENGINE=N. The counts for every engine stand under the empty name."""
    counts: dict[str, list[int]] = {}
    for entry in sweep.threads:
        name, _, count = entry.rpartition("=")
        counts.setdefault(name, []).append(int(count))
    return counts


def _refuse_unknown_names(counts_by_name: dict[str, list[int]], engines: list[Engine], catalog: Catalog) -> None:
    for name in filter(None, counts_by_name):
        is_raced = any(name in _names(engine) for engine in engines)
        if not is_raced and name not in catalog.names():
            raise BadOption("threads", unknown("engine", name, [*map(str, engines), *catalog.names()]))


def _names(engine: Engine) -> list[str]:
    """The most specific first."""
    without_variant = engine.spec.model_copy(update={"variant": None})
    return [name.lower() for name in (str(engine.spec), str(engine), str(without_variant), engine.name)]


def _thread_counts(engine: Engine, counts_by_name: dict[str, list[int]]) -> list[int]:
    """The counts under its most specific name; else those for every engine; else its own environment variable's."""
    for name in [*_names(engine), ""]:
        if name in counts_by_name:
            return counts_by_name[name]
    inherited = re.match(r"[1-9]\d*", os.environ.get(engine.thread_variable or "", ""))
    return [int(inherited[0])] if inherited else []


def listed_settings(sweep: Sweep, engine: Engine) -> list[Setting]:
    """Those that the user named for it, loose before tight."""
    values = _values_by_name(sweep).get(engine.truncation or "", ())
    if engine.has_whole_setting and any(value != int(value) for value in values):
        raise BadOption("truncation", f"{engine.truncation} of {engine.name} is a whole number")
    settings = [engine.setting(int(value) if engine.has_whole_setting else value) for value in values]
    return sorted(settings, key=lambda setting: setting.tightness)


def _values_by_name(sweep: Sweep) -> dict[str, Sequence[float]]:
    values: dict[str, Sequence[float]] = {THRESHOLD: sweep.atol or (), BOND_DIMENSION: sweep.bond_dimension or ()}
    return values | sweep.truncation


def point_out_unused_settings(sweep: Sweep, engines: Sequence[Engine]) -> None:
    """A setting that no engine has is never dropped in silence.

    Where engines are named it only warns, since they may stand in for those that a campaign file was written for.
    """
    known = {engine.truncation for engine in engines if engine.truncation}
    for name in sweep.truncation:
        if name not in known:
            raise BadOption("truncation", f"for these engines, {unknown('setting', name, sorted(known))}")
    if sweep.bond_dimension and BOND_DIMENSION not in known:
        if not sweep.engines:
            raise BadOption(
                "bond_dimension", "the default engines have none; add --engines all, or name a tensor network"
            )
        _warn("--bond-dimension")
    if any(sweep.atol or ()) and THRESHOLD not in known:
        _warn("--atol")
    if any(sweep.cutoff or ()) and all(engine.method != PROPAGATION for engine in engines):
        _warn("--cutoff")


def _warn(flag: str) -> None:
    warn(f"{flag} has no effect, since none of these engines has that setting")
