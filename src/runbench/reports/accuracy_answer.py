"""The verdict on who reaches a target error soonest, or why there is none and what it would take."""

from __future__ import annotations

import math
from collections.abc import Sequence

from runbench import units
from runbench.analysis.accuracy import Assessment
from runbench.analysis.brackets import FINE
from runbench.analysis.cells import Cell
from runbench.analysis.convergence import Convergence
from runbench.analysis.forecast import Growth, NoForecast
from runbench.analysis.leads import Lead
from runbench.analysis.races import Race, races
from runbench.analysis.titles import describe
from runbench.analysis.truth import truncates_nothing
from runbench.records.schema import FAULTS, LIMITS
from runbench.reports.prose import listing
from runbench.text import Remark
from runbench.work.truncation import BOND_DIMENSION, propagates_by_threshold

_ERROR_PER_THRESHOLD = 0.8  # as an exponent; it only sizes the advice


def verdict(assessment: Assessment) -> Remark:
    target = units.threshold(assessment.target)
    if not assessment.decidable:
        return Remark(
            f"No winner at an error of {target}: it is undecided. {_shortfall(assessment)}", _remedy(assessment)
        )
    all_races = races(assessment)
    advice = " ".join(dict.fromkeys(_advice(race) for race in all_races if not race.ranking))
    if len(all_races) == 1:
        return Remark(_race(all_races[0]), advice)
    each = " ".join(f"On {race.machine}: {_race(race)}" for race in all_races)
    return Remark(f"Times from different machines are not ranked against each other. {each}", advice)


def outcome(assessment: Assessment) -> str:
    """The verdict in a clause, for one value of a sweep. A win that the verdict would qualify is provisional."""
    if not assessment.decidable:
        return "it is undecided"
    race, *others = races(assessment)
    if others:
        return "times from different machines are not ranked"
    if race.winner is None:
        return "it is too close to call" if race.ranking else "no engine has been shown to reach it"
    words = f"{race.winner.series.name} {'is quickest' if len(race.ranking) > 1 else 'reaches it'}"
    return f"{words} so far" if race.is_provisional else words


def doubted_references(assessed: Sequence[Assessment]) -> list[Remark]:
    """A given reference that an exact run misses is wrong, or of another problem."""
    gaps: dict[Cell, float] = {}
    for assessment in assessed:
        if assessment.truth.kind == "given":
            exact = filter(truncates_nothing, assessment.errors)
            gaps |= {cell: assessment.errors[cell] for cell in exact if assessment.misses(cell)}
    if not gaps:
        return []
    worst = max(gaps, key=lambda cell: gaps[cell])
    run = f"{worst.series.name} truncates nothing on {describe(worst.record)}"
    return [Remark(f"A given reference cannot be right: {run}, and is {gaps[worst]:.1e} from it.")]


def _race(race: Race) -> str:
    target = units.threshold(race.assessment.target)
    if not race.ranking:
        return f"No engine has been shown to stay within an error of {target}."
    best = race.ranking[0]
    if race.too_close:
        runs = listing(f"{cell.series.name} in {_cost(race, cell)}" for cell in race.too_close)
        lead = Lead(best, race.too_close[1])
        sentence = f"It is too close to call which reaches an error of {target} quickest: {runs}{lead.starvation()}."
        if lead.is_too_short:
            sentence += " Such short times are mostly those of the interpreter."
    elif len(race.ranking) == 1:
        sentence = f"{best.series.name} reaches an error of {target}, in {_cost(race, best)}."
    else:
        runner_up = race.ranking[1]
        sentence = f"{best.series.name} reaches an error of {target} quickest, in {_cost(race, best)}; "
        sentence += Lead(best, runner_up).words()
        if runner_up.record.method != best.record.method:
            sentence += f", {_setting_and_error(race, runner_up)}"
        sentence += f".{_coarseness(race, best, runner_up)}"
    if race.may_be_lucky():
        sentence += f" No tighter run shows that {best.series.name} does not reach it by luck."
    if still_open := race.still_open():
        names = listing(series.name for series in still_open)
        sentence += f" That is the answer so far: {names} did not get there, and had not yet taken as long."
    return sentence


