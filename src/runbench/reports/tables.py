"""The tables that reports, summaries and the files beside figures share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from runbench import units
from runbench.analysis.cells import Cell, by_series_across_studies, by_work
from runbench.analysis.grouping import across_methods, one_size_key, table_key
from runbench.analysis.series import Series
from runbench.analysis.speedup import RelativeCost, relative_costs
from runbench.analysis.spread import median_of
from runbench.analysis.titles import describe, place_name, size_name, task_name
from runbench.groups import group
from runbench.records.schema import MISSED, Record, Status
from runbench.reports import table as entries
from runbench.reports.methods_apart import mixes_methods
from runbench.reports.table import Entry, Number, Row, Table
from runbench.work.axes import place_on
from runbench.work.truncation import setting_of

_MOST_PLACES_NAMED = 3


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


class _Cause(NamedTuple):
    """Failures that share this share a row."""

    series: Series
    status: Status
    detail: str | None


def failure_tables(cells: Sequence[Cell]) -> list[Table]:
    """Every repeat that did not finish is accounted for, even in a cell that did. To miss the target is a result."""
    failures: dict[_Cause, list[Record]] = {}
    for cell in cells:
        for record in cell.records:
            if record.status != "ok" and record.detail != MISSED:
                cause = _Cause(cell.series, record.status, record.detail)
                failures.setdefault(cause, []).append(record)
    by_short_name = group((cell.record for cell in cells if failures), _short_name)
    ambiguous = {name for name, own in by_short_name.items() if len({one_size_key(each).question for each in own}) > 1}
    rows = [_failure_row(cause, _places(records, ambiguous)) for cause, records in failures.items()]
    return [Table.of("Points that did not finish", rows)] if rows else []


def _short_name(record: Record) -> str:
    return record.circuit or f"{record.model} {size_name(record)}"


def _places(records: list[Record], ambiguous: set[str]) -> list[str]:
    """A sweep's problem is named once. A search's setting is given, since at another the engine may have finished."""

    def subject(record: Record) -> str:
        name = _short_name(record)
        return describe(record, atol=False, task=False, along=record.sweep_axes) if name in ambiguous else name

    def place(record: Record) -> str:
        has_setting = record.request and record.truncated_by and record.status not in ("unsupported", "unavailable")
        return ", ".join(filter(None, (place_name(record), str(setting_of(record)) if has_setting else "")))

    places = []
    for name, own in group(records, subject).items():
        first, *others = _distinct(map(place, own))
        places += [f"{name} at {first}" if first else name, *filter(None, others)]
    return places


def _failure_row(cause: _Cause, places: list[str]) -> Row:
    separator = "; " if any("," in place for place in places) else ", "
    named = separator.join(places[:_MOST_PLACES_NAMED])
    others = len(places) - _MOST_PLACES_NAMED
    return {
        "Engine": cause.series.name,
        "Where": f"{named}{separator}and {others:,} more" if others > 0 else named,
        "Status": cause.status.replace("_", " "),
        "Cause": cause.detail,
    }


def provenance_table(cells: Sequence[Cell]) -> Table:
    """What was measured, where and when, for each series that finished a step."""
    rows = []
    for members in by_series_across_studies(cells):
        records = [record for cell in members for record in cell.records if record.steps]
        if records:
            rows.append(_provenance_row(members[0].series, records))
    return Table.of("Provenance", rows)


def _provenance_row(series: Series, records: list[Record]) -> Row:
    first = records[0]
    rules = _distinct(record.rule for record in records if record.rule)
    days = [(record.started_utc or "")[:10] for record in records]
    first_and_last_day = _distinct([min(days), max(days)])
    tags = {tag for record in records for tag in record.tags}
    notes = {record.note for record in records if record.note}
    return {
        "Engine": series.name,
        "Version": first.engine_version,
        "Build": _short_hash(first.build_hash),
        "Driver": _short_hash(first.driver_hash),
        "Gate": first.gate,
        "Truncation": "; ".join(rules) or None,
        "Machine": first.machine.key,
        "Date (UTC)": " to ".join(first_and_last_day) or None,
        "Tags": ", ".join(sorted(tags)) or None,
        "Note": "; ".join(sorted(notes)) or None,
    }


def _short_hash(whole: str | None) -> str | None:
    return None if whole is None else whole[:8]


def _distinct(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))
