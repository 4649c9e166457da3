"""Installs ahead of time whatever a run would need a network for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from runbench.engines.abilities import Needs
from runbench.engines.catalog import Catalog
from runbench.engines.engine import Engine
from runbench.engines.julia_setup import julia_engines, set_up_julia
from runbench.engines.spec import EngineSpec
from runbench.errors import BadInput, BadOption
from runbench.verification import correctness
from runbench.verification.probes import probes_for
from runbench.verification.suite import CheckResult
from runbench_drivers.julia.project import INSTALL_JULIACALL

Announce = Callable[[str], object]


def prepare(names: Sequence[str], julia_project: Path | None, announce: Announce) -> list[CheckResult]:
    """With no names: the Julia engines. Each engine then takes the correctness check, which is cached too.

    An engine that cannot be installed gets a failed result, and the others go on.
    """
    if not names and find_spec("juliacall") is None:
        announce(f"Nothing to set up. The Julia engines need: {INSTALL_JULIACALL}. Pinned versions go in --engines.")
        return []
    names = names or julia_engines()
    _refuse_bad_input(names, julia_project)
    # A bad --julia-project shows only once Julia has read it, so its engine goes before anything is installed.
    failures = _set_up_julia_engines(names, julia_project, announce)
    results = list(failures.values())
    catalog = Catalog(may_install=True)
    engines = {}
    for name in dict.fromkeys(names):
        if EngineSpec.parse(name).name in failures:
            continue
        try:
            engines.update({engine.spec: engine for engine in catalog.choose([name])})
        except BadInput as error:
            results.append(_not_installed(name, error, announce))
    for engine in engines.values():
        results.extend(_check(engine, announce))
    return results


def _refuse_bad_input(names: Sequence[str], julia_project: Path | None) -> None:
    """All that can be told without installing anything, such as a misspelt name."""
    for engine in Catalog(probe_gpus=False).choose(names):
        release = engine.spec.release
        if release and engine.distribution is None:
            raise BadOption("engines", f"{engine.name} is not one Python package, so @{release} cannot be installed")
    if julia_project and len(_julia_engines_among(names)) != 1:
        raise BadOption("julia_project", f"it holds one engine, so name {' or '.join(julia_engines())} with --engines")


def _julia_engines_among(names: Sequence[str]) -> list[str]:
    named = dict.fromkeys(EngineSpec.parse(name).name for name in names)
    return [name for name in named if name in julia_engines()]


def _set_up_julia_engines(names: Sequence[str], project: Path | None, announce: Announce) -> dict[str, CheckResult]:
    """The failures, by engine."""
    failures = {}
    for name in _julia_engines_among(names):
        announce(f"Setting up {name}; precompiling takes minutes.")
        try:
            set_up_julia(name, project)
        except BadOption:  # the user's own project is at fault
            raise
        except BadInput as error:
            failures[name] = _not_installed(name, error, announce)
    return failures


def _not_installed(name: str, error: BadInput, announce: Announce) -> CheckResult:
    cause = error.problem if isinstance(error, BadOption) else str(error)
    announce(f"{name}, installation: error: {cause}")
    return CheckResult(name, None, "installation", "error", cause)


def _check(engine: Engine, announce: Announce) -> Iterator[CheckResult]:
    # Julia precompiles package extensions when they first load. That must happen now, and not on a compute node.
    use_cache = engine.name not in julia_engines()
    for family in engine.families:
        (probe,) = probes_for(Needs(family))
        verdict = correctness.check(engine, probe, use_cache=use_cache)
        announce(f"{engine} {engine.version or ''}, {family}: {verdict.status}: {verdict.detail}")
        yield CheckResult.of(engine, probe.name, verdict)
