"""The tables that reports, summaries and the files beside figures share."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from runbench import units
from runbench.analysis.accuracy import Assessment
from runbench.analysis.cells import Cell, by_series, middle
from runbench.analysis.grouping import study_key, work_key
from runbench.analysis.speedup import core_seconds
from runbench.analysis.titles import describe, size_name, task_name
from runbench.groups import group
from runbench.reports import table as entries
from runbench.reports.table import Entry, Number, Table


def size(cell: Cell) -> Number:
    return Number(size_name(cell.record), cell.record.num_qubits)


def status(cell: Cell) -> str:
    words = cell.status.replace("_", " ")
    if cell.complete:
        finished = sum(record.status == "ok" for record in cell.records)
        return words if finished == len(cell.records) else f"ok in {finished} of {len(cell.records)}"
    return f"{words} after step {cell.last_step}" if cell.last_step else words


def errors_of(assessments: Sequence[Assessment]) -> dict[Cell, Entry]:
    return {
        cell: entries.number(error, ".1e") if found.resolved(cell) else "unresolved"
        for found in assessments
        for cell, error in found.errors.items()
    }


def relative_costs(cells: Sequence[Cell]) -> dict[Cell, tuple[float, float | None]]:
    """Each finished cell's time, and time × busy cores, over that of the quickest at the same work."""
    costs = {}
    for race in group(
        (cell for cell in cells if math.isfinite(cell.seconds)), lambda cell: work_key(cell.record)
    ).values():
        best = min(race, key=lambda cell: (bool(cell.series.fault), cell.seconds))
        for cell in race if len(race) > 1 else ():
            own, base = core_seconds(cell), core_seconds(best)
            costs[cell] = cell.seconds / best.seconds, own / base if own and base else None
    return costs


def result_tables(cells: Sequence[Cell], errors: Mapping[Cell, Entry]) -> list[Table]:
    """One per study. The figures of a cell that did not finish are those of the steps that it did."""
    tables, costs = [], relative_costs(cells)
    for study in group(cells, lambda cell: study_key(cell.record)).values():
        swept = len({cell.record.atol for cell in study}) > 1
        rows = [
            {
                "Size": size(cell),
                "Operation": task_name(cell.record) or None,
                "Threshold": entries.threshold(cell.record.atol) if swept else None,
                "Engine": cell.series.name,
                "Threads": entries.number(cell.threads, "d"),
                "Time": entries.seconds(middle(cell.time)),
                "Spread": entries.spread(cell.time),
                "Ratio": entries.times(costs.get(cell, (None, None))[0]),
                "Per core": entries.times(costs.get(cell, (None, None))[1]),
                "Busy": entries.number(cell.busy_cores, ".1f"),
                "Memory": entries.memory(middle(cell.memory), cell.memory_exact),
                "Baseline": entries.memory(middle(cell.over_repeats(lambda record: record.baseline_rss_bytes))),
                "Process peak": _process_peak(cell) if cell.record.operation else None,
                "Device": entries.memory(cell.device_memory),
                "Terms": entries.number(cell.terms, ","),
                "Value": entries.number(cell.value, ".8g"),
                "Error": errors.get(cell),
                "Status": status(cell),
            }
            for cell in study
        ]
        tables.append(Table.of(describe(study[0].record, size=False, atol=not swept, task=False), rows))
    return tables


def _process_peak(cell: Cell) -> Entry:
    exact = all(record.process_memory_exact for record in cell.records if record.steps)
    return entries.memory(middle(cell.over_repeats(lambda record: record.process_peak_rss_bytes)), exact)


