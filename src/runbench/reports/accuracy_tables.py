"""The tables of errors: who reaches the target, and what the reference rests on."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence

from runbench import units
from runbench.analysis.accuracy import Assessment, assessments
from runbench.analysis.brackets import FINE, slack
from runbench.analysis.cells import Cell, by_series
from runbench.analysis.convergence import Convergence
from runbench.analysis.estimate import Estimate
from runbench.analysis.grouping import one_size_key
from runbench.analysis.races import Race, races
from runbench.analysis.series import Series
from runbench.analysis.titles import describe
from runbench.groups import group
from runbench.records.schema import FAULTS, LIMITS
from runbench.reports import columns, entries
from runbench.reports.columns import Row, row_of
from runbench.reports.entries import Ending, Entry, Number
from runbench.reports.methods_apart import mixes_methods
from runbench.reports.table import Table
from runbench.work.axes import CUTOFF


def errors_of(assessed: Sequence[Assessment]) -> dict[Cell, Entry]:
    """An error inside the reference's uncertainty is shown as a word, so that nobody quotes it."""
    errors: dict[Cell, Entry] = {}
    for assessment in assessed:
        for cell in assessment.cells:
            if cell.curve:
                errors[cell] = _error(assessment, cell)
    return errors


def errors_across_methods(cells: Sequence[Cell]) -> dict[Cell, Entry]:
    """For the numbers beside a figure of times, which need them only if it mixes methods."""
    return errors_of(assessments(cells)) if mixes_methods(cells) else {}


def _error(assessment: Assessment, cell: Cell) -> Entry:
    """A run that lacks some steps has a lower bound."""
    if math.isinf(assessment.truth.uncertainty) or cell.curve.keys().isdisjoint(assessment.steps):
        return "unknown"
    if not assessment.resolved(cell):
        return "unresolved"
    error = assessment.least_error(cell)
    return entries.number(error, ".1e", mark="" if cell in assessment.errors else "≥")


def true_values_of(assessed: Sequence[Assessment]) -> dict[Cell, Number]:
    """The reference after the last step, where there is one that can be trusted. An estimate is marked."""
    truths: dict[Cell, Number] = {}
    for assessment in assessed:
        value = assessment.truth.values.get(assessment.record.requested_steps or 0)
        if value is not None and math.isfinite(assessment.truth.uncertainty):
            mark = "≈" if assessment.truth.kind == "estimated" else ""
            truths |= dict.fromkeys(assessment.cells, entries.spelled(f"{value:.8g}", value, mark))
    return truths


def accuracy_tables(assessed: Sequence[Assessment]) -> list[Table]:
    """For each problem or sweep, target and machine: each series' cheapest run that reaches it, quickest first."""
    rows: dict[Hashable, list[Row]] = {}
    titles = {}
    for assessment in assessed:
        record, all_races = assessment.record, races(assessment)
        subject = describe(record, atol=False, along=record.sweep_axes)
        title = f"Time to an error of {units.threshold(assessment.target)} on {subject}"
        for race in all_races:
            key = one_size_key(record), assessment.target, race.machine
            titles[key] = title if len(all_races) == 1 else f"{title}, on {race.machine}"
            rows.setdefault(key, []).extend(columns.place_columns(record) | row for row in _rows(race))
    return [Table.of(title, rows[key], lists="verdict") for key, title in titles.items()]


def _rows(race: Race) -> list[Row]:
    cheapest = race.assessment.cheapest
    members = by_series(race.cells)

    def seconds(series: Series) -> float:
        cell = cheapest[series]
        return cell.seconds if cell else math.inf

    rows: list[Row] = []
    for series in sorted(members, key=seconds):
        if cell := cheapest[series]:
            rows.append(_row(race, cell))
        else:
            rows.append(
                {columns.ENGINE: series, columns.RESULT: Ending(_why_not(race, members[series]), finished=False)}
            )
    return rows


def _why_not(race: Race, cells: list[Cell]) -> str:
    if cells[0].status in ("unsupported", "unavailable", "wrong"):
        return cells[0].status
    if not race.assessment.decidable:
        return "undecided"
    ending = next((cell.status for cell in cells if cell.status in (*LIMITS, *FAULTS)), None)
    return f"not reached ({ending.replace('_', ' ')})" if ending else "not reached"


def _row(race: Race, cell: Cell) -> Row:
    result = "winner" if cell is race.winner and len(race.ranking) > 1 else "reached"
    if cell in race.too_close:
        result = "too close to call"
    room = slack(race.assessment, cell)
    return {
        columns.ENGINE: cell.series,
        **columns.setting_column(cell.setting, [each.setting for each in race.cells]),
        columns.ERROR: _error(race.assessment, cell),
        **row_of(cell, [columns.TIME, columns.SPREAD, columns.REPEATS]),
        columns.SLACK: _slack(room),
        **row_of(cell, [columns.MEMORY]),
        columns.RESULT: Ending(result, finished=True),
    }


def _slack(room: float) -> Entry:
    if room <= FINE:
        return None
    return "unknown" if math.isinf(room) else entries.times(room)


def evidence_tables(assessed: Sequence[Assessment]) -> list[Table]:
    """One for each estimated reference, which several cutoffs and targets share, or for all those of a sweep."""
    estimates = {id(each.truth.estimate): each.truth.estimate for each in assessed}.values()
    with_evidence = [estimate for estimate in estimates if estimate and estimate.evidence]
    tables = []
    for alike in group(with_evidence, lambda each: one_size_key(each.evidence[0].tightest.record)).values():
        record = alike[0].evidence[0].tightest.record
        subject = describe(record, atol=False, along=[axis for axis in record.sweep_axes if axis != CUTOFF])
        rows = [_evidence_row(estimate, evidence) for estimate in alike for evidence in estimate.surest_by_method()]
        tables.append(Table.of(f"Evidence for the reference on {subject}", rows))
    return tables


def _evidence_row(estimate: Estimate, evidence: Convergence) -> Row:
    record, is_basis = evidence.tightest.record, evidence is estimate.evidence[0]
    return {
        **columns.place_columns(record),
        columns.ENGINE: record.engine_title or record.engine,
        "Tightest": columns.setting_entry(evidence.tightest.setting),
        columns.RUNS: len(evidence.runs),
        "Drift": _finite(evidence.drift),
        "Lost norm": entries.number(evidence.lost_norm, ".1e"),
        "Uncertainty": _finite(evidence.uncertainty) or "unknown",
        "From the first": None if is_basis else entries.number(estimate.distance_to(evidence), ".1e"),
        "Last value": entries.number(evidence.tightest.value, ".8g"),
    }


def _finite(amount: float) -> Entry:
    return entries.number(amount, ".1e") if math.isfinite(amount) else None
