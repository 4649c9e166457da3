"""The Python API. The command line calls these same functions."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runbench.errors import BadInput, BadOption
from runbench.records.attempts import best_attempts
from runbench.records.reading import read_path
from runbench.records.schema import Record
from runbench.records.selection import select

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from runbench.analysis.comparison import Comparison
    from runbench.campaign.options import Campaign
    from runbench.execution.agenda import PlannedPoint
    from runbench.execution.observer import Observer
    from runbench.plots.finished import FinishedFigure
    from runbench.slurm.submission import Submission

StrPath = str | os.PathLike[str]
Names = str | Sequence[str]


def read_campaign(path: StrPath, **overrides: Any) -> Campaign:
    """From a campaign file or a shipped campaign's name, with options on top as flags would be."""
    from runbench.campaign.settings import build_campaign

    return build_campaign(Path(path), overrides)


def plan(campaign: Campaign) -> list[PlannedPoint]:
    """What `run` would reuse, refuse and measure. Nothing is written."""
    from runbench.execution.local import dry_agenda

    return dry_agenda(campaign)


def run(
    campaign: Campaign,
    on_record: Callable[[Record], object] | None = None,
    *,
    observer: Observer | None = None,
    command_line: str | None = None,
) -> list[Record]:
    """Measure what the campaign's output lacks, and return a record for every point.

    `on_record` hears of each new record once it is on disk. Figures are left to `save_figures`.
    """
    from runbench.execution.attempt import Invocation
    from runbench.execution.local import run_locally
    from runbench.execution.observer import Callback

    if campaign.slurm:
        raise BadOption("slurm", "a campaign with a profile goes to submit(), not run()")
    return run_locally(campaign, Invocation(command_line=command_line), observer or Callback(on_record))


def submit(campaign: Campaign, dry_run: bool = False, *, command_line: str | None = None) -> Submission:
    """Write batch scripts for what the campaign's output folder lacks, and submit them."""
    from runbench.execution.attempt import Invocation
    from runbench.slurm import submission

    if not campaign.slurm:
        raise BadOption("slurm", "a campaign needs a cluster profile to be submitted")
    return submission.submit(campaign, Invocation(command_line=command_line), dry_run)


def load(*paths: StrPath, engines: Names = (), model: Names = (), sizes: Names = (), tag: Names = ()) -> list[Record]:
    """The records of result files or folders, with one standing for each point's attempts."""
    filters = {"engines": engines, "model": model, "sizes": sizes, "tag": tag}
    wanted = {
        name: [given] if isinstance(given, str) else [str(each) for each in given] for name, given in filters.items()
    }
    files = [read_path(Path(path)) for path in paths]
    if not any(files):
        raise BadInput(f"there are no records in {', '.join(map(str, paths))}")
    kept = set(map(id, select((record for records in files for record in records), **wanted)))
    return best_attempts([[record for record in records if id(record) in kept] for records in files])


def _sheets(kind: str, records: Sequence[Record], options: dict[str, Any]) -> Iterator[FinishedFigure]:
    from runbench.plots.drawing import draw
    from runbench.plots.finished import FigureOptions

    return draw(kind, records, FigureOptions(**options))


def figures(kind: str, records: Sequence[Record], **options: Any) -> dict[str, Figure]:
    """A Matplotlib figure for each problem, by name. Options: width, style, baseline, memory_key, target_error."""
    return {sheet.name: sheet.figure for sheet in _sheets(kind, records, options)}


def figure(kind: str, records: Sequence[Record], **options: Any) -> Figure:
    """As `figures`, for records of one problem."""
    if len(drawn := figures(kind, records, **options)) != 1:
        raise BadInput(f"these records make {len(drawn)} figures ({', '.join(drawn)}); filter them, or call figures()")
    return next(iter(drawn.values()))


def save_figures(kind: str, records: Sequence[Record], folder: StrPath, **options: Any) -> list[Path]:
    """Write each figure in `formats` (default PDF and PNG), with its numbers in a Markdown file."""
    return [path for sheet in _sheets(kind, records, options) for path in sheet.save(Path(folder))]


def report(
    records: Sequence[Record], form: str = "table", target_error: float | None = None, width: int | None = None
) -> bytes:
    """table, md, latex, html, json, csv, parquet or bmf. All but Parquet are UTF-8 text."""
    from runbench.export.formats import render

    return render(records, form, target_error, width)


def compare(
    baseline: Sequence[Record], candidate: Sequence[Record], max_ratio: float = 1.05, strict: bool = False
) -> Comparison:
    from runbench.analysis import comparison

    return comparison.compare(baseline, candidate, max_ratio, strict)
