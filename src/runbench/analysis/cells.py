"""A cell is the repeats of one measurement."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from runbench.analysis.grouping import study_key, work_key
from runbench.analysis.series import Series, name_series, series_key
from runbench.groups import group
from runbench.records.attempts import attempt_rank
from runbench.records.schema import LIMITS, NOT_RUN, Record, Status, Step

_OPERATION_ORDER = {"build_graph": 1, "propagate": 2, "energy": 3, "gradient": 4}


class Spread(NamedTuple):
    median: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: Iterable[float | None], beyond: int = 0) -> Spread | None:
        """`beyond` more samples are known only to be larger; leaving them out would flatter the median."""
        known = [sample for sample in samples if sample is not None]
        if not known or not math.isfinite(middle := median(known + [math.inf] * beyond)):
            return None
        return cls(middle, min(known), max(known))


@dataclass(eq=False)
class Cell:
    series: Series
    records: list[Record]

    @property
    def record(self) -> Record:
        return self.records[0]

    @property
    def threads(self) -> int | None:
        return self.record.threads

    @cached_property
    def _steps(self) -> list[dict[int, tuple[Step, float | None]]]:
        """For each repeat: its steps, with the time up to the end of each."""
        return [
            {
                step.step: (step, elapsed or None)
                for step, elapsed in zip(record.steps, accumulate(s.wall_s or 0 for s in record.steps), strict=True)
                if record.status != "wrong"
            }
            for record in self.records
        ]

    @cached_property
    def _limited(self) -> list[dict[int, tuple[Step, float | None]]]:
        return [steps for steps, record in zip(self._steps, self.records, strict=True) if record.status in LIMITS]

    @cached_property
    def step_numbers(self) -> list[int]:
        """The steps that more repeats finished than hit a limit before."""
        return [
            number
            for number in sorted(set().union(*self._steps))
            if sum(number in steps for steps in self._steps) > sum(number not in steps for steps in self._limited)
        ]

    @property
    def last_step(self) -> int:
        return self.step_numbers[-1] if self.step_numbers else 0

    @cached_property
    def complete(self) -> bool:
        return any(record.status == "ok" and record.last_step == self.last_step for record in self.records)

    @cached_property
    def failure(self) -> Record | None:
        """The repeat that best says why not all of them finished."""
        failed = [record for record in self.records if record.status != "ok"]
        return max(failed, key=lambda r: (r.status in LIMITS, r.status not in NOT_RUN, r.last_step), default=None)

    @property
    def status(self) -> Status:
        return "ok" if self.complete or not self.failure else self.failure.status

    def time_through(self, number: int) -> Spread | None:
        reached = [steps[number][1] for steps in self._steps if number in steps]
        return Spread.of(reached, beyond=sum(number not in steps for steps in self._limited))

    def at(self, number: int, field: str) -> Spread | None:
        return Spread.of(getattr(steps[number][0], field) for steps in self._steps if number in steps)

    def over_repeats(self, figure: Callable[[Record], float | None]) -> Spread | None:
        """Of the finished repeats; or, in a cell that did not finish, of whatever each got to."""
        counted = [r for r in self.records if r.status == "ok" or not (self.complete or r.status == "wrong")]
        return Spread.of(map(figure, counted))

    @cached_property
    def time(self) -> Spread | None:
        return self.time_through(self.last_step)

    @cached_property
    def memory(self) -> Spread | None:
        return self.over_repeats(lambda record: record.peak_rss_bytes)

    @property
    def memory_exact(self) -> bool:
        return all(record.memory_exact for record in self.records if record.steps)

    @cached_property
    def device_memory(self) -> float | None:
        return middle(self.over_repeats(lambda record: record.peak_device_bytes))

    @cached_property
    def busy_cores(self) -> float | None:
        return middle(self.over_repeats(lambda record: record.busy_cores))

    @cached_property
    def terms(self) -> int | None:
        return None if (terms := middle(self.at(self.last_step, "terms"))) is None else round(terms)

    @cached_property
    def value(self) -> float | None:
        return middle(self.at(self.last_step, "value"))

    @property
    def lost_everything(self) -> bool:
        """The value is below the threshold, as it is when truncation has removed all that adds to it."""
        return self.value is not None and abs(self.value) < (self.record.atol or 0)

    @property
    def seconds(self) -> float:
        """For ranking: infinite unless the cell finished."""
        return self.time.median if self.complete and self.time else math.inf


def middle(spread: Spread | None) -> float | None:
    return None if spread is None else spread.median


def make_cells(records: Sequence[Record]) -> list[Cell]:
    """In an order that does not depend on that of the records."""
    series = {study: name_series(members) for study, members in group(records, study_key).items()}
    repeats = group(records, lambda record: (work_key(record), series_key(record), record.threads))
    # One repeat can have been asked for in two ways, such as with the default thread count and with that number.
    cells = [
        Cell(
            series[study_key(members[0])][key],
            [max(tries, key=attempt_rank) for _, tries in sorted(group(members, lambda r: r.repeat).items())],
        )
        for (_, key, _), members in repeats.items()
    ]

    def order(cell: Cell) -> tuple[object, ...]:
        record = cell.record
        task = (record.picture, _OPERATION_ORDER.get(record.operation or "", 0), record.pare or 0)
        size = (record.num_qubits, record.size)
        return repr(study_key(record)), size, -(record.atol or 0), task, cell.series, record.threads or 0

    return sorted(cells, key=order)


def by_series(cells: Sequence[Cell]) -> list[list[Cell]]:
    """Across studies."""
    return sorted(group(cells, lambda cell: cell.series.key).values(), key=lambda members: members[0].series)


def at_best_threads(cells: Sequence[Cell]) -> list[Cell]:
    """Keeps one thread count per series: the one that finishes the most, and of those the quickest."""
    chosen: set[Cell] = set()
    for members in group(cells, lambda cell: cell.series).values():
        counts = list(group(members, lambda cell: cell.threads).values())
        finished = [{work_key(cell.record) for cell in count if cell.complete} for count in counts]
        most = max(map(len, finished))
        shared = set.intersection(*(keys for keys in finished if len(keys) == most))
        ranked = [
            (
                -len(keys),
                sum(c.seconds for c in count if work_key(c.record) in shared),
                -sum(c.last_step for c in count),
            )
            for keys, count in zip(finished, counts, strict=True)
        ]
        best = set(counts[ranked.index(min(ranked))])
        # Where that count did not finish, or was not tried, another may stand in.
        for rivals in group(members, lambda cell: work_key(cell.record)).values():
            chosen.add(min(rivals, key=lambda cell: (not cell.complete, cell not in best, cell.seconds)))
    return [cell for cell in cells if cell in chosen]
