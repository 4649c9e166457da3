"""Error against a reference, and the time that each engine needs to reach a target error."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from runbench import units
from runbench.analysis.cells import Cell, at_best_threads, middle
from runbench.analysis.grouping import problem_key
from runbench.analysis.series import Series
from runbench.groups import group

DEFAULT_TARGET_ERROR = 1e-3


@dataclass(frozen=True)
class Truth:
    kind: str  # "given", "exact" or "estimated"
    values: dict[int, float]
    uncertainty: float = 0.0

    def __str__(self) -> str:
        if self.kind != "estimated":
            return "the exact state vector" if self.kind == "exact" else "the given value"
        known = f"uncertain by {self.uncertainty:.1e}" if math.isfinite(self.uncertainty) else "of unknown uncertainty"
        return f"an estimate from the tightest finished runs, {known}"


@dataclass(frozen=True)
class Assessment:
    cells: list[Cell]  # at each series' best thread count
    truth: Truth
    steps: list[int]  # those that the errors are the worst over
    errors: dict[Cell, float]  # of the finished cells
    target: float

    def resolved(self, cell: Cell) -> bool:
        """Inside the reference's uncertainty no error is claimed."""
        return self.errors[cell] > self.truth.uncertainty or self.truth.kind != "estimated"

    def basis(self) -> str:
        first, last = self.steps[0], self.steps[-1]
        steps = f"the worst over steps {first} to {last}" if first < last else f"at step {last}"
        return f"Errors are {steps}, against {self.truth}."

    def choices(self) -> dict[Series, Cell | None]:
        """Each series' loosest threshold from which all tighter ones stay inside the target."""
        chosen: dict[Series, Cell | None] = {}
        for series, members in sorted(group(self.cells, lambda cell: cell.series).items()):
            chosen[series] = None
            for cell in sorted(filter(self.errors.__contains__, members), key=_threshold):
                if self.errors[cell] + self.truth.uncertainty > self.target:
                    break
                chosen[series] = cell
        return chosen

    def ranking(self) -> list[Cell]:
        reached = [cell for cell in self.choices().values() if cell and not cell.series.fault]
        return sorted(reached, key=lambda cell: cell.seconds)

    def verdict(self) -> str:
        target = units.threshold(self.target)
        if self.truth.uncertainty >= self.target:
            return (
                f"No winner at an error of {target}: the reference is {self.truth}. "
                "Add a tighter --atol, or give --reference."
            )
        if not (ranking := self.ranking()):
            return f"No engine stays within an error of {target}. Add a tighter --atol, or raise the limits."
        best = ranking[0]
        verdict = (
            f"{best.series.name} reaches an error of {target} quickest, in {units.duration(best.seconds)} "
            f"at threshold {units.threshold(_threshold(best))}"
        )
        return f"{verdict}; {lead(best, ranking[1])}." if len(ranking) > 1 else f"{verdict}."


def lead(best: Cell, second: Cell) -> str:
    assert best.time and second.time
    ratio = second.seconds / best.seconds
    close = second.time.low <= best.time.high or ratio < 1.05
    doubt = ", which is within the noise" if close else ""
    return f"{second.series.name} takes {units.significant(ratio)}× as long{doubt}"


def _threshold(cell: Cell) -> float:
    return cell.record.atol or 0.0


def assessments(cells: Sequence[Cell], target: float | None = None) -> list[Assessment]:
    """One for each problem that has a stored reference or a sweep of thresholds."""
    found = []
    for members in group(cells, lambda cell: problem_key(cell.record)).values():
        records = [record for cell in members for record in cell.records]
        swept = len({record.atol for record in records}) > 1
        if not (swept or any(record.reference or record.command == "accuracy" for record in records)):
            continue
        # A one-call run from another sweep would shrink everyone's error to that of the last step.
        stepped = [cell for cell in members if len(cell.step_numbers) != 1 or not cell.complete]
        asked_for = [cell for cell in members if cell in stepped or cell.record.command == "accuracy"]
        members = at_best_threads(asked_for if any(cell.complete for cell in stepped) else members)
        finished = [cell for cell in members if cell.complete and cell.value is not None]
        if not finished:
            continue
        shared = set.intersection(*(set(cell.step_numbers) for cell in finished))
        newest_first = sorted(records, key=lambda record: record.written_utc, reverse=True)
        references = [record.reference for record in newest_first if record.reference]
        stored = min(references, key=lambda reference: reference.kind != "given", default=None)
        truth = Truth(stored.kind, stored.values) if stored else _estimate(finished, shared)
        if steps := sorted(shared & truth.values.keys()):
            errors = {cell: _distance(_values(cell, steps), truth.values) for cell in finished}
            asked = next((record.target_error for record in newest_first if record.target_error), None)
            found.append(Assessment(members, truth, steps, errors, target or asked or DEFAULT_TARGET_ERROR))
    return found


def _values(cell: Cell, steps: Sequence[int]) -> dict[int, float]:
    return {step: middle(cell.at(step, "value")) or 0.0 for step in steps}


def _distance(values: dict[int, float], others: dict[int, float]) -> float:
    return max(abs(value - others[step]) for step, value in values.items())


def _estimate(finished: list[Cell], shared: set[int]) -> Truth:
    steps, tightest = sorted(shared), min(map(_threshold, finished))
    best = {cell.series: _values(cell, steps) for cell in finished if _threshold(cell) == tightest}
    values = {step: median(curve[step] for curve in best.values()) for step in steps}
    spread = max(_distance(one, other) for one in best.values() for other in best.values())
    changes = []
    for series, curve in best.items():
        if looser := [cell for cell in finished if cell.series == series and _threshold(cell) > tightest]:
            changes.append(_distance(curve, _values(min(looser, key=_threshold), steps)))
    # Runs that have lost everything agree perfectly on 0, at any threshold, whatever the truth is.
    lost = any(cell.lost_everything for cell in finished if _threshold(cell) == tightest)
    return Truth("estimated", values, math.inf if lost else max(spread, max(changes, default=math.inf)))
