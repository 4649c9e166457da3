"""Everything that `runbench verify` checks."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from runbench.engines.catalog import Catalog
from runbench.engines.engine import Engine
from runbench.engines.spec import EngineSpec
from runbench.errors import BadOption
from runbench.records.schema import Status
from runbench.verification import correctness, golden
from runbench.verification.correctness import Verdict
from runbench.verification.golden import baseline_path
from runbench.verification.probes import declared_probes


@dataclass(frozen=True)
class CheckResult:
    """One check of one engine. It passed if `status` is `ok`."""

    engine: str
    version: str | None
    check: str
    status: Status
    detail: str

    @classmethod
    def of(cls, engine: Engine, check: str, verdict: Verdict) -> CheckResult:
        return cls(str(engine), engine.version, check, verdict.status, verdict.detail)


def verify(names: Sequence[str], save: Path | None, against: Path | None, tolerance: float) -> list[CheckResult]:
    """With no names: every engine that is installed and, with `against`, has a baseline there."""
    if not 0 <= tolerance < math.inf:
        raise BadOption("tol", f"it must be a finite number from 0, not {tolerance}")
    if save and against:
        raise BadOption("save", "it cannot go with --against")
    engines = Catalog(may_install=True).choose(names)
    named = {EngineSpec.parse(name).name for name in names}
    engines = [engine for engine in engines if engine.spec.name in named or not engine.missing]
    if against:
        engines = [engine for engine in engines if engine.spec.name in named or baseline_path(against, engine).exists()]
        if not engines:
            raise BadOption(
                "against", f"there is no baseline of an installed engine in {against}; make one with --save"
            )
    return [result for engine in engines for result in _check_engine(engine, save, against, tolerance)]


def _check_engine(engine: Engine, save: Path | None, against: Path | None, tolerance: float) -> Iterator[CheckResult]:
    """A baseline is saved only of an engine that has just passed every probe."""
    if engine.absence:
        yield CheckResult.of(engine, "installation", Verdict("unavailable", engine.absence))
        return
    if against:
        yield CheckResult.of(engine, "golden baseline", golden.compare(engine, against, tolerance))
        return
    results = [
        CheckResult.of(engine, probe.name, correctness.check(engine, probe, use_cache=False))
        for probe in declared_probes(engine)
    ]
    yield from results
    if save and all(result.status == "ok" for result in results):
        yield CheckResult.of(engine, "golden baseline", golden.save(engine, save))
