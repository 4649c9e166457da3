"""Splits records into the sets that may share a figure, and draws each kind of figure."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from runbench.analysis.cells import Cell
from runbench.analysis.gathering import make_cells
from runbench.analysis.grouping import GroupKey, ladder_key, problem_key, work_key
from runbench.analysis.sweeps import lines_in
from runbench.errors import BadInput, BadOption, RunbenchWarning, unknown
from runbench.groups import group
from runbench.plots.accuracy import draw_accuracy
from runbench.plots.depth import draw_depth, draw_depth_of_search
from runbench.plots.file_names import file_suffixes, sweep_suffixes
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.headline import draw_headline, headline_cells
from runbench.plots.panels import NoPanels
from runbench.plots.profile import draw_profile, profiles
from runbench.plots.scaling import draw_scaling
from runbench.plots.speedup import draw_speedup
from runbench.plots.style import styled
from runbench.plots.subjects import (
    Subject,
    depth_curves,
    depth_key,
    in_stable_groups,
    is_of_search,
    size_sweeps,
    thread_sweeps,
    truncation_sweeps,
    without_probes,
)
from runbench.plots.sweep import draw_sweep
from runbench.plots.threads import draw_threads
from runbench.records.evidence import with_evidence
from runbench.records.schema import Record
from runbench.records.selection import one_engine
from runbench.reports.prose import listing
from runbench.work.keys import question_key

Drawing = Callable[[], FinishedFigure | None]
Drawer = Callable[[Subject, Subject, FigureOptions], FinishedFigure | None]  # of a subject, and all its problem's runs


class Kind(NamedTuple):
    """A kind of figure that is drawn once for each problem."""

    key: Callable[[Record], GroupKey]  # what the records of one figure share
    draw: Drawer
    informative: Callable[[list[Subject]], list[Subject]]  # those worth drawing when the kind was not named
    needs: str


def _at_one_threshold(draw: Callable[[list[Cell], FigureOptions], FinishedFigure | None]) -> Drawer:
    return lambda subject, _, options: draw(make_cells(subject, by_setting=True), options)


def _accuracy(subject: Subject, related: Subject, options: FigureOptions) -> FinishedFigure | None:
    return draw_accuracy(make_cells(with_evidence(subject, related)), options)


def _depth(subject: Subject, related: Subject, options: FigureOptions) -> FinishedFigure | None:
    if is_of_search(subject[0]):
        return draw_depth_of_search(make_cells(with_evidence(subject, related)), options)
    return draw_depth(make_cells(subject, by_setting=True), make_cells(related), options)


_ANY_STEP = "a point that finished a step"
_KINDS = {
    "scaling": Kind(ladder_key, _at_one_threshold(draw_scaling), size_sweeps, _ANY_STEP),
    "speedup": Kind(
        ladder_key, _at_one_threshold(draw_speedup), size_sweeps, "two engines that finished a step of the same problem"
    ),
    "depth": Kind(depth_key, _depth, depth_curves, _ANY_STEP),
    "accuracy": Kind(
        problem_key, _accuracy, truncation_sweeps, "a finished run, and a reference or the evidence for one"
    ),
    "threads": Kind(
        work_key, _at_one_threshold(draw_threads), thread_sweeps, "one engine finished at two thread counts"
    ),
}
_NEEDS = {
    "sweep": "runs that differ in one parameter, noise strength or cutoff",
    "headline": _ANY_STEP,
    "profile": "two engines on one machine and, for `accuracy`, a problem that is decided",
}
_EVERY_KIND = ("profile", *_KINDS, "sweep", "headline")
KINDS = (*_EVERY_KIND, "all")


def draw(kind: str, records: Sequence[Record], options: FigureOptions) -> Iterator[FinishedFigure]:
    """A figure for each problem. Raises BadInput if a named kind has nothing to show."""
    if kind not in KINDS:
        raise BadInput(unknown("figure", kind, KINDS))
    for option in ("baseline", "highlight"):
        if name := getattr(options, option):
            one_engine(records, name, option)  # refuses a name that no record has
    if kind == "all":
        yield from draw_supported(_EVERY_KIND, records, options)
        return
    drew_any, lacking = False, None
    for suffix, drawing in _drawings(kind, records, options, only_informative=False):
        try:
            figure = _drawn(drawing, suffix, options)
        except NoPanels as error:
            figure, lacking = None, error
        if figure:
            drew_any = True
            yield figure
    if lacking and not drew_any:
        raise BadOption("panels", f"of these records, the {kind} figure has {listing(lacking.available)}")
    if not drew_any:
        needs = _KINDS[kind].needs if kind in _KINDS else _NEEDS[kind]
        raise BadInput(f"the {kind} figure needs {needs}, and these records have none")


def draw_supported(kinds: Sequence[str], records: Sequence[Record], options: FigureOptions) -> Iterator[FinishedFigure]:
    """Leaves out figures that would say nothing, such as a ladder of one size that nobody asked for."""
    for kind in kinds:
        for suffix, drawing in _drawings(kind, records, options, only_informative=True):
            with suppress(NoPanels):
                if figure := _drawn(drawing, suffix, options):
                    yield figure


def _drawn(drawing: Drawing, suffix: str, options: FigureOptions) -> FinishedFigure | None:
    with styled(options.style):
        figure = drawing()
    if figure:
        figure.name += suffix
    return figure


def _drawings(
    name: str, records: Sequence[Record], options: FigureOptions, only_informative: bool
) -> Iterator[tuple[str, Drawing]]:
    """Each figure of one kind that is still to be drawn, after what its name is to end in."""
    if name == "sweep":
        lines = lines_in(records, only_informative)
        for line, suffix in zip(lines, sweep_suffixes(lines), strict=True):
            yield suffix, partial(draw_sweep, line, records, options)
    elif name == "profile":
        found = profiles(records, options, only_of_suites=only_informative)
        for number, profile in enumerate(found, start=1):
            yield f"-machine{number}" if len(found) > 1 else "", partial(draw_profile, profile, options)
    else:
        if only_informative:  # a sweep has its own figure, in place of one for each value
            records = [record for record in records if not record.sweep_axes]
        if name == "headline":
            yield "", partial(_headline, records, options, only_informative)
        else:
            yield from _for_each_problem(name, records, options, only_informative)


def _for_each_problem(
    name: str, records: Sequence[Record], options: FigureOptions, only_informative: bool
) -> Iterator[tuple[str, Drawing]]:
    kind = _KINDS[name]
    subjects = [subject for subject in in_stable_groups(records, kind.key) if _has_a_valid_step(subject)]
    if only_informative:
        subjects = kind.informative(subjects)
    elif kind.key is ladder_key:
        subjects = without_probes(subjects)
    by_question = group(records if subjects else (), question_key)
    suffixes = file_suffixes(name, [subject[0] for subject in subjects], kind.key)
    for subject, suffix in zip(subjects, suffixes, strict=True):
        yield suffix, partial(kind.draw, subject, by_question[question_key(subject[0])], options)


def _has_a_valid_step(subject: Subject) -> bool:
    return any(record.steps and record.status != "wrong" for record in subject)


def _headline(records: Sequence[Record], options: FigureOptions, only_informative: bool) -> FinishedFigure | None:
    """With one family it would repeat another figure, so it is drawn only if it was named. So is one of searches."""
    unsearched = [record for record in records if not is_of_search(record)]
    headline = headline_cells(unsearched if unsearched or only_informative else records)
    if not headline.pauli and not headline.majorana:
        return None
    if not headline.pauli or not headline.majorana:
        if only_informative:
            return None
        absent = "Majorana" if headline.pauli else "Pauli"
        warnings.warn(f"there are no {absent} records, so the headline has one panel", RunbenchWarning, stacklevel=3)
    return draw_headline(headline, options)
