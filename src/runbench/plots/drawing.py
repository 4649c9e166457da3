"""Splits records into the sets that may share a figure, and draws each kind of figure."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from runbench.analysis.gathering import make_cells
from runbench.analysis.grouping import across_methods, ladder_key, problem_key, table_key
from runbench.analysis.sweeps import lines_in
from runbench.errors import BadInput, BadOption, RunbenchWarning, unknown
from runbench.groups import group
from runbench.plots.accuracy import draw_accuracy
from runbench.plots.canvas import NoPanels
from runbench.plots.depth import draw_depth, draw_depth_of_search
from runbench.plots.file_names import file_suffixes, sweep_suffixes
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.headline import draw_headline
from runbench.plots.profile import draw_profile, profiles
from runbench.plots.scaling import draw_scaling
from runbench.plots.speedup import draw_speedup
from runbench.plots.style import styled
from runbench.plots.sweep import draw_sweep
from runbench.plots.threads import draw_threads
from runbench.records.joining import on_every_ladder
from runbench.records.questions import with_evidence
from runbench.records.schema import Record
from runbench.records.selection import one_engine
from runbench.work.keys import WorkKey, question_key, tightness, work_key

Subject = list[Record]  # the records of one figure
Drawing = Callable[[], FinishedFigure | None]

_ANY_STEP = "a point that finished a step"
_NEEDS = {  # of each kind, in the order in which they are drawn
    "profile": "two engines on one machine and, for `accuracy`, a problem that is decided",
    "scaling": _ANY_STEP,
    "speedup": "two engines that finished a step of the same problem",
    "depth": _ANY_STEP,
    "accuracy": "a finished run, and a reference or the evidence for one",
    "threads": "one engine finished at two thread counts",
    "sweep": "runs that differ in one parameter, noise strength or cutoff",
    "headline": _ANY_STEP,
}
KINDS = (*_NEEDS, "all")


def draw(kind: str, records: Sequence[Record], options: FigureOptions) -> Iterator[FinishedFigure]:
    """Draw a figure for each problem. Raises BadInput if a named kind has nothing to show."""
    if kind not in KINDS:
        raise BadInput(unknown("figure", kind, KINDS))
    for option in ("baseline", "highlight"):
        if name := getattr(options, option):
            one_engine(records, name, option)  # refuses a name that no record has
    if kind == "all":
        yield from draw_supported(list(_NEEDS), records, options)
        return
    refusal: BadInput | None = BadInput(f"the {kind} figure needs {_NEEDS[kind]}, and these records have none")
    for suffix, drawing in _drawings(kind, records, options, only_informative=False):
        try:
            if figure := _drawn(drawing, suffix, options):
                refusal = None
                yield figure
        except NoPanels as available:
            refusal = refusal and BadOption("panels", f"of these records, the {kind} figure has {available}")
    if refusal:
        raise refusal


def draw_supported(kinds: Sequence[str], records: Sequence[Record], options: FigureOptions) -> Iterator[FinishedFigure]:
    """Draw only the figures that say something, which a ladder of one size that nobody asked for does not."""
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
    kind: str, records: Sequence[Record], options: FigureOptions, only_informative: bool
) -> Iterator[tuple[str, Drawing]]:
    """Yield each figure of one kind, still to be drawn, with the suffix of its name."""
    if only_informative and kind not in ("sweep", "profile"):  # a sweep has its own figure, and none for each value
        records = [record for record in records if not record.sweep_axes]
    if kind == "sweep":
        lines = lines_in(records, only_informative)
        for line, suffix in zip(lines, sweep_suffixes(lines), strict=True):
            yield suffix, partial(draw_sweep, line, records, options)
    elif kind == "profile":
        found = profiles(records, options, only_of_suites=only_informative)
        for number, profile in enumerate(found, start=1):
            yield f"-machine{number}" if len(found) > 1 else "", partial(draw_profile, profile, options)
    elif kind == "headline":
        yield "", partial(_headline, records, options, only_informative)
    else:
        key, is_informative = _FOR_EACH_PROBLEM[kind]
        subjects = [subject for subject in _in_stable_groups(records, key) if _has_a_valid_step(subject)]
        if only_informative:
            subjects = list(filter(is_informative, subjects))
            subjects = _hardest_or_asked_for(subjects) if kind == "depth" else subjects
        elif key is ladder_key:
            subjects = list(filter(_is_more_than_a_probe, subjects)) or subjects
        by_question = group(records if subjects else (), question_key)
        suffixes = file_suffixes(kind, [subject[0] for subject in subjects], key)
        for subject, suffix in zip(subjects, suffixes, strict=True):
            yield suffix, partial(_draw_problem, kind, subject, by_question[question_key(subject[0])], options)


def _draw_problem(kind: str, subject: Subject, related: Subject, options: FigureOptions) -> FinishedFigure | None:
    """Draw one subject. `related` holds every run of its problem, which a reference may rest on."""
    if kind == "accuracy":
        return draw_accuracy(make_cells(with_evidence(subject, related)), options)
    if kind == "depth" and _is_of_search(subject[0]):
        return draw_depth_of_search(make_cells(with_evidence(subject, related)), options)
    cells = make_cells(subject, by_setting=True)
    if kind == "depth":
        return draw_depth(cells, make_cells(related), options)
    return {"scaling": draw_scaling, "speedup": draw_speedup, "threads": draw_threads}[kind](cells, options)


def _headline(records: Sequence[Record], options: FigureOptions, only_informative: bool) -> FinishedFigure | None:
    """Draw the Pauli ladder with the most sizes, and the deepest and largest Majorana problem.

    With one family it would repeat another figure, so it is drawn only if it was named. So is one of searches.
    """
    unsearched = [record for record in records if not _is_of_search(record)]
    records = unsearched if unsearched or only_informative else records

    def best(family: str, key: Callable[[Record], WorkKey], rank: Callable[[Subject], tuple[int, ...]]) -> Subject:
        own = [record for record in records if record.family == family and not record.operation]
        subjects = [subject for subject in _in_stable_groups(own, key) if _most_steps(subject)]
        return max(subjects, key=rank, default=[])

    pauli = best("pauli", ladder_key, lambda ladder: (len({record.size for record in ladder}), len(ladder)))
    majorana = best("majorana", work_key, lambda runs: (_most_steps(runs), runs[0].num_qubits, len(runs)))
    if not pauli or not majorana:
        if only_informative or not (pauli or majorana):
            return None
        absent = "Majorana" if pauli else "Pauli"
        warnings.warn(f"there are no {absent} records, so the headline has one panel", RunbenchWarning, stacklevel=3)
    return draw_headline(pauli, majorana, options)


def _in_stable_groups(records: Sequence[Record], key: Callable[[Record], WorkKey]) -> list[Subject]:
    """Group records in an order that does not depend on theirs. A circuit on two ladders is in both groups."""
    competing = [record for record in records if not record.purpose]
    groups = across_methods(on_every_ladder(competing) if key is ladder_key else competing, key, lambda record: record)
    return [groups[shared] for shared in sorted(groups, key=repr)]


def _is_of_search(record: Record) -> bool:
    return record.command == "accuracy" and record.request is not None


def _made_by(command: str, subject: Subject) -> bool:
    return any(record.command == command for record in subject)


def _most_steps(subject: Subject) -> int:
    return max(len(record.steps) for record in subject)


def _has_a_valid_step(subject: Subject) -> bool:
    return any(record.steps and record.status != "wrong" for record in subject)


def _sweeps_sizes(subject: Subject) -> bool:
    return len({record.size for record in subject}) > 1 or _made_by("scaling", subject)


def _is_more_than_a_probe(subject: Subject) -> bool:
    """Return False for the runs of a search at one size, which has dozens of thresholds and makes no ladder."""
    return _sweeps_sizes(subject) or not all(map(_is_of_search, subject))


def _has_errors(subject: Subject) -> bool:
    """Return whether there is a stored reference, or a tighter run to measure an error from."""
    settings = {(record.engine, work_key(record).setting) for record in subject}
    is_swept = len(settings) > len({engine for engine, _ in settings})
    return is_swept or any(record.reference or record.request for record in subject)


def _hardest_or_asked_for(subjects: list[Subject]) -> list[Subject]:
    """Keep what `depth` made, and of each study the largest problem, at its tightest truncation."""
    studies = group(subjects, lambda subject: table_key(subject[0])).values()
    hardest = {id(max(study, key=lambda runs: (runs[0].num_qubits, tightness(runs[0])))) for study in studies}
    return [subject for subject in subjects if _made_by("depth", subject) or id(subject) in hardest]


# What the records of one figure share, and whether it is worth drawing when its kind was not named.
_FOR_EACH_PROBLEM: dict[str, tuple[Callable[[Record], WorkKey], Callable[[Subject], bool]]] = {
    "scaling": (ladder_key, _sweeps_sizes),
    "speedup": (ladder_key, _sweeps_sizes),
    "depth": (
        lambda record: problem_key(record) if _is_of_search(record) else work_key(record),  # a search has one figure
        lambda subject: _most_steps(subject) > 1 or _made_by("depth", subject),
    ),
    "accuracy": (problem_key, _has_errors),
    "threads": (work_key, lambda subject: len({record.threads for record in subject if record.threaded}) > 1),
}
