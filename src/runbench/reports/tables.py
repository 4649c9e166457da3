"""The tables of measurements that reports, summaries and the files beside figures share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from runbench.analysis.cells import Cell, median_of
from runbench.analysis.gathering import by_series_across_studies, by_work
from runbench.analysis.grouping import across_methods, sweep_key, table_key
from runbench.analysis.series import Series
from runbench.analysis.titles import describe, place_name, size_name
from runbench.groups import group
from runbench.records.schema import CANNOT_RUN, Record, Status
from runbench.reports import columns, entries
from runbench.reports.accuracy_tables import mixes_methods
from runbench.reports.columns import Row, row_of
from runbench.reports.entries import Entry, Number, Phrase, Prose
from runbench.reports.table import Table
from runbench.reports.unconverged import unconverged_marks
from runbench.verdict.ranking import Outcome, rank_at_equal_setting
from runbench.work.axes import place_on
from runbench.work.truncation import setting_of

_MOST_PLACES_NAMED = 3


def result_tables(
    cells: Sequence[Cell], errors: Mapping[Cell, Entry], true_values: Mapping[Cell, Number] | None = None
) -> list[Table]:
    """Make a table for each study or sweep. A cell that did not finish has the figures of the steps that it did."""
    costs = relative_costs(cells)
    tables = []
    for members in across_methods(cells, table_key, lambda cell: cell.record).values():
        axes = members[0].record.sweep_axes
        study = sorted(members, key=lambda c: (c.record.num_qubits, c.record.size, place_on(axes, c.record)))
        settings = {cell.setting for cell in study}
        peaked = any((cell.peak_terms or 0) > (columns.terms_shown(cell) or 0) for cell in study)
        shown = [column for column in columns.RESULTS if peaked or column is not columns.PEAK_TERMS]
        no_error = "unknown" if mixes_methods(study) else None
        marks = unconverged_marks([cell for cell in study if entries.amount_of(errors.get(cell)) is None])
        rows = []
        for cell in study:
            row = row_of(cell, [columns.SIZE, columns.CIRCUIT]) | columns.place_columns(cell.record)
            row |= row_of(cell, [columns.OPERATION])
            if len(settings) > 1:
                row |= columns.setting_column(cell.setting, settings)
            row |= row_of(cell, shown)
            row[columns.RATIO], row[columns.PER_CORE] = costs.get(cell, (None, None))
            row[columns.REFERENCE] = true_values.get(cell) if true_values and axes and cell.complete else None
            row[columns.ERROR] = errors.get(cell, no_error if cell.last_step else None)
            row[columns.UNCONVERGED] = marks.get(cell)
            rows.append(row)
        title = describe(members[0].record, size=False, atol=len(settings) == 1, task=False, along=axes)
        is_search = not axes and all(cell.record.request for cell in study)
        tables.append(Table.of(title, rows, lists="search" if is_search else None))
    return tables


def relative_costs(cells: Sequence[Cell]) -> dict[Cell, tuple[float, float | None]]:
    """Return each finished run's time over the quickest's at the same work, and the same for time × busy cores."""
    costs = {}
    for ranking in rank_at_equal_setting(cells):
        finished = [standing.run for standing in ranking.standings if standing.outcome is Outcome.SOLVED]
        for run in finished if ranking.order and len(finished) > 1 else ():
            own, least = _core_seconds(run), _core_seconds(ranking.order[0])
            costs[run] = run.seconds / ranking.order[0].seconds, own / least if own and least else None
    return costs


def _core_seconds(run: Cell) -> float:
    """Go by the busy cores, or for records that have none by the threads. A GPU's work is not in its cores."""
    return 0.0 if run.series.gpu else run.seconds * (run.busy_cores or run.threads or 0)


def side_by_side(cells: Sequence[Cell]) -> list[Table]:
    """Give each labelled configuration a column. A label alone heads it, if the label names just one."""
    if not any(cell.record.label for cell in cells):
        return []
    configurations = {(cell.record.label, cell.threads, cell.series) for cell in cells}
    uses = Counter(label for label, _, _ in configurations)
    rows = []
    for rivals in by_work(cells):
        row: Row = {columns.PROBLEM: Prose(describe(rivals[0].record))}
        for cell in rivals:
            if cell.record.label and uses[cell.record.label] == 1:
                column = columns.engine_column(cell.record.label, None, row)
            else:
                column = columns.engine_column(cell.series.name, cell.threads or 1, row)
            figures = Phrase(
                (entries.seconds(cell.seconds), ", ", entries.memory(median_of(cell.memory))), cell.seconds
            )
            row[column] = figures if cell.complete else columns.ending(cell)
        rows.append(row)
    return [Table.of("Time and memory by label", rows)]


