"""Splits records into the sets that may share a figure, and draws each kind of figure."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from runbench import units
from runbench.analysis.cells import Cell, make_cells
from runbench.analysis.grouping import ladder_key, problem_key, study_key, work_key
from runbench.errors import BadInput, RunbenchWarning, unknown
from runbench.groups import group
from runbench.hashing import digest
from runbench.plots.accuracy import draw_accuracy
from runbench.plots.depth import draw_depth
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.headline import draw_headline, headline_cells
from runbench.plots.scaling import draw_scaling
from runbench.plots.speedup import draw_speedup
from runbench.plots.style import styled
from runbench.plots.threads import draw_threads
from runbench.records.schema import Record
from runbench.records.selection import one_engine


class Kind(NamedTuple):
    key: Callable[[Record], Hashable]
    draw: Callable[[list[Cell], FigureOptions], FinishedFigure | None]
    needs: str


_KINDS = {
    "scaling": Kind(ladder_key, draw_scaling, "a point that finished a step"),
    "speedup": Kind(ladder_key, draw_speedup, "two engines that finished a step of the same problem"),
    "depth": Kind(work_key, draw_depth, "a point that finished a step"),
    "accuracy": Kind(problem_key, draw_accuracy, "a finished run with a reference, or at two thresholds"),
    "threads": Kind(work_key, draw_threads, "one engine finished at two thread counts"),
}
KINDS = (*_KINDS, "headline", "all")


def draw(kind: str, records: Sequence[Record], options: FigureOptions) -> Iterator[FinishedFigure]:
    """A figure for each problem. Raises BadInput if a named kind has nothing to show."""
    if kind not in KINDS:
        raise BadInput(unknown("figure", kind, KINDS))
    if options.baseline:
        one_engine(records, options.baseline, "baseline")
    if kind == "all":
        yield from draw_supported(KINDS[:-1], records, options)
        return
    drawn = False
    for sheet in _sheets(kind, records, options, choosy=False):
        drawn = True
        yield sheet
    if not drawn:
        raise BadInput(
            f"the {kind} figure needs {_KINDS.get(kind, _KINDS['depth']).needs}, and these records have none"
        )


def draw_supported(kinds: Sequence[str], records: Sequence[Record], options: FigureOptions) -> Iterator[FinishedFigure]:
    """Leaves out figures that would say nothing, such as a ladder of one size that nobody asked for."""
    for kind in kinds:
        yield from _sheets(kind, records, options, choosy=True)


def _sheets(kind: str, records: Sequence[Record], options: FigureOptions, choosy: bool) -> Iterator[FinishedFigure]:
    if kind == "headline":
        pauli, majorana = headline_cells(records)
        if (pauli and majorana) or (not choosy and (pauli or majorana)):
            if not (pauli and majorana):
                absent = "Majorana" if pauli else "Pauli"
                warnings.warn(
                    f"there are no {absent} records, so the headline has one panel", RunbenchWarning, stacklevel=2
                )
            with styled(options.style):
                sheet = draw_headline(pauli, majorana, options)
            yield sheet
        return
    groups = sorted(group(records, _KINDS[kind].key).items(), key=lambda pair: repr(pair[0]))
    sets = [members for _, members in groups if any(r.steps and r.status != "wrong" for r in members)]
    if choosy:
        sets = _telling(kind, sets)
    for members, suffix in zip(sets, _suffixes(kind, [members[0] for members in sets]), strict=True):
        with styled(options.style):
            drawn = _KINDS[kind].draw(make_cells(members), options)
        if drawn:
            drawn.name += suffix
            yield drawn


def _telling(kind: str, sets: list[list[Record]]) -> list[list[Record]]:
    if kind in ("scaling", "speedup"):
        return [s for s in sets if len({r.size for r in s}) > 1 or any(r.command == "scaling" for r in s)]
    if kind == "depth":  # those that were asked for, and the hardest problem of each other study
        curves = [members for members in sets if any(len(r.steps) > 1 or r.command == "depth" for r in members)]
        studies = group(curves, lambda members: study_key(members[0])).values()
        hardest = [max(study, key=lambda s: (s[0].num_qubits, -(s[0].atol or 0))) for study in studies]
        return [s for s in curves if any(s is other for other in hardest) or any(r.command == "depth" for r in s)]
    if kind == "threads":
        return [members for members in sets if len({r.threads for r in members if r.threaded}) > 1]
    if kind == "accuracy":
        return [s for s in sets if len({r.atol for r in s}) > 1 or any(r.reference for r in s)]
    return sets


def _suffixes(kind: str, examples: list[Record]) -> list[str]:
    """File names differ by as little as tells the figures apart."""
    details: list[Callable[[Record], str]] = [
        lambda record: record.model,
        lambda record: "" if kind in ("scaling", "speedup") else record.size,
        lambda record: "" if kind == "accuracy" else units.threshold(record.atol or 0),
        lambda record: f"{record.operation or 'steps'}-{record.picture}",
        lambda record: f"{record.requested_steps}steps",
        lambda record: digest(repr(_KINDS[kind].key(record)))[:6],
    ]
    suffixes = [""] * len(examples)
    for detail in details:
        for namesakes in group(range(len(examples)), suffixes.__getitem__).values():
            if len({detail(examples[index]) for index in namesakes}) > 1:
                for index in namesakes:
                    suffixes[index] += "-" + re.sub(r"[^\w.-]", "_", detail(examples[index]))
    return suffixes
