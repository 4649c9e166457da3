"""The tables of errors: who reaches the target, and what the reference rests on."""

from __future__ import annotations

import math
from collections.abc import Sequence

from runbench import units
from runbench.analysis.accuracy import Assessment, assessments
from runbench.analysis.brackets import FINE, slack
from runbench.analysis.cells import Cell, by_series
from runbench.analysis.races import Race, races
from runbench.analysis.series import Series
from runbench.analysis.spread import median_of
from runbench.analysis.titles import describe
from runbench.reports import table as entries
from runbench.reports.methods_apart import mixes_methods
from runbench.reports.table import Entry, Number, Row, Table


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
    return Number(f"{'' if cell in assessment.errors else '≥'}{error:.1e}", error)


def accuracy_tables(assessment: Assessment) -> list[Table]:
    """For each machine: each series' cheapest run that reaches the target, quickest first."""
    all_races = races(assessment)
    title = f"Time to an error of {units.threshold(assessment.target)} on {describe(assessment.record, atol=False)}"
    return [
        Table.of(title if len(all_races) == 1 else f"{title}, on {race.machine}", _rows(race)) for race in all_races
    ]


def _rows(race: Race) -> list[Row]:
    cheapest = race.assessment.cheapest
    members = by_series(race.cells)

    def seconds(series: Series) -> float:
        cell = cheapest[series]
        return cell.seconds if cell else math.inf

    rows: list[Row] = []
    for series in sorted(members, key=seconds):
        cell = cheapest[series]
        rows.append(_row(race, cell) if cell else {"Engine": series.name, "Result": _why_not(race, members[series])})
    return rows


def _why_not(race: Race, cells: list[Cell]) -> str:
    if cells[0].status in ("unsupported", "unavailable", "wrong"):
        return cells[0].status
    return "not reached" if race.assessment.decidable else "undecided"


def _row(race: Race, cell: Cell) -> Row:
    result = "winner" if cell is race.winner and len(race.ranking) > 1 else "reached"
    if cell in race.too_close:
        result = "too close to call"
    room = slack(race.assessment, cell)
    return {
        "Engine": cell.series.name,
        **entries.setting_column(cell.setting, [each.setting for each in race.cells]),
        "Error": _error(race.assessment, cell),
        "Time": entries.seconds(cell.seconds),
        "Spread": entries.spread(cell.time),
        "Repeats": entries.number(len(cell.finished_records), "d"),
        "Slack": None
        if room <= FINE
        else "unknown"
        if math.isinf(room)
        else Number(f"{units.significant(room)}×", room),
        "Memory": entries.memory(median_of(cell.memory), cell.memory_exact),
        "Result": result,
    }


def evidence_tables(assessed: Sequence[Assessment]) -> list[Table]:
    """One for each estimated reference, which several cutoffs and targets share."""
    tables = {}
    for assessment in assessed:
        estimate = assessment.truth.estimate
        if estimate is None or not estimate.evidence or id(estimate) in tables:
            continue
        rows: list[Row] = []
        for evidence in estimate.surest_by_method():
            is_basis = evidence is estimate.evidence[0]
            rows.append(
                {
                    "Engine": evidence.tightest.record.engine_title or evidence.tightest.record.engine,
                    "Tightest": str(evidence.tightest.setting),
                    "Runs": entries.number(len(evidence.runs), "d"),
                    "Drift": _finite(evidence.drift),
                    "Lost norm": entries.number(evidence.lost_norm, ".1e"),
                    "Uncertainty": _finite(evidence.uncertainty) or "unknown",
                    "From the first": None if is_basis else entries.number(estimate.distance_to(evidence), ".1e"),
                    "Last value": entries.number(evidence.tightest.value, ".8g"),
                }
            )
        subject = describe(estimate.evidence[0].tightest.record, atol=False)
        tables[id(estimate)] = Table.of(f"Evidence for the reference on {subject}", rows)
    return list(tables.values())


def _finite(amount: float) -> Entry:
    return entries.number(amount, ".1e") if math.isfinite(amount) else None
