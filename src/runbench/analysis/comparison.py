"""Joins a baseline's records to a candidate's, and gives a verdict on each cell."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from statistics import median

from runbench import units
from runbench.analysis.cells import Cell, make_cells
from runbench.analysis.checks import same_value
from runbench.analysis.grouping import work_key
from runbench.analysis.regression import MOST_REPEATS, Estimate, estimate
from runbench.analysis.titles import describe
from runbench.errors import BadInput
from runbench.records.schema import Record

MEMORY_NOISE = 32 * units.MIB  # with many threads the kernel's high-water mark can be off by this much
VERDICTS = ("result changed", "regression", "missing", "inconclusive", "pass")  # worst first

# Each figure of a record, and for memory whether it is exact.
FIGURES: dict[str, tuple[Callable[[Record], float | None], Callable[[Record], bool] | None]] = {
    "time": (lambda record: record.time_s, None),
    "operation peak": (lambda record: record.peak_rss_bytes, lambda record: record.memory_exact),
    "process peak": (lambda record: record.process_peak_rss_bytes, lambda record: record.process_memory_exact),
}


@dataclass(frozen=True)
class CellVerdict:
    cell: str
    verdict: str
    detail: str = ""
    figures: dict[str, Estimate] = field(default_factory=dict)


@dataclass(frozen=True)
class Comparison:
    cells: list[CellVerdict]
    max_ratio: float
    strict: bool

    @property
    def verdict(self) -> str:
        return min((cell.verdict for cell in self.cells), key=VERDICTS.index)


def compare(
    baseline: Sequence[Record], candidate: Sequence[Record], max_ratio: float = 1.05, strict: bool = False
) -> Comparison:
    """Raises BadInput where the two sides cannot be joined."""
    measured = {record.line() for record in baseline if record.steps}
    if any(record.line() in measured for record in candidate):
        raise BadInput("the baseline and the candidate hold the same records, so there is nothing to compare")
    sides = [[record for record in side if record.status != "unsupported"] for side in (baseline, candidate)]
    by_engine = any(len({(record.engine, record.variant) for record in side}) > 1 for side in sides)
    by_label = all(len({record.label for record in side}) > 1 for side in sides)
    before, after = (_by_key(side, by_engine, by_label) for side in sides)
    _refuse_mismatch(before, after)
    joined = len(before.keys() & after.keys())
    verdicts = [_judge(before.get(key), after.get(key), joined, max_ratio, strict) for key in before | after]
    return Comparison(verdicts, max_ratio, strict)


def _name(cell: Cell) -> str:
    record = cell.record
    shape = units.plural(record.threads or 1, "thread") + (f" × {record.ranks} ranks" if record.ranks > 1 else "")
    return f"{record.engine}: {describe(record)}, {shape}"


def _by_key(records: Sequence[Record], by_engine: bool, by_label: bool) -> dict[tuple[Hashable, Hashable], Cell]:
    cells: dict[tuple[Hashable, Hashable], Cell] = {}
    for cell in make_cells(records):
        record = cell.record
        work = (work_key(record), by_engine and (record.engine, record.variant), by_label and record.label)
        if (key := (work, (record.threads, record.ranks))) in cells:
            raise BadInput(
                f"one side holds several builds, labels or machines of {_name(cell)}; "
                "choose with --baseline and --candidate, or keep each build in its own file"
            )
        cells[key] = cell
    return cells


def _refuse_mismatch(
    before: dict[tuple[Hashable, Hashable], Cell], after: dict[tuple[Hashable, Hashable], Cell]
) -> None:
    if not {work for work, _ in before} & {work for work, _ in after}:
        examples = " against ".join(_name(next(iter(side.values()))) if side else "nothing" for side in (before, after))
        raise BadInput(f"the two sides have no problem in common ({examples})")
    unmatched = {work: after[work, shape] for work, shape in after.keys() - before.keys()}
    for key, cell in before.items():
        if key not in after and (other := unmatched.get(key[0])):
            raise BadInput(f"the two sides have different thread shapes ({_name(cell)} against {_name(other)})")
        if key in after:
            one, two = (f"{c.record.machine.key}, --jobs {c.record.machine.jobs}" for c in (cell, after[key]))
            if one != two:
                raise BadInput(f"the two sides ran on different machines ({one} against {two})")


def _judge(before: Cell | None, after: Cell | None, cells: int, max_ratio: float, strict: bool) -> CellVerdict:
    name = _name(next(filter(None, (after, before))))
    for side, cell in (("candidate", after), ("baseline", before)):
        if cell is None:
            return CellVerdict(name, "missing", f"the {side} has no such point")
        if not cell.complete or (cell.failure and cell.failure.status != "interrupted"):
            return CellVerdict(name, "missing", f"the {side} did not finish: {cell.failure and cell.failure.status}")
    assert before and after
    old, new = ([record for record in cell.records if record.status == "ok"] for cell in (before, after))
    changed = _changed_result(old, new)
    old, new, paired = _pair(old, new, strict)

    figures = {}
    for figure, (read, is_exact) in FIGURES.items():
        xs, ys = ([amount for record in side if (amount := read(record))] for side in (old, new))
        if (len(xs), len(ys)) == (len(old), len(new)):
            figures[figure] = estimate(xs, ys, paired, cells, max_ratio, strict)
            if is_exact and (not all(map(is_exact, old + new)) or abs(median(ys) - median(xs)) < MEMORY_NOISE):
                figures[figure] = replace(figures[figure], finding="pass", more_repeats=None)
    if changed:
        return CellVerdict(name, "result changed", changed, figures)
    if worse := [figure for figure, found in figures.items() if found.finding == "regression"]:
        return CellVerdict(name, "regression", f"in {' and '.join(worse)}", figures)
    if needs := [found.more_repeats for found in figures.values() if found.finding == "inconclusive"]:
        if None in needs:
            return CellVerdict(
                name, "inconclusive", f"too close to the limit to settle in {MOST_REPEATS} repeats", figures
            )
        return CellVerdict(
            name, "inconclusive", f"run {units.plural(max(filter(None, needs)), 'more repeat')}", figures
        )
    return CellVerdict(name, "pass", "", figures)


def _pair(old: list[Record], new: list[Record], strict: bool) -> tuple[list[Record], list[Record], bool]:
    """Repeats pair up where one invocation interleaved them. The strict rule pairs by repeat regardless."""
    left, right = ({(strict or r.run_id, r.repeat): r for r in side if strict or r.run_id} for side in (old, new))
    shared = [key for key in left if key in right]
    if shared and len(shared) > min(len(old), len(new)) / 2:
        return [left[key] for key in shared], [right[key] for key in shared], True
    return old, new, False


def _changed_result(old: list[Record], new: list[Record]) -> str | None:
    first = {step.step: step for step in old[0].steps}
    for record in new:
        for step in record.steps:
            if (was := first.get(step.step)) is None:
                continue
            if step.terms != was.terms:
                return f"{step.terms} terms at step {step.step}, where there were {was.terms}"
            if not same_value(step.value or 0, was.value or 0):
                return f"the value at step {step.step} is {step.value!r}, where it was {was.value!r}"
        if not same_value(record.gradient_norm or 0, old[0].gradient_norm or 0):
            return f"the gradient's norm is {record.gradient_norm!r}, where it was {old[0].gradient_norm!r}"
    return None
