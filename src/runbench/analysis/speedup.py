"""Times relative to a baseline engine."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from runbench.analysis.cells import Cell, Spread, middle
from runbench.analysis.grouping import work_key
from runbench.analysis.series import Series


@dataclass(frozen=True)
class Ratio:
    cell: Cell
    step: int | None  # the deepest that both finished; None if the ratio is a bound, from the time limit
    partial: bool
    slowdown: Spread  # the cell's time over the baseline's


def ratio(cell: Cell, baseline: Cell) -> Ratio | None:
    step = max(set(cell.step_numbers) & set(baseline.step_numbers), default=0)
    own, base = cell.time_through(step), baseline.time_through(step)
    if not own or not base:
        if cell.status == "timeout" and cell.failure and cell.failure.timeout_s and baseline.complete:
            return Ratio(cell, None, True, Spread(*[cell.failure.timeout_s / baseline.seconds] * 3))
        return None
    slowdown = Spread(own.median / base.median, own.low / base.high, own.high / base.low)
    return Ratio(cell, step, not (cell.complete and baseline.complete), slowdown)


def ratios(cells: Sequence[Cell], baseline: Series) -> list[Ratio]:
    """`cells` holds one thread count per series and size."""
    bases = {work_key(cell.record): cell for cell in cells if cell.series == baseline}
    pairs = [(cell, bases.get(work_key(cell.record))) for cell in cells if cell.series != baseline]
    return [found for cell, base in pairs if base and (found := ratio(cell, base))]


def quickest(cells: Sequence[Cell]) -> Series | None:
    """Of the series with no known fault: the one that finishes the largest size, in the least time."""
    timed = [cell for cell in cells if cell.time and not cell.series.fault]
    furthest = max(((cell.complete, cell.record.num_qubits) for cell in timed), default=None)
    finalists = [cell for cell in timed if (cell.complete, cell.record.num_qubits) == furthest]
    step = min((cell.last_step for cell in finalists), default=0)
    best = min(finalists, key=lambda cell: middle(cell.time_through(step)) or math.inf, default=None)
    return best.series if best else None


def core_seconds(cell: Cell) -> float | None:
    """By measured busy cores; for records that have none, by the threads given."""
    cores = cell.busy_cores or cell.threads
    return cell.seconds * cores if cores and cell.complete and not cell.series.gpu else None
