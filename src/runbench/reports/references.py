"""A reference in words and in a table: what it rests on, why it is not sure, and what that would take."""

from __future__ import annotations

import math
from collections.abc import Sequence

from runbench import units
from runbench.analysis.forecast import Growth, NoForecast
from runbench.analysis.grouping import problem_key, sweep_key
from runbench.analysis.titles import describe
from runbench.groups import group
from runbench.reports import columns, entries
from runbench.reports.columns import Row
from runbench.reports.prose import listing
from runbench.reports.table import Table
from runbench.verdict import policy
from runbench.verdict.evidence import Shortfall, Testimony, distance
from runbench.verdict.questions import Question
from runbench.work.axes import CUTOFF
from runbench.work.quantities import quantity_of


def basis(question: Question) -> str:
    """Say what the errors mean."""
    first, last = question.steps[0], question.steps[-1]
    steps = f"the worst over steps {first} to {last}" if first < last else f"at step {last}"
    return f"Errors are {steps}, against {_reference(question)}."


def _reference(question: Question) -> str:
    reference, record = question.reference, question.record
    within = f"to within {reference.uncertainty:.1e}"
    if reference.source == "given":
        last = reference.values[max(reference.values)]
        return f"the given value, {last!r}" if len(reference.values) == 1 else f"given values that end on {last!r}"
    if not reference.rests_on:
        method = reference.method or quantity_of(record.quantity).exact_solver(bool(record.noise)).title
        return f"the exact {method}" if reference.source == "exact" else f"{method}, whose values are proven {within}"
    first, *second = map(_witness, reference.rests_on)
    if reference.source == "exact":
        return f"the exact values of {first}, which lost nothing"
    if reference.source == "bounded":
        return f"{first}, whose values are proven {within}"
    if reference.source == "confirmed":
        return f"{first}, whose values {second[0]} confirms {within}"
    return f"a provisional reference, the best estimate of {first}"


def _name(testimony: Testimony) -> str:
    record = testimony.tightest.record
    return (record.engine_title or record.engine) + (f":{record.variant}" if record.variant else "")


def _witness(testimony: Testimony) -> str:
    setting = testimony.tightest.setting
    return f"{_name(testimony)} {setting.phrase}" if setting.name else _name(testimony)


def _best_of_each_kind(question: Question) -> list[Testimony]:
    """Return the most promising witness that truncates the observable, and the same for the state."""
    return [alike[0] for alike in group(question.reference.evidence, lambda testimony: testimony.kind).values()]


def why_not_sure(question: Question) -> str:
    """Say what the best witness of each kind has shown, and how far apart they are."""
    best = _best_of_each_kind(question)
    if not best:
        return "No witness has finished a run that could be evidence."
    findings = list(map(_finding, best))
    if len(best) == 1:
        findings.append("no method of another kind has finished a run")
    else:
        findings.append(f"the two are {distance(best[0].tightest, best[1].tightest.curve):.1e} apart")
    return f"Neither a proof nor two independent methods fix the value to within the target: {'; '.join(findings)}."


def _finding(testimony: Testimony) -> str:
    if testimony.shortfall is Shortfall.NORM_LOST:
        return f"{_witness(testimony)} has lost {testimony.lost_norm:.0%} of the norm"
    if testimony.shortfall:
        return f"{_witness(testimony)} {testimony.shortfall.value}"
    return f"{_witness(testimony)} still moves by {testimony.drift:.1e}"


def what_it_would_take(question: Question) -> str:
    if question.record.request is None:
        return "`runbench accuracy` gathers the evidence for a reference, or takes --reference."
    unsure = [each for each in _best_of_each_kind(question) if each.own_error > policy.SURE_ENOUGH * question.target]
    if not unsure:
        return "It would take a --reference, or a larger --budget and higher limits."
    needs = listing(_need(testimony, question.target) for testimony in unsure)
    return f"It would take a --reference, or the budget and limits for {needs}."


def _need(testimony: Testimony, target: float) -> str:
    """Name the least setting that a witness would need, with its cost where that can be forecast."""
    setting = testimony.tightest.setting
    if not testimony.tightest.record.atol:
        return f"{_name(testimony)} at {setting.noun} {2 * (setting.value or 0):.0f} or more"
    gain = testimony.drift / (policy.SURE_ENOUGH * target) if math.isfinite(testimony.drift) else policy.STRIDE
    atol = float(f"{testimony.tightest.record.atol / max(policy.MILESTONES_APART, gain):.0e}")
    need = f"{_name(testimony)} at threshold {units.threshold(atol)} or less"
    try:
        return f"{need} ({Growth.of(testimony.runs).at(atol)})"
    except NoForecast:
        return need


def evidence_tables(asked: Sequence[Question]) -> list[Table]:
    """Make a table of the witnesses of each problem, or of all those of a sweep."""
    heard = {problem_key(each.record).problem: each for each in asked if each.reference.evidence}.values()
    tables = []
    for sweep in group(heard, lambda question: sweep_key(question.record).problem).values():
        record = sweep[0].reference.evidence[0].tightest.record
        subject = describe(record, atol=False, along=[axis for axis in record.sweep_axes if axis != CUTOFF])
        rows = [_evidence_row(question, testimony) for question in sweep for testimony in question.reference.evidence]
        tables.append(Table.of(f"Evidence for the reference on {subject}", rows))
    return tables


def _evidence_row(question: Question, testimony: Testimony) -> Row:
    run = testimony.tightest
    amounts = {
        "Lost norm": testimony.lost_norm,
        "Drift": testimony.drift,
        "Bound": testimony.bound,
        "From the reference": distance(run, question.reference.values) if question.reference.values else None,
    }
    return {
        **columns.place_columns(run.record),
        columns.ENGINE: _name(testimony),
        "Truncates": run.record.truncates,
        "Tightest": columns.setting_entry(run.setting),
        columns.RUNS: len(testimony.runs),
        **{name: None if amount == math.inf else entries.number(amount, ".1e") for name, amount in amounts.items()},
        "Last value": entries.number(run.value, ".8g"),
    }
