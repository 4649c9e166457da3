"""Runs witnesses until the reference is sure enough, the cheapest evidence first."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from runbench.campaign.point import Point
from runbench.campaign.strategies import first_threshold
from runbench.engines.abilities import Needs, why_unsupported
from runbench.engines.catalog import Catalog
from runbench.engines.engine import Engine
from runbench.groups import group
from runbench.search.contenders import Contender, Round
from runbench.verdict import policy
from runbench.verdict.evidence import Testimony
from runbench.verdict.questions import Question
from runbench.work.truncation import THRESHOLD, Setting


class _NextRun(NamedTuple):
    """What one witness would run next."""

    witness: Contender
    setting: Setting
    expected_s: float
    testimony: Testimony | None


def witnesses(entrant: Point, catalog: Catalog) -> list[Point]:
    """Return a template for the cheapest witness of each kind that can take the entrant's problem.

    They are the same whichever engines compete. None has a cutoff, whose bias would stay unseen.
    """
    problem = entrant.problem
    needs = Needs(
        problem.family, noise=tuple(problem.noise), quantity=problem.quantity, product_state=problem.has_product_state
    )
    able = [engine for engine in catalog.witnesses() if not why_unsupported(engine, needs, problem.num_qubits)]
    templates = []
    for engine, *_ in group(able, lambda engine: (engine.method, engine.truncates)).values():
        threads = entrant.threads_requested if engine.threaded else 1
        plain = {"threads": threads, "ranks": 1, "label": None, "keep_cliffords": False, "cutoff": None, "repeat": 0}
        first = next(_ladder(engine, entrant)).fields()
        templates.append(
            entrant.changed(engine=engine.spec, method=engine.method, purpose="evidence", **plain, **first)
        )
    return templates


def _ladder(engine: Engine, point: Point) -> Iterator[Setting]:
    """Yield a witness's settings from loose to tight: thresholds by half decades, and anything else as a bond."""
    if engine.truncation != THRESHOLD:
        for bond in (policy.FIRST_BOND * 2**doublings for doublings in count()):
            yield engine.setting(bond)
            if bond >= policy.LAST_CHEAP_BOND:
                yield engine.setting(round(bond * math.sqrt(2)))
    first = round(math.log10(first_threshold(point.target_errors[0])))
    for power in count(first, -1):
        yield from (engine.setting(float(f"{digits}e{power}")) for digits in ("1", "0.3"))


def next_evidence(this_round: Round, question: Question, allowance_s: float) -> list[Point]:
    """Return the witnesses' next runs, of those that are expected to fit in the allowance.

    A reference that is already surer than the target is made surer still, since its uncertainty is taken from the
    error that engines are allowed. That has a share of the budget in all, however many commands go on with it.
    """
    reference = question.reference
    called = [each for each in this_round.contenders if each.template.purpose == "evidence"]
    if reference.uncertainty <= policy.SURE_ENOUGH * question.target:
        return []
    if reference.is_sure:
        spent_s = sum(witness.seconds_spent for witness in called)
        allowance_s = min(allowance_s, policy.SHARE_ONCE_SURE * this_round.budget_s - spent_s)
    runs = list(filter(None, (_next_run(this_round, witness, question) for witness in called)))
    affordable = [run for run in runs if run.expected_s * _handicap(run, question) < allowance_s]
    affordable.sort(key=lambda run: (run.witness.seconds_spent + run.expected_s) * _handicap(run, question))
    return [run.witness.point(run.setting, allowance_s=allowance_s) for run in affordable[: this_round.jobs]]


def _next_run(this_round: Round, witness: Contender, question: Question) -> _NextRun | None:
    """Return the loosest setting that the witness lacks. None once that has been tried, or it has no more to give."""
    spec = str(witness.template.engine)
    testimony = next((each for each in question.reference.evidence if each.tightest.record.engine_spec == spec), None)
    if testimony and not testimony.shortfall and (testimony.lost_norm or 0.0) <= policy.NO_LOSS:
        return None
    finished = [run for run in witness.runs if run.complete]
    ladder = _ladder(witness.engine, witness.template)
    setting = next(each for each in ladder if each not in {run.setting for run in finished})
    first = next(_ladder(witness.engine, witness.template))
    if policy.cost_factor(first, setting) > policy.WIDEST_SPAN or not this_round.is_new(witness.point(setting)):
        return None
    seconds = [run.seconds * policy.cost_factor(run.setting, setting) for run in finished[-1:]]
    return _NextRun(witness, setting, witness.start_up_s + sum(seconds), testimony)


def _handicap(run: _NextRun, question: Question) -> float:
    """Return how many times less of the budget a witness gets than the others.

    A reference needs one good witness of each kind. So it pays less to go on with one that another of its kind has
    overtaken, or with one that is already as sure as is needed.
    """
    if run.testimony is None:
        return 1.0
    best = next(each for each in question.reference.evidence if each.kind == run.testimony.kind)
    is_needed = best is run.testimony and best.own_error > policy.SURE_ENOUGH * question.target
    return 1.0 if is_needed else policy.HANDICAP
