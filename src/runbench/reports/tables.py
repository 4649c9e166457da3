"""The tables of measurements that reports, summaries and the files beside figures share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from runbench import units
from runbench.analysis.cells import Cell, by_work
from runbench.analysis.grouping import across_methods, table_key
from runbench.analysis.series import Series
from runbench.analysis.speedup import RelativeCost, relative_costs
from runbench.analysis.spread import median_of
from runbench.analysis.titles import describe, size_name, task_name
from runbench.groups import group
from runbench.reports import table as entries
from runbench.reports.methods_apart import mixes_methods
from runbench.reports.table import Entry, Number, Row, Table
from runbench.work.axes import place_on


def size(cell: Cell) -> Number:
    return Number(size_name(cell.record), cell.record.num_qubits)


def status(cell: Cell) -> str:
    """Also says how many repeats finished if some did not, or how far an unfinished cell got."""
    words = cell.status.replace("_", " ")
    finished = len(cell.finished_records)
    if cell.complete and finished < len(cell.records):
        return f"ok in {finished} of {len(cell.records)}"
    if cell.progress and cell.progress.share_of_gates:
        return f"{words} after {units.percent(cell.progress.share_of_gates)} of step {cell.progress.step}"
    if not cell.complete and cell.last_step:
        return f"{words} after step {cell.last_step}"
    return words


def result_tables(
    cells: Sequence[Cell], errors: Mapping[Cell, Entry], truths: Mapping[Cell, Number] | None = None
) -> list[Table]:
    """One per study or sweep. The metrics of a cell that did not finish are those of the steps that it did."""
    costs = relative_costs(cells)
    tables = []
    for members in across_methods(cells, table_key, lambda cell: cell.record).values():
        axes = members[0].record.sweep_axes
        study = sorted(members, key=lambda c: (c.record.num_qubits, c.record.size, place_on(axes, c.record)))
        settings = {cell.setting for cell in study}
        peaked = any((cell.peak_terms or 0) > (_terms_shown(cell) or 0) for cell in study)
        no_error = "unknown" if mixes_methods(study) else None
        rows = []
        for cell in study:
            setting = entries.setting_column(cell.setting, settings) if len(settings) > 1 else {}
            error = errors.get(cell, no_error if cell.last_step else None)
            row = _result_row(cell, costs[cell], error, setting, peaked)
            row["Reference"] = truths.get(cell) if truths and axes and cell.complete else None
            rows.append(row)
        title = describe(members[0].record, size=False, atol=len(settings) == 1, task=False, along=axes)
        is_search = not axes and all(cell.record.request for cell in study)
        tables.append(replace(Table.of(title, rows), lists="search" if is_search else None))
    return tables


def _result_row(cell: Cell, cost: RelativeCost, error: Entry, setting: Row, show_peak: bool) -> Row:
    return {
        "Size": size(cell),
        "Circuit": cell.record.circuit if cell.record.ladder else None,
        **entries.place_columns(cell.record),
        "Operation": task_name(cell.record) or None,
        **setting,
        "Engine": cell.series.name,
        "Threads": entries.number(cell.threads, "d"),
        "Time": entries.seconds(median_of(cell.time)),
        "Spread": entries.spread(cell.time),
        "Ratio": entries.times(cost.time),
        "Per core": entries.times(cost.per_core),
        "Busy": entries.number(cell.busy_cores, ".1f"),
        "Memory": entries.memory(median_of(cell.memory), cell.memory_exact),
        "Baseline": entries.memory(median_of(cell.baseline_memory)),
        "Process peak": _process_peak(cell) if cell.record.operation else None,
        "Device": entries.memory(median_of(cell.device_memory)),
        "Terms": entries.number(_terms_shown(cell), ","),
        "Peak terms": _peak_terms(cell) if show_peak else None,
        "Value": entries.number(cell.value, ".8g"),
        "Reference": None,
        "Error": error,
        "Status": status(cell),
    }


def _peak_terms(cell: Cell) -> Entry:
    """Engines are looked at more or less often, so these must not be read as a ranking."""
    return None if cell.peak_terms is None else Number(f"≥{cell.peak_terms:,}", cell.peak_terms)


def _terms_shown(cell: Cell) -> int | None:
    """At the last finished step, where the value is from. With no such step: when the run was last seen."""
    if cell.progress and not cell.last_step:
        return cell.progress.terms
    return cell.terms


def _process_peak(cell: Cell) -> Entry:
    exact = all(record.process_memory_exact for record in cell.records if record.steps)
    return entries.memory(median_of(cell.process_memory), exact)


class _Configuration(NamedTuple):
    """What one column of the side-by-side table stands for."""

    label: str | None
    threads: int | None
    series: Series


def side_by_side(cells: Sequence[Cell]) -> list[Table]:
    """Labelled configurations as columns."""
    if not any(cell.record.label for cell in cells):
        return []
    configurations = {_Configuration(cell.record.label, cell.threads, cell.series) for cell in cells}
    label_uses = Counter(configuration.label for configuration in configurations)
    rows = []
    for rivals in by_work(cells):
        row: Row = {"Problem": describe(rivals[0].record)}
        for cell in rivals:
            row[entries.free_heading(_column_heading(cell, label_uses), row)] = _time_and_memory(cell)
        rows.append(row)
    return [Table.of("Time and memory by label", rows)]


def _column_heading(cell: Cell, label_uses: Counter[str | None]) -> str:
    """The label alone, if it names just one configuration."""
    label = cell.record.label
    if not label or label_uses[label] > 1:
        return f"{cell.series.name}, {units.plural(cell.threads or 1, 'thread')}"
    return label


def _time_and_memory(cell: Cell) -> Entry:
    if not cell.complete:
        return status(cell)
    return Number(f"{units.duration(cell.seconds)}, {units.memory(median_of(cell.memory))}", cell.seconds)


def thread_tables(cells: Sequence[Cell]) -> list[Table]:
    """A row wherever a series finished the same work at several thread counts."""
    rows = []
    for rivals in by_work(cells):
        for sweep in group(rivals, lambda cell: cell.series).values():
            finished = [cell for cell in sweep if cell.complete]
            if len(finished) > 1:
                rows.append(_thread_row(finished))
    return [Table.of("Best thread count", rows)] if rows else []


def _thread_row(sweep: list[Cell]) -> Row:
    fewest_threads = sweep[0]
    best = min(sweep, key=lambda cell: cell.seconds)
    return {
        "Problem": describe(best.record),
        "Engine": best.series.name,
        "Best threads": entries.number(best.threads, "d"),
        "Time": entries.seconds(best.seconds),
        "Speed-up": entries.times(fewest_threads.seconds / best.seconds),
        "Over threads": entries.number(fewest_threads.threads, "d"),
    }