def thread_tables(cells: Sequence[Cell]) -> list[Table]:
    """Make a row wherever a series finished the same work at several thread counts."""
    rows = []
    for rivals in by_work(cells):
        finished = group([cell for cell in rivals if cell.complete], lambda cell: cell.series)
        if sweeps := [sweep for sweep in finished.values() if len(sweep) > 1]:
            problem = Prose(describe(sweeps[0][0].record))
            rows += [_thread_row(problem, sweep) for sweep in sweeps]
    return [Table.of("Best thread count", rows)] if rows else []


def _thread_row(problem: Prose, sweep: list[Cell]) -> Row:
    fewest_threads = sweep[0]
    best = min(sweep, key=lambda cell: cell.seconds)
    return {
        columns.PROBLEM: problem,
        columns.ENGINE: best.series,
        "Best threads": best.threads,
        columns.TIME: best.seconds,
        "Speed-up": entries.times(fewest_threads.seconds / best.seconds),
        "Over threads": fewest_threads.threads,
    }


def failure_tables(cells: Sequence[Cell]) -> list[Table]:
    """Every repeat that did not finish is accounted for, even in a cell that did. To miss the target is a result."""
    failures: dict[tuple[Series, Status, str | None], list[Record]] = {}
    for cell in cells:
        for record in cell.records:
            if record.status != "ok" and record.stopped_for != "miss":
                failures.setdefault((cell.series, record.status, record.detail), []).append(record)
    by_short_name = group((cell.record for cell in cells if failures), _short_name)
    ambiguous = {name for name, own in by_short_name.items() if len({sweep_key(each).problem for each in own}) > 1}
    rows: list[Row] = []
    for (series, status, detail), records in failures.items():
        where = _first_few(_places(records, ambiguous))
        rows.append({columns.ENGINE: series, "Where": where, "Status": status.replace("_", " "), columns.CAUSE: detail})
    return [Table.of("Points that did not finish", rows)] if rows else []


def _short_name(record: Record) -> str:
    return record.circuit or f"{record.model} {size_name(record)}"


def _places(records: list[Record], ambiguous: set[str]) -> list[str]:
    """A sweep's problem is named once. A search's setting is given, since at another the engine may have finished."""

    def subject(record: Record) -> str:
        name = _short_name(record)
        return describe(record, atol=False, task=False, along=record.sweep_axes) if name in ambiguous else name

    def place(record: Record) -> str:
        has_setting = record.request and record.truncated_by and record.status not in CANNOT_RUN
        return ", ".join(filter(None, (place_name(record), str(setting_of(record)) if has_setting else "")))

    places = []
    for name, own in group(records, subject).items():
        first, *others = dict.fromkeys(map(place, own))
        places += [f"{name} at {first}" if first else name, *filter(None, others)]
    return places


def _first_few(places: list[str]) -> str:
    separator = "; " if any("," in place for place in places) else ", "
    named = separator.join(places[:_MOST_PLACES_NAMED])
    others = len(places) - _MOST_PLACES_NAMED
    return f"{named}{separator}and {others:,} more" if others > 0 else named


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
    rules = dict.fromkeys(record.rule for record in records if record.rule)
    days = [(record.started_utc or "")[:10] for record in records]
    first_and_last_day = dict.fromkeys([min(days), max(days)])
    tags = {tag for record in records for tag in record.tags}
    notes = {record.note for record in records if record.note}
    return {
        columns.ENGINE: series,
        "Version": first.engine_version,
        "Build": first.build_hash and first.build_hash[:8],
        "Driver": first.driver_hash and first.driver_hash[:8],
        "Gate": first.gate,
        "Truncation": "; ".join(rules) or None,
        "Machine": first.machine.key,
        "Date (UTC)": " to ".join(first_and_last_day) or None,
        "Tags": ", ".join(sorted(tags)) or None,
        "Note": "; ".join(sorted(notes)) or None,
    }
