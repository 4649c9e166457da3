"""Two panels: Pauli runtime against size, and Majorana runtime against depth."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.gathering import make_cells
from runbench.analysis.grouping import ladder_key, work_key
from runbench.analysis.spread import median_of
from runbench.analysis.threads import at_best_threads
from runbench.analysis.titles import describe_group, size_name
from runbench.groups import group
from runbench.plots.canvas import Canvas
from runbench.plots.curves import ladder, log_axis, time_bound
from runbench.plots.depth import by_step, step_table
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.scaling import MEDIANS, note_failures
from runbench.plots.subjects import in_stable_groups
from runbench.records.schema import Record
from runbench.reports import tables
from runbench.reports.accuracy_tables import errors_across_methods
from runbench.reports.table import Table


class Headline(NamedTuple):
    """The cells of each panel. A family that was not measured has none."""

    pauli: list[Cell]
    majorana: list[Cell]


def headline_cells(records: Sequence[Record]) -> Headline:
    """The Pauli ladder with the most sizes, and the deepest and largest Majorana problem."""
    propagations = [record for record in records if not record.operation]
    pauli = [record for record in propagations if record.family == "pauli"]
    majorana = [record for record in propagations if record.family == "majorana"]
    ladders = filter(_has_steps, in_stable_groups(pauli, ladder_key))
    problems = filter(_has_steps, in_stable_groups(majorana, work_key))
    longest_ladder: list[Record] = max(ladders, key=_ladder_rank, default=[])
    deepest_problem: list[Record] = max(problems, key=_depth_rank, default=[])
    return Headline(
        at_best_threads(make_cells(longest_ladder, by_setting=True)),
        at_best_threads(make_cells(deepest_problem, by_setting=True)),
    )


def _has_steps(records: list[Record]) -> bool:
    return any(record.steps for record in records)


class _LadderRank(NamedTuple):
    """The ladder with the larger rank is shown. The fields count in this order."""

    sizes: int
    records: int


def _ladder_rank(records: list[Record]) -> _LadderRank:
    return _LadderRank(len({record.size for record in records}), len(records))


class _DepthRank(NamedTuple):
    """The problem with the larger rank is shown. The fields count in this order."""

    steps: int
    num_qubits: int
    records: int


def _depth_rank(records: list[Record]) -> _DepthRank:
    steps = max(len(record.steps) for record in records)
    return _DepthRank(steps, records[0].num_qubits, len(records))


def draw_headline(headline: Headline, options: FigureOptions) -> FinishedFigure:
    families = {name: cells for name, cells in headline._asdict().items() if cells}
    canvas = Canvas(list(families), "", options, shares_x=False)
    numbers, captions = [], []
    for name, axes in canvas.panels.items():
        numbers += (_pauli_panel if name == "pauli" else _majorana_panel)(canvas, axes, families[name])
        captions.append(f"{name.capitalize()} propagation: runtime against {'size' if name == 'pauli' else 'depth'}.")
    cells = [cell for name in canvas.panels for cell in families[name]]
    _note_device_memory(canvas, cells)
    return canvas.finish("headline", " ".join([*captions, MEDIANS]), numbers, cells)


def _pauli_panel(canvas: Canvas, axes: Axes, cells: list[Cell]) -> list[Table]:
    canvas.name_series(cells, panel="Pauli")
    ladder(canvas, axes, cells, lambda cell: cell.time, time_bound)
    note_failures(canvas, cells)
    log_axis(axes, "Runtime (s)")
    _set_title(canvas, axes, "Pauli", describe_group(cells[0].record, size=False))
    return tables.result_tables(cells, errors_across_methods(cells))


def _majorana_panel(canvas: Canvas, axes: Axes, cells: list[Cell]) -> list[Table]:
    canvas.name_series(cells, panel="Majorana")
    by_step(canvas, axes, cells, Cell.time_through)
    log_axis(axes, "Runtime so far (s)")
    _set_title(canvas, axes, "Majorana", describe_group(cells[0].record))
    return [*tables.result_tables(cells, errors_across_methods(cells)), step_table(cells)]


def _set_title(canvas: Canvas, axes: Axes, family: str, problem: str) -> None:
    words = f"{family}: {problem}" if canvas.options.title else family
    axes.set_title(canvas.wrap(words, canvas.panel_width - 0.6))


def _note_device_memory(canvas: Canvas, cells: list[Cell]) -> None:
    on_device = [cell for cell in cells if cell.device_memory]
    for series, members in group(on_device, lambda cell: cell.series).items():
        largest = members[-1]
        amount = units.memory(median_of(largest.device_memory))
        method = largest.record.device_memory_method
        canvas.notes.append(f"{series.name}: {amount} of device memory ({method}) at {size_name(largest.record)}.")
