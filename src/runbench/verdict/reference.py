"""What errors are measured from, and how sure it is.

A verdict is decided only on one of these:

1. Values that the user *gave*, or *exact* ones. A run of a witness that lost nothing is exact.
2. Values that are *bounded* by a proof.
3. Values that are *confirmed*: two methods that truncate different things have each settled, and they agree.

Anything else is *provisional*. A competitor's word is never the reference. Only the runs of *witnesses* count, which
are drivers that ship with runbench and declare themselves so.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Literal

from runbench.analysis.cells import Cell, Curve
from runbench.records.questions import exact_reference_in
from runbench.verdict import policy
from runbench.verdict.evidence import Testimony, distance, testimonies

Source = Literal["given", "exact", "bounded", "confirmed", "provisional"]


@dataclass(frozen=True)
class Reference:
    """The values by step, and the most that any may be off. That is infinite for a provisional reference."""

    source: Source
    values: Curve = field(default_factory=dict)
    uncertainty: float = 0.0
    method: str | None = None  # of one that was computed before any engine ran
    rests_on: Sequence[Testimony] = ()  # the witness that gave the values, and any that confirms them
    evidence: Sequence[Testimony] = ()  # every witness that was heard

    @property
    def is_sure(self) -> bool:
        return self.source != "provisional"

    @property
    def kind(self) -> str:
        return self.source if self.source in ("given", "exact") else "estimated"


def found_reference(every_run: Sequence[Cell], target: float) -> Reference:
    """Return the surest reference that one problem's runs hold, leaving aside any that a user gave.

    One that is no surer than the target cannot show that anyone reached it. The most promising witness's values then
    stand in as a provisional reference, unless the observable cannot have them or the witness lost all its norm.
    """
    stored = exact_reference_in(record for run in every_run for record in run.records)
    solved = [Reference(stored.kind, stored.values, stored.uncertainty, stored.method)] if stored else []
    evidence = [] if stored and stored.kind == "exact" else testimonies(every_run)
    candidates = [*solved, *_bounded(evidence), *_confirmed(evidence)]
    surest = min(candidates, key=lambda reference: reference.uncertainty, default=None)
    if surest and surest.uncertainty < target:
        return surest
    best = [testimony for testimony in evidence if testimony.is_in_range and testimony.lost_norm != 1][:1]
    return Reference("provisional", best[0].tightest.curve if best else {}, math.inf, rests_on=best, evidence=evidence)


def _bounded(evidence: Sequence[Testimony]) -> Iterator[Reference]:
    """Yield a reference for each witness that has a bound. Two proofs that contradict each other show a fault."""
    proven = [testimony for testimony in evidence if math.isfinite(testimony.bound)]
    if any(_apart(one, other) > one.bound + other.bound + _rounding(one) for one, other in permutations(proven, 2)):
        return
    for testimony in sorted(proven, key=lambda testimony: -len(testimony.tightest.curve)):
        source: Source = "exact" if testimony.bound <= _rounding(testimony) else "bounded"
        yield Reference(source, testimony.tightest.curve, testimony.bound, rests_on=[testimony], evidence=evidence)


def _confirmed(evidence: Sequence[Testimony]) -> Iterator[Reference]:
    """Yield a reference for each witness that a second, of another kind, confirms.

    The uncertainty covers the true value as long as either of the two is right about its own error. It is never less
    than their distance. It also reaches as far as any third witness that claims to lie elsewhere, since that one may be
    right instead.
    """
    settled = [testimony for testimony in evidence if math.isfinite(testimony.own_error)]
    for first, second in permutations(settled, 2):
        apart, rounding = _apart(first, second), _rounding(first)
        if first.kind != second.kind and apart <= first.own_error + second.own_error + rounding:
            dissent = max(_apart(first, other) - other.own_error for other in settled)
            uncertainty = max(first.own_error, apart + second.own_error, dissent) + rounding
            yield Reference("confirmed", first.tightest.curve, uncertainty, rests_on=[first, second], evidence=evidence)


def _apart(one: Testimony, other: Testimony) -> float:
    return distance(one.tightest, other.tightest.curve)


def _rounding(testimony: Testimony) -> float:
    """Return the error that floating point alone may have left in a witness's values."""
    scales = testimony.tightest.record.scales
    lowest, highest = scales.value_range if scales and scales.value_range else (-1.0, 1.0)
    return policy.SHARE_LOST_TO_ROUNDING * max(abs(lowest), abs(highest))
