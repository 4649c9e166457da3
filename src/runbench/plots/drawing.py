"""Splits records into the sets that may share a figure, and draws each kind of figure."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from runbench.analysis.cells import Cell, make_cells
from runbench.analysis.grouping import GroupKey, ladder_key, problem_key, work_key
from runbench.analysis.sweeps import lines_in
from runbench.errors import BadInput, RunbenchWarning, unknown
from runbench.plots.accuracy import draw_accuracy
from runbench.plots.depth import draw_depth
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.headline import draw_headline, headline_cells
from runbench.plots.scaling import draw_scaling
from runbench.plots.speedup import draw_speedup
from runbench.plots.style import styled
from runbench.plots.subjects import (
    Subject,
    depth_curves,
    file_suffixes,
    in_stable_groups,
    size_sweeps,
    sweep_suffixes,
    thread_sweeps,
    truncation_sweeps,
)
from runbench.plots.sweep import draw_sweep
from runbench.plots.threads import draw_threads
from runbench.records.evidence import with_evidence
from runbench.records.schema import Record
from runbench.records.selection import one_engine


class Kind(NamedTuple):
    """A kind of figure that is drawn once for each problem."""

    key: Callable[[Record], GroupKey]  # what the records of one figure share
    draw: Callable[[list[Cell], FigureOptions], FinishedFigure | None]
    informative: Callable[[list[Subject]], list[Subject]]  # those worth drawing when the kind was not named
    needs: str


_ANY_STEP = "a point that finished a step"
_KINDS = {
    "scaling": Kind(ladder_key, draw_scaling, size_sweeps, _ANY_STEP),
    "speedup": Kind(ladder_key, draw_speedup, size_sweeps, "two engines that finished a step of the same problem"),
    "depth": Kind(work_key, draw_depth, depth_curves, _ANY_STEP),
    "accuracy": Kind(
        problem_key, draw_accuracy, truncation_sweeps, "a finished run, and a reference or the evidence for one"
    ),
    "threads": Kind(work_key, draw_threads, thread_sweeps, "one engine finished at two thread counts"),
}
_NEEDS = {"sweep": "runs that differ in one parameter, noise strength or cutoff", "headline": _ANY_STEP}
_EVERY_KIND = (*_KINDS, "sweep", "headline")
KINDS = (*_EVERY_KIND, "all")


def draw(kind: str, records: Sequence[Record], options: FigureOptions) -> Iterator[FinishedFigure]:
    """A figure for each problem. Raises BadInput if a named kind has nothing to show."""
    if kind not in KINDS:
        raise BadInput(unknown("figure", kind, KINDS))
    if options.baseline:
        one_engine(records, options.baseline, "baseline")  # refuses a name that no record has
    if kind == "all":
        yield from draw_supported(_EVERY_KIND, records, options)
        return
    drew_any = False
    for figure in _figures(kind, records, options, only_informative=False):
        drew_any = True
        yield figure
    if not drew_any:
        needs = _KINDS[kind].needs if kind in _KINDS else _NEEDS[kind]
        raise BadInput(f"the {kind} figure needs {needs}, and these records have none")


def draw_supported(kinds: Sequence[str], records: Sequence[Record], options: FigureOptions) -> Iterator[FinishedFigure]:
    """Leaves out figures that would say nothing, such as a ladder of one size that nobody asked for."""
    for kind in kinds:
        yield from _figures(kind, records, options, only_informative=True)


def _figures(
    name: str, records: Sequence[Record], options: FigureOptions, only_informative: bool
) -> Iterator[FinishedFigure]:
    if name == "sweep":
        yield from _sweeps(records, options, only_informative)
        return
    if only_informative:  # a sweep has its own figure, in place of one for each value
        records = [record for record in records if not record.sweep_axes]
    if name == "headline":
        yield from _headline(records, options, only_informative)
        return
    kind = _KINDS[name]
    subjects = [subject for subject in in_stable_groups(records, kind.key) if _has_a_valid_step(subject)]
    if only_informative:
        subjects = kind.informative(subjects)
    for subject, suffix in zip(subjects, file_suffixes(name, subjects, kind.key), strict=True):
        if name == "accuracy":
            cells = make_cells(with_evidence(subject, records))
        else:
            cells = make_cells(subject, by_setting=True)
        with styled(options.style):
            figure = kind.draw(cells, options)
        if figure:
            figure.name += suffix
            yield figure


def _sweeps(records: Sequence[Record], options: FigureOptions, only_as_asked: bool) -> Iterator[FinishedFigure]:
    lines = lines_in(records, only_as_asked)
    for line, suffix in zip(lines, sweep_suffixes(lines), strict=True):
        with styled(options.style):
            figure = draw_sweep(line, records, options)
        if figure:
            figure.name += suffix
            yield figure


def _has_a_valid_step(subject: Subject) -> bool:
    return any(record.steps and record.status != "wrong" for record in subject)


def _headline(records: Sequence[Record], options: FigureOptions, only_informative: bool) -> Iterator[FinishedFigure]:
    """With one family it would repeat another figure, so it is drawn only if it was named."""
    headline = headline_cells(records)
    if not headline.pauli and not headline.majorana:
        return
    if not headline.pauli or not headline.majorana:
        if only_informative:
            return
        absent = "Majorana" if headline.pauli else "Pauli"
        warnings.warn(f"there are no {absent} records, so the headline has one panel", RunbenchWarning, stacklevel=3)
    with styled(options.style):
        figure = draw_headline(headline, options)
    yield figure
