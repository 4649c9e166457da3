"""The Python API. The command line calls these same functions."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runbench.errors import BadInput, BadOption
from runbench.records.attempts import best_attempts
from runbench.records.joining import join_ladders, join_sweeps
from runbench.records.questions import with_every_question, with_evidence
from runbench.records.reading import read_path
from runbench.records.schema import Record
from runbench.records.selection import select
from runbench.remote.urls import is_url, local

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from runbench.analysis.prediction import Prediction
    from runbench.campaign.options import Campaign
    from runbench.engines.engine import Engine
    from runbench.execution.agenda import PlannedPoint
    from runbench.execution.executor import Observer
    from runbench.execution.status import PointStatus
    from runbench.plots.finished import FinishedFigure
    from runbench.regression.comparison import Comparison
    from runbench.slurm.submission import Submission
    from runbench.verification.suite import CheckResult

StrPath = str | os.PathLike[str]
Names = str | Sequence[str]


def _names(given: Names) -> list[str]:
    return [str(given)] if isinstance(given, str | os.PathLike) else [str(each) for each in given]


def _path(given: StrPath | None) -> Path | None:
    return None if given is None else Path(given)


def engines(engines: Names = ()) -> list[Engine]:
    """Every variant of the named engines, or of all. One that cannot run here says why in `missing`."""
    from runbench.engines.catalog import Catalog

    return Catalog().choose(_names(engines))


def verify(
    engines: Names = (), save: StrPath | None = None, against: StrPath | None = None, tol: float = 1e-10
) -> list[CheckResult]:
    """Check engines against exact results and `save` golden baselines in a folder, or hold them `against` those."""
    from runbench.verification import suite

    return suite.verify(_names(engines), _path(save), _path(against), tol)


def setup(
    engines: Names = (), julia_project: StrPath | None = None, on_message: Callable[[str], object] = lambda text: None
) -> list[CheckResult]:
    """Install Julia engines and pinned releases, and check each. With no names: the Julia engines."""
    from runbench.verification.preparation import prepare

    return prepare(_names(engines), _path(julia_project), on_message)


def status(path: StrPath) -> list[PointStatus]:
    """Where each point stands, for a result file or a SLURM output folder."""
    from runbench.execution.status import point_statuses
    from runbench.slurm.status import scheduled_points

    if is_url(path):
        raise BadInput("a mirror holds only finished attempts, so ask for the status of the local file or folder")
    return point_statuses(Path(path), scheduled_points(Path(path)))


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
    from runbench.execution.executor import Callback
    from runbench.execution.local import run_locally

    if campaign.slurm:
        raise BadOption("slurm", "a campaign with a profile goes to submit(), not run()")
    return run_locally(campaign, command_line, observer or Callback(on_record))


def submit(campaign: Campaign, dry_run: bool = False, *, command_line: str | None = None) -> Submission:
    """Write batch scripts for what the campaign's output folder lacks, and submit them."""
    from runbench.slurm import submission

    if not campaign.slurm:
        raise BadOption("slurm", "a campaign needs a cluster profile to be submitted")
    return submission.submit(campaign, command_line, dry_run)


def _read(place: StrPath) -> list[Record]:
    if not is_url(place):
        return read_path(Path(place))
    from runbench.remote.reading import read_url

    return read_url(str(place))


def load(
    *paths: StrPath,
    engines: Names = (),
    model: Names = (),
    sizes: Names = (),
    tag: Names = (),
    keep_evidence: bool = False,
) -> list[Record]:
    """The records of result files, folders or URLs, with the best of each point's attempts.

    With `keep_evidence`, runs of `accuracy` that the filters leave out stay as evidence, so that no reference changes.
    """
    filters = {"engines": engines, "model": model, "sizes": sizes, "tag": tag}
    wanted = {name: _names(given) for name, given in filters.items()}
    files = list(map(_read, paths))
    if not any(files):
        raise BadInput(f"there are no records in {', '.join(map(str, paths))}")
    attempts = [record for records in files for record in records]
    kept = set(map(id, select(attempts, **wanted)))
    chosen = best_attempts([[record for record in records if id(record) in kept] for records in files])
    chosen = with_every_question(chosen, [record for record in attempts if id(record) in kept])
    if keep_evidence and len(kept) < len(attempts):
        chosen = with_evidence(chosen, best_attempts([[record for record in attempts if id(record) not in kept]]))
    return join_sweeps(join_ladders(chosen))


def _drawn(kind: str, records: Sequence[Record], options: dict[str, Any]) -> Iterator[FinishedFigure]:
    from runbench.plots.drawing import draw
    from runbench.plots.finished import FigureOptions

    return draw(kind, records, FigureOptions(**options))


def figures(kind: str, records: Sequence[Record], **options: Any) -> dict[str, Figure]:
    """A Matplotlib figure for each problem, by name. The options are those of `runbench plot`."""
    return {drawn.name: drawn.figure for drawn in _drawn(kind, records, options)}


def figure(kind: str, records: Sequence[Record], **options: Any) -> Figure:
    """As `figures`, for records of one problem."""
    if len(drawn := figures(kind, records, **options)) != 1:
        raise BadInput(f"these records make {len(drawn)} figures ({', '.join(drawn)}); filter them, or call figures()")
    return next(iter(drawn.values()))


def save_figures(kind: str, records: Sequence[Record], folder: StrPath, **options: Any) -> list[Path]:
    """Write each figure in `formats` (default PDF and PNG), with its numbers in a Markdown file."""
    folder = local(Path(folder), "output_dir")
    return [path for drawn in _drawn(kind, records, options) for path in drawn.save(folder)]


def report(
    records: Sequence[Record],
    form: str = "table",
    target_error: float | None = None,
    width: int | None = None,
    *,
    columns: Names = (),
    engines_as_columns: bool = False,
    fragment: bool = False,
) -> bytes:
    """table, md, latex, html, json, csv, parquet or bmf. All but Parquet are UTF-8 text."""
    from runbench.export.formats import render
    from runbench.reports.layout import Layout

    return render(records, form, target_error, width, Layout(tuple(_names(columns)), engines_as_columns, fragment))


def predict(
    records: Sequence[Record],
    atol: float | Sequence[float] | None = None,
    timeout: float | None = None,
    memory_limit: str | int | None = None,
) -> list[Prediction]:
    """Peak terms, memory and time at these thresholds, and the tightest threshold that fits these limits."""
    from runbench.analysis import prediction
    from runbench.campaign.options import Sweep

    given: dict[str, Any] = {"atol": atol, "timeout": timeout, "memory_limit": memory_limit}
    asked = Sweep(**{name: value for name, value in given.items() if value is not None})
    if not (asked.atol or asked.timeout or asked.memory_limit):
        raise BadOption("atol", "name a threshold to forecast, or a --timeout or --memory-limit to fit")
    return prediction.predict(records, asked.atol or (), asked.timeout, asked.memory_limit)


def compare(
    baseline: Sequence[Record], candidate: Sequence[Record], max_ratio: float = 1.05, strict: bool = False
) -> Comparison:
    """Whether the candidate regressed from the baseline, cell by cell."""
    from runbench.regression import comparison

    return comparison.compare(baseline, candidate, max_ratio, strict)
