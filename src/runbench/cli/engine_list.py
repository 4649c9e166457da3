"""The output of `runbench engines`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from runbench.engines.engine import Engine
from runbench.groups import group
from runbench.reports import terminal
from runbench.reports.table import Table
from runbench.work.quantities import QUANTITIES
from runbench_drivers import Driver


def render(engines: Sequence[Engine], as_json: bool, width: int | None) -> str:
    if as_json:
        return json.dumps([e.model_dump(exclude={"spec"}) | {"available": not e.missing} for e in engines]) + "\n"
    rows = [
        {
            "Engine": str(engine),
            "Version": "unavailable" if engine.missing else engine.version,
            "Method": engine.method,
            "Setting": engine.truncation,
            "Strings": ", ".join(engine.families),
            "Cutoffs": ", ".join(engine.cutoffs) or None,
            "Runs on": "GPU" if engine.gpu else "threads" if engine.threaded else "one core",
        }
        for engine in engines
    ]
    rules = [
        f"{', '.join(map(str, same))}: {rule}" for rule, same in group(engines, lambda engine: engine.rule).items()
    ]
    extras = [f"{engine}: {', '.join(engine.operations)}" for engine in engines if engine.operations != ("propagate",)]
    noises = [f"{engine}: {', '.join(engine.noises)}" for engine in engines if engine.noises]
    notices = [f"{engine}: {engine.notice}" for engine in engines if engine.notice]
    absent = dict.fromkeys(f"{engine.name}: {engine.absence}" for engine in engines if engine.absence)
    sections = [
        terminal.table(Table.of("Engines", rows), width),
        terminal.bullets("Truncation rules", rules, width),
        terminal.bullets("Noise", noises, width),
        *_further_quantities(engines, width),
        terminal.bullets("Operations besides plain propagation", extras, width),
        terminal.bullets("Notices", notices, width),
        terminal.bullets("Unavailable here", absent, width),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _further_quantities(engines: Sequence[Engine], width: int | None) -> Iterator[str]:
    """Yield a section for each quantity that a driver has to declare, naming the engines that give it."""
    for name, quantity in QUANTITIES.items():
        able = [str(engine) for engine in engines if name in engine.quantities]
        if able and name not in Driver.quantities:
            yield terminal.bullets(f"{quantity.title}s", [", ".join(able)], width)
