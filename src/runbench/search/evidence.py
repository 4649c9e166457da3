"""Gathers the runs that an estimated reference rests on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from runbench.analysis.forecast import Growth, NoForecast
from runbench.campaign.point import Point
from runbench.campaign.strategies import first_threshold
from runbench.engines.abilities import Needs, why_unsupported
from runbench.engines.catalog import Catalog
from runbench.engines.engine import Engine
from runbench.groups import group
from runbench.search.contenders import Contender, Round
from runbench.verdict import policy
from runbench.verdict.evidence import Convergence, Estimate
from runbench.work.truncation import THRESHOLD, Setting

_DECADES = 24  # of thresholds, enough for any observable
_FEWEST_RUNS = 3  # of each method that fits
SURE_ENOUGH = 0.1  # of the target; an uncertainty costs an engine about that share of its time
_NEARLY_SURE = 0.4
_SHARE_ONCE_DECIDED = 0.5  # of the budget; until the question is decided, evidence may take it all
_CHEAP_S = 1.0


class _Step(NamedTuple):
    """A witness's next run."""

    witness: Contender
    setting: Setting
    seconds: float  # expected
    runs_so_far: int
    evidence: Convergence | None


def witnesses(entrant: Point, catalog: Catalog) -> list[Point]:
    """A template for each method that fits the entrant's problem. None has a cutoff, whose bias would stay unseen."""
    problem = entrant.problem
    needs = Needs(problem.family, noise=tuple(problem.noise), quantity=problem.quantity)
    able = [engine for engine in catalog.witnesses() if not why_unsupported(engine, needs, problem.num_qubits)]
    return [_template(entrant, alike[0]) for alike in group(able, lambda engine: engine.method).values()]


def _template(entrant: Point, engine: Engine) -> Point:
    threads = entrant.threads_requested if engine.threaded else 1
    resources = {"threads": threads, "ranks": 1, "label": None, "keep_cliffords": False, "purpose": "evidence"}
    first = engine.setting(_ladder(engine, entrant)[0]).fields()
    return entrant.changed(engine=engine.spec, method=engine.method, cutoff=None, repeat=0, **resources, **first)


def _ladder(engine: Engine, point: Point) -> Sequence[float]:
    """Thresholds go by half decades."""
    if engine.truncation != THRESHOLD:
        return [2**power for power in range(2, 13)]
    first = round(math.log10(first_threshold(min(point.target_errors))))
    return [float(f"{digit}e{first - decade}") for decade in range(_DECADES) for digit in (3, 1)][1:]


def next_evidence(state: Round, estimate: Estimate, target: float) -> list[Point]:
    """Nothing once the reference is sure enough, or nothing that would help fits in the budget."""
    steps = []
    for witness in state.contenders:
        if witness.template.purpose == "evidence" and (step := _next_step(state, witness, estimate)):
            steps.append(step)
    spent = sum(each.seconds_spent for each in state.contenders)
    allowance = state.remaining_s
    if estimate.uncertainty < target:
        allowance = _SHARE_ONCE_DECIDED * state.budget_s - spent
    wanted = [step for step in steps if step.seconds < allowance and _is_wanted(step, state, estimate, target)]
    wanted.sort(key=lambda step: _cost_to_decide(step, target))
    # A forecast can be far out, and one run must not take everything from the other methods.
    share = 1.0 if len(wanted) == 1 else 0.5
    return [
        step.witness.point(step.setting, allowance_s=min(allowance, max(share * allowance, 2 * step.seconds)))
        for step in wanted[: state.jobs]
    ]


def _next_step(state: Round, witness: Contender, estimate: Estimate) -> _Step | None:
    """It goes on from the tightest run of its rule, whoever made that, once it has filled the gaps below."""
    if witness.is_out or any(state.is_too_hard(witness, cell) for cell in witness.runs):
        return None
    evidence = next((each for each in estimate.evidence if _is_of(each, witness)), None)
    if evidence and evidence.is_at_its_limit:
        return None
    # Only runs that tell their norm spare it one of its own.
    known = {cell.setting for cell in evidence.runs if cell.kept_norm is not None} if evidence else set()
    known |= {cell.setting for cell in witness.runs if cell.complete}
    for done, value in enumerate(_ladder(witness.engine, witness.template)):
        setting = witness.engine.setting(value)
        if setting not in known:
            fits = state.is_new(witness.point(setting)) and _fits_in_memory(witness, setting)
            last = [run.seconds * policy.cost_factor(run.setting, setting) for run in witness.runs if run.complete]
            return _Step(witness, setting, last[-1] if last else 0.0, done, evidence) if fits else None
    return None


def _is_of(evidence: Convergence, witness: Contender) -> bool:
    return any(cell.record.engine == witness.engine.name for cell in evidence.runs)


def _fits_in_memory(witness: Contender, setting: Setting) -> bool:
    try:
        least = Growth.of(witness.runs).at(setting.value or 0).peak_rss_bytes.low
    except NoForecast:
        return True
    return least < (witness.runs[-1].record.memory_limit_bytes or math.inf)


def _is_wanted(step: _Step, state: Round, estimate: Estimate, target: float) -> bool:
    """Every method that tells its norm is heard, so that two can be held against each other."""
    spent = sum(each.seconds_spent for each in state.contenders)
    if estimate.uncertainty > _NEARLY_SURE * target:
        return True
    if step.runs_so_far < _FEWEST_RUNS:
        return step.seconds < max(_CHEAP_S, spent)
    if step.evidence and math.isinf(step.evidence.uncertainty):  # so it cannot contradict the others yet
        return step.seconds < _CHEAP_S
    # A little surer is worth little more effort.
    is_cheap = step.seconds < max(_CHEAP_S, spent / 2) and _cost_to_decide(step, SURE_ENOUGH * target) < 10 * spent
    return estimate.uncertainty > SURE_ENOUGH * target and is_cheap


def _cost_to_decide(step: _Step, target: float) -> float:
    """Roughly the seconds that this method still needs. Cheap runs go first, since they show how it converges."""
    if step.evidence is None or step.seconds < _CHEAP_S:
        return step.seconds
    lost = step.evidence.lost_norm or 0.0
    doubt = step.evidence.uncertainty if math.isfinite(step.evidence.uncertainty) else max(lost, 10 * target)
    # The time grows as a power of the gain: more steeply for a threshold than for a bond.
    exponent = 1.3 if step.setting.name == THRESHOLD else 0.7
    return step.seconds * float(max(1.0, doubt / target / 3) ** exponent)