def side_by_side(cells: Sequence[Cell]) -> list[Table]:
    """Labelled configurations as columns."""
    if not any(cell.record.label for cell in cells):
        return []
    shapes = group(cells, lambda cell: (cell.record.label, cell.threads, cell.series))
    uses = Counter(label for label, _, _ in shapes)
    rows = []
    for race in group(cells, lambda cell: work_key(cell.record)).values():
        row: dict[str, Entry] = {"Problem": describe(race[0].record)}
        for cell in race:
            label = cell.record.label
            column = (
                label
                if label and uses[label] == 1
                else f"{cell.series.name}, {units.plural(cell.threads or 1, 'thread')}"
            )
            both = f"{units.duration(cell.seconds)}, {units.memory(middle(cell.memory))}"
            row[column if column != "Problem" else f"{column} "] = (
                Number(both, cell.seconds) if cell.complete else status(cell)
            )
        rows.append(row)
    return [Table.of("Time and memory by label", rows)]


def thread_tables(cells: Sequence[Cell]) -> list[Table]:
    rows = []
    for sweep in group(cells, lambda cell: (work_key(cell.record), cell.series)).values():
        if len(finished := [cell for cell in sweep if cell.complete]) > 1:
            best, fewest = min(finished, key=lambda cell: cell.seconds), finished[0]
            rows.append(
                {
                    "Problem": describe(best.record),
                    "Engine": best.series.name,
                    "Best threads": entries.number(best.threads, "d"),
                    "Time": entries.seconds(best.seconds),
                    "Speed-up": entries.times(fewest.seconds / best.seconds),
                    "Over threads": entries.number(fewest.threads, "d"),
                }
            )
    return [Table.of("Best thread count", rows)] if rows else []


def accuracy_table(found: Assessment) -> Table:
    errors, ranking = errors_of([found]), found.ranking()
    choices = sorted(found.choices().items(), key=lambda choice: choice[1].seconds if choice[1] else math.inf)
    undecided = found.truth.uncertainty >= found.target
    rows: list[dict[str, Entry]] = [
        {
            "Engine": series.name,
            "Threshold": entries.threshold(cell.record.atol),
            "Error": errors[cell],
            "Time": entries.seconds(cell.seconds),
            "Spread": entries.spread(cell.time),
            "Memory": entries.memory(middle(cell.memory), cell.memory_exact),
            "Result": "winner" if [cell] == ranking[:1] else "reached",
        }
        if cell
        else {"Engine": series.name, "Result": "undecided" if undecided else "not reached"}
        for series, cell in choices
    ]
    subject = describe(found.cells[0].record, atol=False)
    return Table.of(f"Time to an error of {units.threshold(found.target)} on {subject}", rows)


def failure_tables(cells: Sequence[Cell]) -> list[Table]:
    failures = [(cell, record) for cell in cells for record in cell.records if record.status != "ok"]
    causes = group(failures, lambda pair: (pair[0].series, pair[1].status, pair[1].detail))
    rows = []
    for (series, state, detail), members in causes.items():
        places = list(dict.fromkeys(f"{record.model} {size_name(record)}" for _, record in members))
        where = ", ".join(places) if len(places) <= 3 else f"{places[0]} to {places[-1]}"
        rows.append({"Engine": series.name, "Where": where, "Status": state.replace("_", " "), "Cause": detail})
    return [Table.of("Points that did not finish", rows)] if rows else []


def provenance_table(cells: Sequence[Cell]) -> Table:
    rows = []
    for members in by_series(cells):
        series = members[0].series
        records = [record for cell in members for record in cell.records if record.steps]
        if not records:
            continue
        first, days = records[0], sorted({(record.started_utc or "")[:10] for record in records})
        rows.append(
            {
                "Engine": series.name,
                "Version": first.engine_version,
                "Build": first.build_hash and first.build_hash[:8],
                "Driver": first.driver_hash and first.driver_hash[:8],
                "Gate": first.gate,
                "Truncation": "; ".join(dict.fromkeys(record.rule for record in records if record.rule)) or None,
                "Machine": first.machine.key,
                "Date (UTC)": " to ".join(dict.fromkeys((days[0], days[-1]))) or None,
                "Tags": ", ".join(sorted({tag for record in records for tag in record.tags})) or None,
                "Note": "; ".join(sorted({record.note for record in records if record.note})) or None,
            }
        )
    return Table.of("Provenance", rows)
