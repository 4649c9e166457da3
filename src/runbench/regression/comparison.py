"""Gives a verdict on each cell of a candidate, against the same cell of a baseline."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import NamedTuple

from runbench import units
from runbench.analysis.cells import Cell
from runbench.records.schema import Record, Step
from runbench.regression.matching import Match, match_cells
from runbench.regression.statistics import MOST_REPEATS, Estimate, estimate
from runbench.verdict.evidence import same_value

MEMORY_NOISE = 32 * units.MIB  # with many threads the kernel's high-water mark can be off by this much
VERDICTS = ("result changed", "regression", "missing", "inconclusive", "pass")  # worst first


class Metric(NamedTuple):
    """A measured quantity that a candidate may not make worse."""

    name: str
    read: Callable[[Record], float | None]
    memory_is_exact: Callable[[Record], bool] | None = None  # None for a metric that is not memory


METRICS = (
    Metric("time", lambda record: record.time_s),
    Metric("operation peak", lambda record: record.peak_rss_bytes, lambda record: record.memory_exact),
    Metric("process peak", lambda record: record.process_peak_rss_bytes, lambda record: record.process_memory_exact),
)


@dataclass(frozen=True)
class CellVerdict:
    """The verdict on one cell, with its cause. The field names are keys of the JSON output."""

    cell: str
    verdict: str
    detail: str = ""
    figures: dict[str, Estimate] = field(default_factory=dict)  # by the metric's name


@dataclass(frozen=True)
class Comparison:
    """The verdicts on all cells, and the rule that gave them."""

    cells: list[CellVerdict]
    max_ratio: float
    strict: bool

    @property
    def verdict(self) -> str:
        """The worst of the cells', since a gain in one does not make up for a loss in another."""
        return min((cell.verdict for cell in self.cells), key=VERDICTS.index)


class _Rule(NamedTuple):
    """How every cell of one comparison is judged."""

    max_ratio: float
    strict: bool
    matched_cells: int  # the more there are, the wider each interval


class _Samples(NamedTuple):
    """The repeats that an estimate is made from. If they are paired, the two lists line up."""

    baseline: list[Record]
    candidate: list[Record]
    paired: bool


def compare(
    baseline: Sequence[Record], candidate: Sequence[Record], max_ratio: float = 1.05, strict: bool = False
) -> Comparison:
    """Judges every point that either side has. Raises BadInput where the two sides cannot be joined."""
    matches = match_cells(baseline, candidate)
    matched_cells = sum(1 for match in matches if match.baseline and match.candidate)
    rule = _Rule(max_ratio, strict, matched_cells)
    return Comparison([_judge(match, rule) for match in matches], max_ratio, strict)


def _judge(match: Match, rule: _Rule) -> CellVerdict:
    """A changed result outranks any cost, since the speed of a different answer means nothing."""
    missing = _why_missing("candidate", match.candidate) or _why_missing("baseline", match.baseline)
    if missing:
        return CellVerdict(match.name, "missing", missing)
    assert match.baseline and match.candidate
    old, new = match.baseline.finished_records, match.candidate.finished_records
    estimates = _estimates(_pair_up(old, new, rule.strict), rule)

    change = _changed_result(old[0], new)
    if change:
        return CellVerdict(match.name, "result changed", change, estimates)
    worse = [name for name, each in estimates.items() if each.finding == "regression"]
    if worse:
        return CellVerdict(match.name, "regression", f"in {' and '.join(worse)}", estimates)
    unsettled = [each for each in estimates.values() if each.finding == "inconclusive"]
    if unsettled:
        return CellVerdict(match.name, "inconclusive", _how_to_settle(unsettled), estimates)
    return CellVerdict(match.name, "pass", "", estimates)


def _why_missing(side: str, cell: Cell | None) -> str | None:
    """One failed repeat spoils a cell, unless it was merely interrupted."""
    if cell is None:
        return f"the {side} has no such point"
    failure = cell.failure.status if cell.failure else None
    if cell.complete and failure in (None, "interrupted"):
        return None
    return f"the {side} did not finish: {failure}"


def _how_to_settle(unsettled: list[Estimate]) -> str:
    """The metric that needs the most repeats decides."""
    most = 0
    for each in unsettled:
        if each.more_repeats is None:
            return f"too close to the limit to settle in {MOST_REPEATS} repeats"
        most = max(most, each.more_repeats)
    return f"run {units.plural(most, 'more repeat')}"


class _Round(NamedTuple):
    """The repeats that ran next to each other."""

    run_id: str | None
    repeat: int


def _pair_up(old: list[Record], new: list[Record], strict: bool) -> _Samples:
    """Pairs are used, and the other repeats dropped, if over half of the smaller side has a partner."""
    old_rounds, new_rounds = _by_round(old, strict), _by_round(new, strict)
    shared = [key for key in old_rounds if key in new_rounds]
    if len(shared) <= min(len(old), len(new)) / 2:
        return _Samples(old, new, paired=False)
    return _Samples([old_rounds[key] for key in shared], [new_rounds[key] for key in shared], paired=True)


def _by_round(records: list[Record], strict: bool) -> dict[_Round, Record]:
    """Repeats pair up where one invocation interleaved them. The strict rule pairs by repeat regardless."""
    if strict:
        return {_Round(None, record.repeat): record for record in records}
    return {_Round(record.run_id, record.repeat): record for record in records if record.run_id}


def _estimates(samples: _Samples, rule: _Rule) -> dict[str, Estimate]:
    """A metric is judged only if every repeat on both sides has it."""
    estimates = {}
    for metric in METRICS:
        before = _amounts(metric, samples.baseline)
        after = _amounts(metric, samples.candidate)
        if before is None or after is None:
            continue
        result = estimate(before, after, samples.paired, rule.matched_cells, rule.max_ratio, rule.strict)
        if _is_memory_noise(metric, samples, change=median(after) - median(before)):
            result = replace(result, finding="pass", more_repeats=None)
        estimates[metric.name] = result
    return estimates


def _amounts(metric: Metric, records: list[Record]) -> list[float] | None:
    amounts = []
    for record in records:
        amount = metric.read(record)
        if not amount:
            return None
        amounts.append(amount)
    return amounts


def _is_memory_noise(metric: Metric, samples: _Samples, change: float) -> bool:
    """Memory cannot fail a candidate if it was sampled, or if it moved by less than the kernel's own error."""
    if metric.memory_is_exact is None:
        return False
    exact = all(map(metric.memory_is_exact, samples.baseline + samples.candidate))
    return not exact or abs(change) < MEMORY_NOISE


def _changed_result(old: Record, new_records: list[Record]) -> str | None:
    """Every repeat of the candidate must give the baseline's results, at each step that both report."""
    old_steps = {step.step: step for step in old.steps}
    for new in new_records:
        for step in new.steps:
            if step.step not in old_steps:
                continue
            change = _changed_step(old_steps[step.step], step)
            if change:
                return change
        if not same_value(new.gradient_norm or 0, old.gradient_norm or 0):
            return f"the gradient's norm is {new.gradient_norm!r}, where it was {old.gradient_norm!r}"
    return None


def _changed_step(old: Step, new: Step) -> str | None:
    """Where both sides have them, term counts must be equal, and values equal but for rounding."""
    both_have_terms = old.terms is not None and new.terms is not None
    if both_have_terms and new.terms != old.terms:
        return f"{new.terms} terms at step {new.step}, where there were {old.terms}"
    both_have_values = old.value is not None and new.value is not None
    if both_have_values and not same_value(new.value or 0, old.value or 0):
        return f"the value at step {new.step} is {new.value!r}, where it was {old.value!r}"
    return None
