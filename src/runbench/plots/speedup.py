"""Speed-up relative to a baseline engine, against size."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from runbench import units
from runbench.analysis.cells import Cell, Spread
from runbench.analysis.gathering import at_best_threads
from runbench.analysis.grouping import problem_key
from runbench.analysis.series import Series
from runbench.analysis.titles import describe_group
from runbench.groups import group
from runbench.plots.axes import log_axis, size_axis
from runbench.plots.canvas import GREY, Canvas
from runbench.plots.curves import MEDIANS, Marker, curve, run_tables
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.labels import Label
from runbench.plots.style import colour, hollow
from runbench.records.selection import engine_names, one_engine
from runbench.reports import columns, entries
from runbench.reports.columns import Row, row_of
from runbench.reports.table import Table
from runbench.verdict.errors import has_no_terms_left
from runbench.verdict.ranking import rank_at_equal_setting
from runbench.work.truncation import propagates_by_threshold


class Ratio(NamedTuple):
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
    baseline_cells = {problem_key(cell.record).problem: cell for cell in cells if cell.series == baseline}
    results = []
    for cell in cells:
        baseline_cell = baseline_cells.get(problem_key(cell.record).problem)
        if cell.series == baseline or baseline_cell is None or 0 in (cell.terms, baseline_cell.terms):
            continue
        result = ratio(cell, baseline_cell)
        if result:
            results.append(result)
    return results


def quickest(cells: Sequence[Cell]) -> Series | None:
    """Return the series that leads at the largest size that any finished, or else the one that got furthest.

    Engines that have a threshold go first, since other methods cannot be ranked beside them.
    """
    timed = [cell for cell in cells if cell.time and cell.series.may_win and not has_no_terms_left(cell)]
    timed = [cell for cell in timed if propagates_by_threshold(cell.record)] or timed
    leaders = [ranking.order[0] for ranking in rank_at_equal_setting(timed) if ranking.order] or timed
    best = max(leaders, key=lambda cell: (cell.record.num_qubits, cell.last_step, -cell.seconds_so_far), default=None)
    return best.series if best else None


class _Baseline(NamedTuple):
    """The series that ratios are taken against. They go whichever way round makes a speed-up a number above one."""

    series: Series
    is_quickest: bool

    def speedup(self, ratio: Ratio) -> Spread:
        slowdown = ratio.slowdown
        if self.is_quickest:
            return slowdown
        return Spread(median=1 / slowdown.median, low=1 / slowdown.high, high=1 / slowdown.low)

    def meaning(self) -> str:
        if self.is_quickest:
            return f"Speed-up of {self.series.name} over each engine"
        return f"Speed-up over {self.series.name}"


def draw_speedup(cells: list[Cell], options: FigureOptions) -> FinishedFigure | None:
    cells = at_best_threads(cells)
    baseline = _choose_baseline(cells, options.baseline)
    if baseline is None:
        return None
    all_ratios = ratios(cells, baseline.series)
    if not all_ratios:
        return None

    canvas = Canvas(["speedup"], describe_group(cells[0].record, size=False), options)
    canvas.name_series([ratio.cell for ratio in all_ratios])
    ratios_by_series = group(all_ratios, lambda ratio: ratio.cell.series)
    for series in sorted(ratios_by_series):
        _draw_series(canvas, series, ratios_by_series[series], baseline)
    _finish_axes(canvas, cells, baseline)

    rows = [_row(ratio, baseline.series) for ratio in all_ratios]
    numbers = [Table.of("Speed-ups", rows), *run_tables(cells)]
    caption = f"{baseline.meaning()}, as the ratio of runtimes at the settings shown. {MEDIANS}"
    return canvas.finish("speedup", caption, numbers, cells)


def _choose_baseline(cells: list[Cell], name: str | None) -> _Baseline | None:
    """The named engine, or else the quickest."""
    quickest_series = quickest(cells)
    series = _named_series(cells, name) if name else quickest_series
    if series is None:
        return None
    return _Baseline(series, is_quickest=series == quickest_series)


def _named_series(cells: list[Cell], name: str) -> Series | None:
    """None if that engine did not run this ladder."""
    if not any(name.lower() == known.lower() for cell in cells for known in engine_names(cell.record)):
        return None
    first, *_ = one_engine([cell.record for cell in cells], name, "baseline")
    return next(cell.series for cell in cells if cell.record is first)


def _draw_series(canvas: Canvas, series: Series, series_ratios: list[Ratio], baseline: _Baseline) -> None:
    """The curve joins only ratios of finished runs. Its last point is labelled, and so is every partial one."""
    axes = canvas.panels["speedup"]
    whole = [ratio for ratio in series_ratios if not ratio.partial]
    curve(axes, series, [Marker(ratio.cell.record.num_qubits, baseline.speedup(ratio)) for ratio in whole])
    for ratio in series_ratios:
        x = ratio.cell.record.num_qubits
        y = baseline.speedup(ratio).median
        if ratio.partial:
            axes.plot(x, y, **hollow(series))
            canvas.explain_hollow("stopped early: at the last shared step, or a bound")
        if ratio.partial or ratio is whole[-1]:
            canvas.labels.append(Label(axes, x, y, _label(ratio, baseline), colour(series), needed=ratio.partial))


def _label(ratio: Ratio, baseline: _Baseline) -> str:
    """A partial ratio never shows a bare number, which would be quoted as a whole run's."""
    factor = f"{units.significant(baseline.speedup(ratio).median)}×"
    if not ratio.step:
        return f">{factor}" if baseline.is_quickest else f"<{factor}"
    if ratio.partial:
        return f"step {ratio.step}"
    return factor


def _finish_axes(canvas: Canvas, cells: list[Cell], baseline: _Baseline) -> None:
    axes = canvas.panels["speedup"]
    legend = f"baseline: {baseline.series.name}"
    threads = next(cell.threads for cell in cells if cell.series == baseline.series)
    if threads and not baseline.series.gpu:
        legend += f", {units.plural(threads, 'thread')}"
    axes.axhline(1, color=GREY, linewidth=0.8)
    canvas.explain(legend, color=GREY, linewidth=0.8)

    size_axis(canvas, axes, cells)
    left, right = axes.get_xlim()
    axes.set_xlim(left, right * (right / left) ** (0.3 / canvas.panel_width))  # room for the last points' labels
    axes.margins(y=0.15)
    log_axis(axes, canvas.wrap(baseline.meaning(), 1.7))


def _row(ratio: Ratio, baseline: Series) -> Row:
    return {
        **row_of(ratio.cell, [columns.SIZE, columns.ENGINE]),
        "Up to step": entries.number(ratio.step, "d") or "a bound, from the time limit",
        f"Speed-up of {baseline.name} over it": entries.times(ratio.slowdown.median),
        f"Its speed-up over {baseline.name}": entries.times(1 / ratio.slowdown.median),
        columns.SPREAD: entries.spread(ratio.slowdown),
        columns.STATUS: columns.ending(ratio.cell),
    }
