"""The tables of errors: who reaches the target, and what the reference rests on."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.grouping import sweep_key
from runbench.analysis.titles import describe
from runbench.groups import group
from runbench.records.schema import NOT_RUN
from runbench.reports import columns, entries
from runbench.reports.accuracy_answer import basis
from runbench.reports.columns import Row, row_of
from runbench.reports.entries import Ending, Entry, Number
from runbench.reports.methods_apart import mixes_methods
from runbench.reports.table import Table
from runbench.verdict.evidence import Convergence, Estimate
from runbench.verdict.questions import Question, by_sweep, questions, surest_last
from runbench.verdict.ranking import Outcome, Ranking, Standing
from runbench.work.axes import CUTOFF


def errors_of(asked: Sequence[Question]) -> dict[Cell, Entry]:
    """Return each run's error. One inside the reference's uncertainty is a word, so that nobody quotes it."""
    return {run: _error(question, run) for question in surest_last(asked) for run in question.runs if run.curve}


def errors_across_methods(cells: Sequence[Cell]) -> dict[Cell, Entry]:
    """For the numbers beside a figure of times, which need them only if it mixes methods."""
    return errors_of(questions(cells)) if mixes_methods(cells) else {}


def _error(question: Question, run: Cell) -> Entry:
    """A run that lacks some steps has a lower bound."""
    if not question.reference.is_known or run.curve.keys().isdisjoint(question.steps):
        return "unknown"
    if not question.errors.is_resolved(run):
        return "unresolved"
    return entries.number(question.errors.of(run), ".1e", mark="" if question.errors.is_whole(run) else "≥")


def true_values_of(asked: Sequence[Question]) -> dict[Cell, Number]:
    """Return the reference after the last step, where there is one that can be trusted. An estimate is marked."""
    values: dict[Cell, Number] = {}
    for question in surest_last(asked):
        value = question.reference.values.get(question.record.requested_steps or 0)
        if value is not None and question.reference.is_known:
            mark = "≈" if question.reference.kind == "estimated" else ""
            values |= dict.fromkeys(question.runs, entries.spelled(f"{value:.8g}", value, mark))
    return values


def accuracy_tables(races: Sequence[Question]) -> list[Table]:
    """Make a table for each problem or sweep, target and machine, with each series' credited run, quickest first."""
    tables, sweeps = [], by_sweep(races)
    namesakes = Counter((sweep_key(sweep[0].record), sweep[0].target) for sweep in sweeps)
    for sweep in sweeps:
        first = sweep[0]
        subject = describe(first.record, atol=False, along=first.record.sweep_axes)
        title = f"Time to an error of {units.threshold(first.target)} on {subject}"
        remark = basis(first) if namesakes[sweep_key(first.record), first.target] > 1 else ""
        rows: dict[str, list[Row]] = {}
        for question in sweep:
            for ranking in question.rankings:
                standings = sorted(
                    ranking.standings, key=lambda each: (each.outcome is not Outcome.SOLVED, each.run.seconds)
                )
                own = [columns.place_columns(question.record) | _row(question, ranking, each) for each in standings]
                rows.setdefault(ranking.machine, []).extend(own)
        for machine, own in rows.items():
            tables.append(Table.of(f"{title}, on {machine}" if len(rows) > 1 else title, own, remark, lists="verdict"))
    return tables


def _row(question: Question, ranking: Ranking, standing: Standing) -> Row:
    run, bracket = standing.run, standing.bracket
    if standing.outcome is not Outcome.SOLVED or bracket is None:
        return {columns.ENGINE: run.series, columns.RESULT: Ending(_why_not(question, standing), finished=False)}
    result = "winner" if ranking.status == "won" and run is ranking.winner else "reached"
    if run in ranking.leaders and len(ranking.leaders) > 1:
        result = "too close to call"
    if run in ranking.leaders and ranking.status == "provisional":
        result += " (provisional)"
    slack = "unknown" if math.isinf(bracket.slack) else entries.times(bracket.slack)
    return {
        columns.ENGINE: run.series,
        **columns.setting_column(run.setting, [each.run.setting for each in ranking.standings]),
        columns.ERROR: _error(question, run),
        **row_of(run, [columns.TIME, columns.SPREAD, columns.REPEATS]),
        columns.SLACK: None if bracket.is_narrow() else slack,
        **row_of(run, [columns.MEMORY]),
        columns.RESULT: Ending(result, finished=True),
    }


def _why_not(question: Question, standing: Standing) -> str:
    """Only an engine that has failed by its own runs is said not to have reached the target."""
    status = standing.run.status.replace("_", " ")
    if standing.outcome is Outcome.CANNOT_RUN or status == "wrong":
        return status
    if not question.has_sure_reference:
        return "undecided"
    if standing.outcome is Outcome.UNFINISHED:
        return f"not reached ({status})" if standing.run.has_failed else "not reached"
    if standing.run.has_failed:
        return f"open ({status} at a lower limit)"
    has_run = standing.bracket and any(run.status not in NOT_RUN for run in standing.bracket.runs)
    return "open" if has_run else "not run"


def evidence_tables(asked: Sequence[Question]) -> list[Table]:
    """One for each estimated reference, which several cutoffs and targets share, or for all those of a sweep."""
    estimates = {id(each.reference.estimate): each.reference.estimate for each in asked}.values()
    with_evidence = [estimate for estimate in estimates if estimate and estimate.evidence]
    tables = []
    for alike in group(with_evidence, lambda each: sweep_key(each.evidence[0].tightest.record)).values():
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
