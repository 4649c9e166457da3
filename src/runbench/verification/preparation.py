"""Installs ahead of time whatever a run would need a network for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from runbench.engines.abilities import Needs
from runbench.engines.catalog import Catalog
from runbench.engines.julia_setup import PACKAGES as JULIA_ENGINES
from runbench.engines.julia_setup import set_up_julia
from runbench.engines.spec import EngineSpec
from runbench.errors import BadOption
from runbench.verification import correctness
from runbench.verification.probes import probes_for
from runbench.verification.suite import CheckResult


def prepare(names: Sequence[str], julia_project: Path | None, announce: Callable[[str], object]) -> list[CheckResult]:
    """With no names: the Julia engines. Each engine then takes the correctness check, which is cached too."""
    if not names and find_spec("juliacall") is None:
        announce('Nothing to set up. The Julia engines need: pip install ".[julia]". Pinned versions go in --engines.')
        return []
    names = names or list(JULIA_ENGINES)
    Catalog(probe_gpus=False).choose(names)  # a misspelt name stops here, before anything is installed
    julia = dict.fromkeys(spec.name for spec in map(EngineSpec.parse, names) if spec.name in JULIA_ENGINES)
    if julia_project and len(julia) != 1:
        raise BadOption("julia_project", "it holds one engine, so name juliapp or juliamp with --engines")
    for name in julia:
        announce(f"Setting up {name}; precompiling takes minutes.")
        set_up_julia(name, julia_project)
    results = []
    for engine in Catalog(may_install=True).choose(names):
        for family in engine.families:
            (probe,) = probes_for(Needs(family))
            verdict = correctness.check(engine, probe)
            announce(f"{engine} {engine.version or ''}, {family}: {verdict.status}: {verdict.detail}")
            results.append(CheckResult.of(engine, probe.name, verdict))
    return results
