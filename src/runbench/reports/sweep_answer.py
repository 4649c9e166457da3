"""One sentence for a whole sweep: what the outcome is at which of its values."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from runbench import units
from runbench.analysis.accuracy import Assessment
from runbench.analysis.titles import place_name
from runbench.groups import group
from runbench.records.schema import Record
from runbench.reports.prose import listing
from runbench.work.axes import place_on

_MOST_RANGES = 6


def outcomes_along_sweep(outcomes: Sequence[tuple[Record, str]]) -> str:
    """Each record stands for one value of the sweep. Neighbours that have one outcome make a range."""
    axes = outcomes[0][0].sweep_axes
    in_order = sorted(outcomes, key=lambda each: place_on(axes, each[0]))
    ranges: dict[str, list[list[Record]]] = {}
    for (outcome, _), alike in groupby(in_order, lambda each: (each[1], place_on(axes[:-1], each[0]))):
        ranges.setdefault(outcome, []).append([record for record, _ in alike])
    if len(ranges) == 1:
        return f"{next(iter(ranges))} at each of the {len(outcomes):,} values" if len(outcomes) > 1 else _places(ranges)
    return _places(ranges)


def references_along_sweep(assessed: Sequence[Assessment]) -> str:
    """What the errors were measured from. It is empty if no value has a reference."""
    kinds = group([each.truth for each in assessed if each.decidable], lambda truth: truth.kind)
    words = []
    for kind, truths in kinds.items():
        doubt = f", uncertain by at most {max(truth.uncertainty for truth in truths):.1e},"
        count = f" at {units.plural(len(truths), 'value')}" if len(kinds) > 1 else ""
        words.append(f"{kind}{doubt if kind == 'estimated' else ''}{count}".rstrip(","))
    return f" The references are {listing(words)}." if words else ""


def _places(ranges: dict[str, list[list[Record]]]) -> str:
    return "; ".join(f"{outcome} at {_listed(own)}" for outcome, own in ranges.items())


def _listed(ranges: list[list[Record]]) -> str:
    named = list(map(_range, ranges[:_MOST_RANGES]))
    if others := sum(map(len, ranges[_MOST_RANGES:])):
        named.append(f"{others:,} more")
    return " and at ".join(named) if len(ranges[0][0].sweep_axes) > 1 else ", ".join(named)


def _range(records: list[Record]) -> str:
    first, last = records[0], records[-1]
    return place_name(first) + (f" to {last.sweep_axes[-1].number_in(last)}" if len(records) > 1 else "")