def _cost(race: Race, cell: Cell) -> str:
    return f"{units.duration(cell.seconds)} {_setting_and_error(race, cell)}"


def _setting_and_error(race: Race, cell: Cell) -> str:
    """Across methods a setting says nothing, so each one's error is given."""
    assessment = race.assessment
    if len({each.record.method for each in race.ranking}) == 1:
        return cell.setting.phrase
    if assessment.resolved(cell):
        return f"{cell.setting.phrase} (error {assessment.errors[cell]:.1e})"
    return f"{cell.setting.phrase} (error below {2 * assessment.truth.uncertainty:.1e})"


def _coarseness(race: Race, best: Cell, runner_up: Cell) -> str:
    if could_win := [cell.series.name for cell in race.could_overtake()]:
        return f" A setting between those that ran could put {listing(could_win)} ahead."
    coarse = race.slack_of_other_rules()
    if coarse.get(runner_up, 1.0) > FINE:
        return f" A finer setting could cut that to {runner_up.seconds / coarse[runner_up] / best.seconds:.2g}×."
    return ""


def _advice(race: Race) -> str:
    """Each cause that the records show."""
    advice = []
    exact = [cell for cell in race.cells if cell.complete and not cell.setting.value and cell.record.cutoff is None]
    if race.assessment.truth.kind == "given":
        advice.append("Check the given reference.")
        if exact:
            advice.append(f"With no truncation, {exact[0].series.name} gives {exact[0].value!r}.")
    if (cutoff := race.cells[0].record.cutoff) is not None:
        advice.append(f"The cutoff of {cutoff} may be the cause; --cutoff none lifts it.")
    if failed := listing(cell.series.name for cell in race.cells if cell.status in FAULTS):
        advice.append(f"A run of {failed} failed.")
    if limited := listing(cell.series.name for cell in race.cells if cell.status in LIMITS):
        advice.append(f"Raise --timeout or --memory-limit for {limited}.")
    if race.still_open():
        advice.append("If the budget ran out, the same command goes on; if you listed the settings, add a tighter one.")
    return " ".join(advice)


def _shortfall(assessment: Assessment) -> str:
    truth = assessment.truth
    if math.isfinite(truth.uncertainty):
        return f"The reference is {truth}."
    return f"There is no reference that can be trusted: {truth.estimate}."


def _remedy(assessment: Assessment) -> str:
    assert assessment.truth.estimate
    if assessment.record.request is None:
        return "`runbench accuracy` gathers the evidence for one, or takes --reference."
    by_method = assessment.truth.estimate.surest_by_method()
    needs = ", or ".join(filter(None, (_need(evidence, assessment.target) for evidence in by_method)))
    if not needs:
        return "It would take a larger --budget, higher limits, or a --reference."
    return f"It would take a --reference, or the budget and limits for {needs}."


def _need(evidence: Convergence, target: float) -> str | None:
    """The setting that this method would need, at the least, and its cost where that can be forecast."""
    tightest, value = evidence.tightest, evidence.tightest.setting.value
    if evidence.lost_norm is None or not value:
        return None
    name = tightest.record.engine_title or tightest.record.engine
    if tightest.setting.name == BOND_DIMENSION:
        return f"{name} at bond dimension {2 * value:.0f} or more"
    if not propagates_by_threshold(tightest.record):
        return None
    doubt = evidence.uncertainty if math.isfinite(evidence.uncertainty) else max(evidence.lost_norm, 6 * target)
    atol = float(f"{value / max(3.0, doubt / target) ** (1 / _ERROR_PER_THRESHOLD):.0e}")
    need = f"{name} at threshold {units.threshold(atol)} or so"
    own = [cell for cell in evidence.runs if cell.record.engine == tightest.record.engine]
    try:
        return f"{need} ({Growth.of(own).at(atol)})"
    except NoForecast:
        return f"{need} (too far for a forecast)"
