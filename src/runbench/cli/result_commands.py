"""The commands that read records. They need no engine."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runbench.cli.parsing import AsJson, Many, given, option, positive, split, with_options_of
from runbench.cli.streams import emit, say, terminal_width
from runbench.errors import BadInput, BadOption, unknown
from runbench.remote.urls import local
from runbench.text import STANDARD_OUTPUT

if TYPE_CHECKING:
    from runbench.records.schema import Record

Files = Annotated[list[str], typer.Argument(help="Result files, folders or URLs.", metavar="FILE...")]
TargetError = Annotated[float | None, option("The error to reach. Default: as recorded, or 1e-3.", metavar="X")]


def _filters(
    engines: Annotated[
        Many, option("Only these engines or labels.", "--engines", "--engine", "--backends", metavar="ENGINE...")
    ] = None,
    model: Annotated[Many, option("Only these models.", metavar="NAME...")] = None,
    sizes: Annotated[Many, option("Only these sizes.", "--sizes", "--size", metavar="SIZE...")] = None,
    tag: Annotated[Many, option("Only records with one of these tags.", metavar="TAG...")] = None,
) -> None: ...


def _load(files: list[str], filters: dict[str, Any], keep_evidence: bool = False) -> "list[Record]":
    from runbench import api

    wanted = {name: split(values) for name, values in filters.items()}
    return api.load(*files, keep_evidence=keep_evidence, **wanted)


@with_options_of(_filters)
def plot(
    kind: Annotated[
        str,
        typer.Argument(
            help="scaling, speedup, depth, accuracy, threads, sweep, profile, headline or all.", metavar="KIND"
        ),
    ],
    files: Files,
    output_dir: Annotated[Path, option("Default: results/local/figures.", "--output-dir", "-o", metavar="DIR")] = Path(
        "results/local/figures"
    ),
    formats: Annotated[Many, option("Of pdf, svg, png. Default: pdf png.", "--format", metavar="FORMAT...")] = None,
    width: Annotated[str | None, option("one or two columns of a paper. Default: two.", metavar="COLUMNS")] = None,
    style: Annotated[str | None, option("A Matplotlib style's name or file.", metavar="STYLE")] = None,
    panels: Annotated[Many, option("Only these, such as time memory value error.", metavar="NAME...")] = None,
    title: Annotated[str | None, option("Your own title.", metavar="TEXT")] = None,
    no_title: Annotated[bool, option("None, as for a figure with a caption.", "--no-title")] = False,
    highlight: Annotated[str | None, option("Bring this engine or label to the front.", metavar="ENGINE")] = None,
    baseline: Annotated[str | None, option("For speedup. Default: the quickest engine.", metavar="ENGINE")] = None,
    memory_key: Annotated[
        str | None, option("peak_rss_MB, or working_set_MB for host plus device.", metavar="KEY")
    ] = None,
    target_error: TargetError = None,
    **filters: Any,
) -> None:
    """Draw figures from records."""
    from runbench import api

    positive("target_error", target_error)
    if output_dir == STANDARD_OUTPUT:
        raise BadOption("output_dir", "figures are several files, so they cannot go to standard output; name a folder")
    options = {
        "width": width,
        "style": style,
        "baseline": baseline,
        "memory_key": memory_key,
        "target_error": target_error,
        "panels": [panel.lower() for panel in split(panels)],
        "title": False if no_title else title,
        "highlight": highlight,
    }
    chosen = tuple(form.lower() for form in split(formats)) or None
    records = _load(files, filters, keep_evidence=True)
    paths = api.save_figures(kind.lower(), records, output_dir, **given(options | {"formats": chosen}))
    if not paths:
        raise BadInput("these records support no figure; `runbench report` shows them as a table")
    emit("".join(f"{path}\n" for path in paths))


@with_options_of(_filters)
def report(
    files: Files,
    form: Annotated[
        str | None,
        option(
            "table, md, latex, html, json, csv, parquet or bmf. Default: by -o's suffix.", "--format", metavar="FORMAT"
        ),
    ] = None,
    output: Annotated[Path | None, option("Default: -, standard output.", "--output", "-o", metavar="FILE")] = None,
    columns: Annotated[Many, option("Only these, such as time memory error.", metavar="NAME...")] = None,
    engines_as_columns: Annotated[bool, option("A column for each engine.", "--engines-as-columns")] = False,
    fragment: Annotated[bool, option("Only the tables, to include in your own document.", "--fragment")] = False,
    target_error: TargetError = None,
    **filters: Any,
) -> None:
    """Tables, caveats and methods from records."""
    from runbench import api
    from runbench.export.formats import BY_SUFFIX
    from runbench.records.reading import holds_results

    positive("target_error", target_error)
    if output == STANDARD_OUTPUT:
        output = None
    if output and holds_results(local(output, "output")):
        raise BadOption("output", f"{output} holds results, or is named for them, and they are never overwritten")
    if not (form := form or BY_SUFFIX.get(output.suffix.lower() if output and output.suffix else ".txt")):
        raise BadOption("output", f"{output} names no format; end it in {', '.join(BY_SUFFIX)}, or give --format")
    form = form.lower()
    if form == "parquet" and not output and terminal_width():
        raise BadOption("output", "Parquet is binary, so name a file")
    records = _load(files, filters, keep_evidence=form not in ("csv", "parquet"))
    width = None if output else terminal_width()
    content = api.report(
        records,
        form,
        target_error,
        width,
        columns=split(columns),
        engines_as_columns=engines_as_columns,
        fragment=fragment,
    )
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(content)
        say(f"Report: {output}")
    else:
        emit(content)


@with_options_of(_filters)
def compare(
    files: Annotated[
        list[str],
        typer.Argument(
            help="The baseline's results, then the candidate's; or one file with both.", metavar="FILE [FILE]"
        ),
    ],
    baseline: Annotated[str | None, option("The baseline's engine or label.", metavar="ENGINE")] = None,
    candidate: Annotated[str | None, option("The candidate's engine or label.", metavar="ENGINE")] = None,
    max_ratio: Annotated[float, option("The slow-down that is tolerated. Default: 1.05.", metavar="X")] = 1.05,
    strict: Annotated[bool, option("Five or more pairs, and each median ratio at most 1.00.", "--strict")] = False,
    form: Annotated[str, option("table, md or json.", "--format", metavar="FORMAT")] = "table",
    as_json: AsJson = False,
    **filters: Any,
) -> None:
    """Say whether a candidate regressed from a baseline."""
    from runbench import api
    from runbench.records.selection import one_engine
    from runbench.reports.comparison import render

    positive("max_ratio", max_ratio)
    if (form := form.lower()) not in (forms := ("table", "md", "json")):
        raise BadOption("format", unknown("format", form, forms))
    if len(files) > 2 or (len(files) == 1 and not (baseline and candidate)):
        raise BadInput("give two result files, or one with both --baseline and --candidate")
    before, after = (
        one_engine(_load([file], filters), name, side) if name else _load([file], filters)
        for file, name, side in ((files[0], baseline, "baseline"), (files[-1], candidate, "candidate"))
    )
    comparison = api.compare(before, after, max_ratio, strict)
    emit(render(comparison, "json" if as_json else form, terminal_width()))
    raise typer.Exit(int(comparison.verdict != "pass"))


@with_options_of(_filters)
def predict(
    files: Files,
    atol: Annotated[Many, option("The thresholds to forecast.", metavar="X...")] = None,
    timeout: Annotated[str | None, option("Name the tightest threshold within this time.", metavar="SECONDS")] = None,
    memory_limit: Annotated[str | None, option("And within this memory, such as 8G.", metavar="SIZE")] = None,
    as_json: AsJson = False,
    **filters: Any,
) -> None:
    """Forecast terms, memory and time at a tighter threshold."""
    from runbench import api
    from runbench.reports import predictions

    asked = given({"atol": atol, "timeout": timeout, "memory_limit": memory_limit})
    found = api.predict(_load(files, filters), **asked)
    emit(predictions.as_json(found) if as_json else predictions.as_text(found, terminal_width()))


def status(
    path: Annotated[str, typer.Argument(help="A result file, or a --slurm output folder.")], as_json: AsJson = False
) -> None:
    """Show done, running, queued, failed and lost points."""
    import json
    from dataclasses import asdict

    from runbench import api
    from runbench.execution.status import STATES
    from runbench.reports import terminal
    from runbench.reports.table import Table

    points = api.status(path)
    counts = {state: sum(point.state == state for point in points) for state in STATES}
    if as_json:
        emit(json.dumps({"counts": counts, "points": [asdict(point) for point in points]}) + "\n")
        return
    rows = [
        {"State": p.state, "Point": p.point, "Record": p.status, "Cause": p.detail} for p in points if p.status != "ok"
    ]
    if rows:
        emit(f"{terminal.table(Table.of('Points that are not ok', rows), terminal_width())}\n\n")
    emit(", ".join(f"{count} {state}" for state, count in counts.items()) + "\n")
    if counts["lost"] or counts["missing"]:
        say("The same command again runs the lost and missing points.")


EXAMPLES: dict[Callable[..., None], str] = {
    status: "status results/local/scaling-tfim.jsonl",
    plot: "plot all results/local/scaling-tfim.jsonl --format pdf svg --width one",
    report: "report results/local/scaling-tfim.jsonl -o report.html",
    compare: "compare versions.jsonl --baseline ENGINE@VERSION --candidate ENGINE",
    predict: "predict results/local/accuracy-tfim.jsonl --atol 1e-7 --timeout 60 --memory-limit 8G",
}
