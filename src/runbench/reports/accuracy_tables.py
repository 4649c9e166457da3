"""The tables of errors, and the errors that go with any figure that sets methods side by side."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.gathering import by_series
from runbench.analysis.grouping import sweep_key
from runbench.analysis.titles import describe, size_name
from runbench.records.schema import NOT_RUN
from runbench.reports import columns, entries
from runbench.reports.columns import Row, row_of
from runbench.reports.entries import Ending, Entry, Number
from runbench.reports.references import basis
from runbench.reports.table import Table
from runbench.verdict.questions import Question, by_sweep, known_errors, questions, surest_last
from runbench.verdict.ranking import Outcome, Ranking, Standing


def errors_of(asked: Sequence[Question]) -> dict[Cell, Entry]:
    """Return each run's error. One inside the reference's uncertainty is a word, so that nobody quotes it."""
    return {run: _error(question, run) for question in surest_last(asked) for run in question.runs if run.curve}


def errors_across_methods(cells: Sequence[Cell]) -> dict[Cell, Entry]:
    """For the numbers beside a figure of times, which need them only if it mixes methods."""
    return errors_of(questions(cells)) if mixes_methods(cells) else {}


def _error(question: Question, run: Cell) -> Entry:
    """A run that lacks some steps has a lower bound."""
    if not question.shows_errors or run.curve.keys().isdisjoint(question.steps):
        return "unknown"
    if not question.errors.is_resolved(run):
        return "unresolved"
    mark = "" if question.reference.is_sure else "≈"
    return entries.number(question.errors.of(run), ".1e", mark=mark if question.errors.is_whole(run) else "≥")


def true_values_of(asked: Sequence[Question]) -> dict[Cell, Number]:
    """Return the reference after the last step, where there is one that can be trusted. An estimate is marked."""
    values: dict[Cell, Number] = {}
    for question in surest_last(asked):
        value = question.reference.values.get(question.record.requested_steps or 0)
        if value is not None and question.reference.is_sure:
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
        remark = basis(first) if namesakes[sweep_key(first.record), first.target] > 1 and first.steps else ""
        if any(each.credited and not each.reference.is_sure for each in sweep):
            remark += (
                " The ranking is provisional: an error marked ≈ is from a best estimate that nothing has confirmed."
            )
        rows: dict[str, list[Row]] = {}
        for question in sweep:
            for ranking in question.rankings:
                standings = sorted(
                    ranking.standings, key=lambda each: (each.outcome is not Outcome.SOLVED, each.run.seconds)
                )
                own = [columns.place_columns(question.record) | _row(question, ranking, each) for each in standings]
                rows.setdefault(ranking.machine, []).extend(own)
        for machine, own in rows.items():
            tables.append(
                Table.of(f"{title}, on {machine}" if len(rows) > 1 else title, own, remark.strip(), lists="verdict")
            )
    return tables


def _row(question: Question, ranking: Ranking, standing: Standing) -> Row:
    run, bracket = standing.run, standing.bracket
    if standing.outcome is not Outcome.SOLVED or bracket is None:
        return {columns.ENGINE: run.series, columns.RESULT: Ending(_why_not(question, standing), finished=False)}
    result = "winner" if ranking.status == "won" and run is ranking.winner else "reached"
    if run in ranking.leaders and len(ranking.leaders) > 1:
        result = "too close to call"
    if ranking.status == "provisional":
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
    if not question.reference.values:
        return "undecided"
    if standing.outcome is Outcome.UNFINISHED:
        return f"not reached ({status})" if standing.run.has_failed else "not reached"
    if standing.run.has_failed:
        return f"open ({status} at a lower limit)"
    has_run = standing.bracket and any(run.status not in NOT_RUN for run in standing.bracket.runs)
    return "open" if has_run else "not run"


def mixes_methods(cells: Sequence[Cell]) -> bool:
    """Or settings of different kinds, which compare no better."""
    return len({(cell.record.method, cell.record.truncated_by) for cell in cells if cell.last_step}) > 1


def error_words(cell: Cell, errors: Mapping[Cell, float]) -> str:
    return f"error {errors[cell]:.1e}" if cell in errors else "error unknown"


def error_notes(cells: Sequence[Cell]) -> list[str]:
    """For a figure of times or memory."""
    if not mixes_methods(cells):
        return []
    errors = known_errors(questions(cells))
    finished = [cell for cell in cells if cell.complete]
    known = dict.fromkeys(size_name(cell.record) for cell in finished if cell in errors)
    unknown = dict.fromkeys(size_name(cell.record) for cell in finished if size_name(cell.record) not in known)
    note = "These are different methods, whose times compare only at equal error."
    if not known:
        return [f"{note} Their errors are unknown."]
    worst = []
    for series, members in by_series([cell for cell in finished if size_name(cell.record) in known]).items():
        cell = max(members, key=lambda each: errors.get(each, math.inf))
        worst.append(f"{series.name}, {error_words(cell, errors)}")
    note += f" The worst at size {', '.join(known)}: {'; '.join(worst)}."
    return [f"{note} Their errors are unknown at {', '.join(unknown)}." if unknown else note]
