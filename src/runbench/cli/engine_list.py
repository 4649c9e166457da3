"""The output of `runbench engines`."""

from __future__ import annotations

import json
from collections.abc import Sequence

from runbench.engines.engine import Engine
from runbench.groups import group
from runbench.reports import terminal
from runbench.reports.table import Table
from runbench.work.fields import AUTOCORRELATION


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
    correlating = [str(engine) for engine in engines if AUTOCORRELATION in engine.quantities]
    notices = [f"{engine}: {engine.notice}" for engine in engines if engine.notice]
    absent = dict.fromkeys(f"{engine.name}: {engine.absence}" for engine in engines if engine.absence)
    sections = [
        terminal.table(Table.of("Engines", rows), width),
        terminal.bullets("Truncation rules", rules, width),
        terminal.bullets("Noise", noises, width),
        terminal.bullets("Autocorrelations", [", ".join(correlating)] if correlating else [], width),
        terminal.bullets("Operations besides plain propagation", extras, width),
        terminal.bullets("Notices", notices, width),
        terminal.bullets("Unavailable here", absent, width),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"
