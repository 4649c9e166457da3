"""Finds the sweeps in records, and the run that stands for each series at each swept value."""

from __future__ import annotations

from collections.abc import Sequence, Set
from functools import partial
from typing import NamedTuple

from runbench.analysis.cells import Cell
from runbench.analysis.grouping import across_methods, problem_key
from runbench.groups import group
from runbench.records.joining import merged_axes
from runbench.records.schema import Record
from runbench.work.axes import Axis, axes_of
from runbench.work.keys import WorkKey, work_key


class Line(NamedTuple):
    """Records at one size that differ along one axis."""

    axis: Axis
    records: list[Record]

    @property
    def length(self) -> int:
        return len({self.axis.value_in(record) for record in self.records})


def line_key(axis: Axis, record: Record) -> WorkKey:
    """`accuracy` chooses a threshold for each value, so there thresholds do not part one line from another."""
    return work_key(record, any_setting=record.request is not None, along=[axis])


def lines_in(records: Sequence[Record], only_as_asked: bool) -> list[Line]:
    """Longest first, leaving out any whose records the longer ones all hold, as across a grid of two axes.

    Unless `only_as_asked`, records that no sweep made lie on a line too, if they differ in just one number.
    """
    competing = [record for record in records if not record.purpose and (record.sweep_axes or not only_as_asked)]
    lines = []
    for axis in merged_axes(*(record.sweep_axes or axes_of(record) for record in competing)):
        along = [record for record in competing if axis in record.sweep_axes or not record.sweep_axes]
        groups = across_methods(along, partial(line_key, axis), lambda record: record)
        lines += [Line(axis, groups[key]) for key in sorted(groups, key=repr)]
    chosen, covered = [], set[int]()
    for line in sorted(lines, key=lambda line: -line.length):
        if line.length > 1 and not covered.issuperset(map(id, line.records)):
            chosen.append(line)
            covered.update(map(id, line.records))
    return chosen


def representative_runs(cells: Sequence[Cell], credited: Set[Cell]) -> list[Cell]:
    """For each series and problem: the run that is credited with the target, or else the tightest that got furthest."""

    def rank(cell: Cell) -> tuple[bool, bool, bool, float]:
        return cell in credited, cell.complete, cell.status != "stopped", cell.setting.tightness

    alternatives = group(cells, lambda cell: (cell.series, problem_key(cell.record)))
    return sorted((max(runs, key=rank) for runs in alternatives.values()), key=lambda cell: cell.series)
