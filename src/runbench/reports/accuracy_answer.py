"""A ranking at equal error in words: who is quickest and how surely, or why nobody is and what it would take."""

from __future__ import annotations

from collections.abc import Sequence

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.titles import describe
from runbench.records.schema import FAULTS, LIMITS
from runbench.reports.prose import listing
from runbench.reports.references import basis, what_it_would_take, why_not_sure
from runbench.text import Remark
from runbench.verdict.evidence import is_evidence
from runbench.verdict.leads import Lead, was_starved
from runbench.verdict.questions import Question
from runbench.verdict.ranking import Doubt, Outcome, Ranking

_DOUBTS = {
    Doubt.REFERENCE: "the reference is only a best estimate",
    Doubt.OPEN_RIVAL: "{} did not get there, and had not yet taken as long",
    Doubt.LOWER_LIMIT: "{} hit a limit on time or memory that was lower than the leader's",
    Doubt.WIDE_BRACKET: "a setting between those that ran could put {} ahead",
    Doubt.UNTRIED_SETTING: "{} did not run at the settings of a close rival",
    Doubt.LUCK: "no tighter run shows that {} does not reach it by luck",
    Doubt.VARYING_VALUES: "the repeats of {} differ so much in value that another could miss",
    Doubt.SINGLE_RUN: "the place of {} rests on a single run",
}


def verdict(question: Question) -> Remark:
    """Return the ranking in words, what its errors are measured from, and advice on what might settle it."""
    reference = question.reference
    if not reference.values:
        undecided = f"No winner at an error of {units.threshold(question.target)}: it is undecided."
        return Remark(f"{undecided} {why_not_sure(question)}", what_it_would_take(question))
    facts = [_ranking(question, question.rankings[0])]
    if len(question.rankings) > 1:
        facts = ["Times from different machines are not ranked against each other."]
        facts += [f"On {ranking.machine}: {_ranking(question, ranking)}" for ranking in question.rankings]
    facts.append(basis(question))
    advice = [_advice(question, ranking) for ranking in question.rankings]
    advice.append(_quicker_witness(question))
    if not reference.is_sure:
        facts.append(why_not_sure(question))
        advice.insert(0, what_it_would_take(question))
    return Remark(" ".join(facts), " ".join(dict.fromkeys(filter(None, advice))))


def _quicker_witness(question: Question) -> str:
    """Point out a witness of a method that was not entered, if it reached the target sooner than any engine did."""
    entered = {run.record.method for run in question.runs}
    runs = [run for testimony in question.reference.evidence for run in testimony.runs]
    passes = [run for run in runs if run.record.method not in entered and question.errors.passes(run)]
    best = min([*question.credited, *passes], key=lambda run: run.seconds, default=None)
    if best is None or best in question.credited:
        return ""
    words = f"{best.record.engine} was within the target in {units.duration(best.seconds)} {best.setting.phrase}"
    return f"As a witness, {words}; `--engines all` races such methods too."


def outcome(question: Question) -> str:
    """Return the verdict in a clause, for one value of a sweep."""
    ranking, *others = question.rankings
    if others:
        return "times from different machines are not ranked"
    if not ranking.order:
        return "no engine has been shown to reach it" if question.reference.is_sure else "it is undecided"
    words = f"{ranking.order[0].series.name} {'is quickest' if ranking.leads else 'reaches it'}"
    if len(ranking.leaders) > 1:
        words = "it is too close to call"
    return f"{words} so far (provisional)" if ranking.status == "provisional" else words


def doubted_references(asked: Sequence[Question]) -> list[Remark]:
    """Point out a given reference that a witness misses with no truncation. It is wrong, or of another problem."""
    gaps: dict[Cell, float] = {}
    for question in asked:
        if question.reference.kind == "given":
            gaps |= {run: question.errors.of(run) for run in _exact_runs(question) if question.errors.misses(run)}
    if not gaps:
        return []
    worst = max(gaps, key=lambda run: gaps[run])
    words = f"{worst.series.name} truncates nothing on {describe(worst.record)}"
    return [Remark(f"A given reference cannot be right: {words}, and is {gaps[worst]:.1e} from it.")]


def _exact_runs(question: Question) -> list[Cell]:
    return [run for run in question.runs if is_evidence(run) and not run.setting.value]


