"""The commands about engines themselves."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from runbench.cli.parsing import AsJson, option, split
from runbench.cli.streams import emit, say, terminal_width

Engines = Annotated[
    list[str] | None,
    option("NAME[:VARIANT][@VERSION], or a driver's file.", "--engines", "--backends", metavar="ENGINE..."),
]


def verify(
    engines: Engines = None,
    save: Annotated[Path | None, option("Store golden baselines in this folder.", metavar="DIR")] = None,
    against: Annotated[Path | None, option("Hold the engines to the baselines in this folder.", metavar="DIR")] = None,
    tol: Annotated[
        float, option("For --against: how far a coefficient may move. Default: 1e-10.", metavar="X")
    ] = 1e-10,
    as_json: AsJson = False,
) -> None:
    """Check engines against exact results, or against golden baselines."""
    import json
    from dataclasses import asdict

    from runbench import api
    from runbench.reports import terminal
    from runbench.reports.table import Table

    results = api.verify(split(engines), save, against, tol)
    rows = [asdict(result) for result in results]
    table = Table.of("Verification", ({name.capitalize(): entry for name, entry in row.items()} for row in rows))
    emit((json.dumps(rows) if as_json else terminal.table(table, terminal_width())) + "\n")
    raise typer.Exit(int(any(result.status != "ok" for result in results)))


def engines(engines: Engines = None, as_json: AsJson = False) -> None:
    """List what runs here, what each engine can do, and how to get the rest."""
    from runbench import api
    from runbench.cli.engine_list import render

    emit(render(api.engines(split(engines)), as_json, terminal_width()))


def setup(
    engines: Engines = None,
    julia_project: Annotated[
        Path | None, option("Use your own, already resolved Julia project for one engine.", metavar="DIR")
    ] = None,
) -> None:
    """Install Julia engines and pinned versions ahead of time, for nodes with no network."""
    from runbench import api

    results = api.setup(split(engines), julia_project, say)
    raise typer.Exit(int(any(result.status != "ok" for result in results)))


EXAMPLES: dict[Callable[..., None], str] = {
    verify: "verify --engines path/to/driver.py",
    engines: "engines",
    setup: "setup --engines ENGINE@VERSION",
}
