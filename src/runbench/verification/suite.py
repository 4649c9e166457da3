"""Everything that `runbench verify` checks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from runbench.engines.engine import Engine
from runbench.errors import BadOption
from runbench.verification import correctness, golden

Result = tuple[Engine, str, correctness.Verdict]


def run_checks(
    engines: Sequence[Engine], save: Path | None, against: Path | None, tolerance: float, named: bool
) -> Iterator[Result]:
    """Engines that were not named are left out if they are not installed, or have no baseline."""
    if not named:
        engines = [e for e in engines if not e.missing and (not against or golden.baseline_path(against, e).exists())]
    if not engines and against:
        raise BadOption("against", f"there is no baseline of an installed engine in {against}; make one with --save")
    for engine in engines:
        if engine.absence:
            yield engine, "installation", correctness.Verdict("unavailable", engine.absence)
        elif against:
            yield engine, "golden baseline", golden.compare(engine, against, tolerance)
        else:
            yield from (results := list(_exact_checks(engine)))
            if save and all(verdict.status == "ok" for *_, verdict in results):
                yield engine, "golden baseline", golden.save(engine, save)


def _exact_checks(engine: Engine) -> Iterator[Result]:
    for family in engine.families:
        yield engine, family, correctness.check(engine, family, use_cache=False)
    family = engine.families[-1]
    for picture, operation in product(engine.pictures, engine.operations):
        if correctness.needs_own_check(operation, picture):
            yield (
                engine,
                f"{family}, {operation}, {picture}",
                correctness.check(engine, family, operation, picture, use_cache=False),
            )