def lead_in_words(lead: Lead) -> str:
    """Give a clear lead's ratio, no more surely than the repeats allow."""
    name = lead.rival.series.name
    if lead.repeats < 2:
        words = f"{name} takes about {float(f'{lead.ratio:.2g}'):,.15g}× as long"
        words += ", from single runs, which noise can move by a factor of two or more"
    else:
        low, high = min(lead.rival.times) / max(lead.best.times), max(lead.rival.times) / min(lead.best.times)
        extremes = f"{units.significant(low)}× to {units.significant(high)}× over {lead.repeats} repeats"
        words = f"{name} takes {units.significant(lead.ratio)}× as long ({extremes})"
    return words + starvation([lead.best, lead.rival])


def starvation(runs: Sequence[Cell]) -> str:
    starved = [run.series.name for run in runs if was_starved(run)]
    return f", but a run of {' and of '.join(starved)} was starved of CPU" if starved else ""


def _ranking(question: Question, ranking: Ranking) -> str:
    target = units.threshold(question.target)
    if not ranking.order:
        return f"No engine has been shown to stay within an error of {target}."
    best = ranking.order[0]

    def cost(run: Cell) -> str:
        return f"{units.duration(run.seconds)} {_setting_and_error(question, ranking, run)}"

    if len(ranking.leaders) > 1:
        runs = listing(f"{run.series.name} in {cost(run)}" for run in ranking.leaders)
        sentence = f"It is too close to call which reaches an error of {target} quickest: {runs}"
        sentence += f"{starvation(ranking.leaders)}."
        if ranking.leads[0].is_too_short:
            sentence += " Such short times are mostly those of the interpreter."
    elif not ranking.leads:
        sentence = f"{best.series.name} reaches an error of {target}, in {cost(best)}."
    else:
        lead = ranking.leads[0]
        sentence = f"{best.series.name} reaches an error of {target} quickest, in {cost(best)}; {lead_in_words(lead)}"
        if lead.rival.record.method != best.record.method:
            sentence += f", {_setting_and_error(question, ranking, lead.rival)}"
        sentence += f".{_coarseness(ranking, lead)}"
    if failed := [f"{each.series.name} ({each.run.status.replace('_', ' ')})" for each in ranking.failed_opponents]:
        sentence += f" These did not finish: {listing(failed)}."
    doubts = [_DOUBTS[doubt].format(listing(series.name for series in own)) for doubt, own in ranking.doubts.items()]
    return f"{sentence} That is provisional, the answer so far: {'; '.join(doubts)}." if doubts else sentence


def _setting_and_error(question: Question, ranking: Ranking, run: Cell) -> str:
    """Across methods a setting says nothing, so each one's error is given."""
    if len({each.record.method for each in ranking.order}) == 1 or not question.reference.is_sure:
        return run.setting.phrase
    if question.errors.is_resolved(run):
        return f"{run.setting.phrase} (error {question.errors.of(run):.1e})"
    return f"{run.setting.phrase} (error below {2 * question.reference.uncertainty:.1e})"


def _coarseness(ranking: Ranking, lead: Lead) -> str:
    """Say how far the ratio may be overstated, where the runner-up was left with a wide bracket."""
    bracket = next(standing.bracket for standing in ranking.standings if standing.run is lead.rival)
    if bracket is None or bracket.is_narrow() or bracket.least_seconds <= lead.best.seconds:
        return ""
    return f" A finer setting could cut that to {bracket.least_seconds / lead.best.seconds:.2g}×."


def _advice(question: Question, ranking: Ranking) -> str:
    """Say what might settle it, for each cause that the records show."""
    if ranking.order and not ranking.doubts:
        return ""
    advice, runs = [], [standing.run for standing in ranking.standings]
    if not ranking.order:
        if question.reference.kind == "given" and (exact := _exact_runs(question)):
            advice.append(
                f"Check the given reference. With no truncation, {exact[0].series.name} gives {exact[0].value!r}."
            )
        if (cutoff := question.record.cutoff) is not None:
            advice.append(f"The cutoff of {cutoff} may be the cause; --cutoff none lifts it.")
        if failed := listing(run.series.name for run in runs if run.status in FAULTS):
            advice.append(f"A run of {failed} failed.")
    if limited := listing(run.series.name for run in runs if run.status in LIMITS):
        advice.append(f"Raise --timeout or --memory-limit for {limited}.")
    if any(record.stopped_for == "budget" for run in question.runs for record in run.records):
        advice.append("The budget ran out; the same command goes on from these records.")
    elif ranking.doubts.keys() - {Doubt.REFERENCE} or any(
        standing.outcome is Outcome.OPEN for standing in ranking.standings
    ):
        advice.append("`runbench accuracy` with no listed settings searches until it is settled.")
    return " ".join(advice)
