"""Times relative to a baseline engine, or to the quickest."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from runbench.analysis.cells import Cell, by_work
from runbench.analysis.grouping import problem_key
from runbench.analysis.machines import by_machine
from runbench.analysis.series import Series
from runbench.analysis.spread import Spread, median_of
from runbench.work.truncation import propagates_by_threshold


@dataclass(frozen=True)
class Ratio:
    """One cell's time over the baseline's, on the same work."""

    cell: Cell
    step: int | None  # the deepest that both finished; None if the ratio is a bound, from the time limit
    partial: bool  # one of the two did not finish
    slowdown: Spread


def ratio(cell: Cell, baseline: Cell) -> Ratio | None:
    """Times are compared at the deepest step that both finished, so that both cover the same work."""
    shared_steps = set(cell.step_numbers) & set(baseline.step_numbers)
    step = max(shared_steps, default=0)
    time = cell.time_through(step)
    baseline_time = baseline.time_through(step)
    if time is None or baseline_time is None:
        return _bound_from_timeout(cell, baseline)
    slowdown = Spread(
        median=time.median / baseline_time.median,
        low=time.low / baseline_time.high,
        high=time.high / baseline_time.low,
    )
    both_finished = cell.complete and baseline.complete
    return Ratio(cell, step, partial=not both_finished, slowdown=slowdown)


def _bound_from_timeout(cell: Cell, baseline: Cell) -> Ratio | None:
    """A cell that timed out would have needed at least its time limit."""
    if not cell.exceeded_timeout_s or not baseline.complete:
        return None
    bound = cell.exceeded_timeout_s / baseline.seconds
    return Ratio(cell, step=None, partial=True, slowdown=Spread(bound, bound, bound))


def ratios(cells: Sequence[Cell], baseline: Series) -> list[Ratio]:
    """For each cell whose problem the baseline also ran. `cells` holds one run per series and size."""
    baseline_cells = {problem_key(cell.record).question: cell for cell in cells if cell.series == baseline}
    results = []
    for cell in cells:
        baseline_cell = baseline_cells.get(problem_key(cell.record).question)
        if cell.series == baseline or baseline_cell is None or 0 in (cell.terms, baseline_cell.terms):
            continue
        result = ratio(cell, baseline_cell)
        if result:
            results.append(result)
    return results


def quickest(cells: Sequence[Cell]) -> Series | None:
    """Of the series that may win, by threshold if any is: the one that finishes the largest size, in the least time."""
    timed = [cell for cell in cells if cell.time and cell.may_win]
    timed = [cell for cell in timed if propagates_by_threshold(cell.record)] or timed
    if not timed:
        return None
    finished = [cell for cell in timed if cell.complete]
    candidates = finished or timed
    largest = max(cell.record.num_qubits for cell in candidates)
    finalists = [cell for cell in candidates if cell.record.num_qubits == largest]
    step = min(cell.last_step for cell in finalists)
    best = min(finalists, key=lambda cell: median_of(cell.time_through(step)) or math.inf)
    return best.series


class RelativeCost(NamedTuple):
    """A cell's cost over that of the quickest at the same work. None where there is nothing to compare."""

    time: float | None = None
    per_core: float | None = None  # of time × busy cores


def relative_costs(cells: Sequence[Cell]) -> dict[Cell, RelativeCost]:
    """Within each machine. A series with a known fault sets the standard only where no other finished."""
    costs = dict.fromkeys(cells, RelativeCost())
    finished = [cell for cell in cells if math.isfinite(cell.seconds) and cell.terms != 0]
    for rivals in (members for work in by_work(finished) for members in by_machine(work).values()):
        if len(rivals) < 2:
            continue
        faultless = [cell for cell in rivals if cell.series.may_win]
        best = min(faultless or rivals, key=lambda cell: cell.seconds)
        for cell in rivals:
            costs[cell] = RelativeCost(cell.seconds / best.seconds, _per_core_ratio(cell, best))
    return costs


def _per_core_ratio(cell: Cell, best: Cell) -> float | None:
    cost, best_cost = core_seconds(cell), core_seconds(best)
    if not cost or not best_cost:
        return None
    return cost / best_cost


def core_seconds(cell: Cell) -> float | None:
    """By measured busy cores; for records that have none, by the threads given. A GPU's work is not in its cores."""
    cores = cell.busy_cores or cell.threads
    if not cores or not cell.complete or cell.series.gpu:
        return None
    return cell.seconds * cores
