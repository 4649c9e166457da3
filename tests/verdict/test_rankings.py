"""Outcomes, doubts and what is asked of a problem, each rule by itself, on made-up runs whose true value is 0.5."""

import pytest

from helpers import MIB, made_up
from runbench.analysis.gathering import make_cells
from runbench.records.schema import Machine, Reference, Request
from runbench.verdict.questions import known_errors, questions
from runbench.verdict.ranking import Doubt, Outcome, rank_at_equal_setting

ASKED = {
    "command": "accuracy",
    "request": Request(asked_utc="2027", target_errors=[1e-2]),
    "reference": Reference(kind="given", values=dict.fromkeys(range(1, 5), 0.5)),
}
ELSEWHERE = Machine(key="another machine")


def ran(engine, atol, seconds=1.0, **fields):
    """Two repeats, since no place rests on one."""
    return [made_up(engine, atol=atol, seconds=seconds, repeat=repeat, **ASKED | fields) for repeat in (0, 1)]


def bracketed(engine, seconds, passes=1e-5, misses=1.1e-5, **fields):
    return ran(engine, misses, seconds, value=0.6, **fields) + ran(engine, passes, seconds, **fields)


def failed(engine, atol, status, **fields):
    return ran(engine, atol, steps=0, status=status, **fields)


def question(*runs):
    (only,) = questions(make_cells([record for own in runs for record in own]))
    return only


def ranking(*runs):
    (only,) = question(*runs).rankings
    return only


def standing(engine, *runs):
    return next(each for each in ranking(*runs).standings if each.run.record.engine == engine)


def untried(*runs):
    return [(each.run.record.engine, setting.value) for each, setting in ranking(*runs).untried_settings()]


LEADER = bracketed("leader", 1, memory_limit_bytes=900 * MIB)


def test_an_engine_that_could_run_one_setting_is_open_at_its_tightest():
    own = standing("rival", LEADER, failed("rival", 1e-2, "unsupported"), ran("rival", 1e-3, value=0.6))
    assert (own.outcome, own.run.setting.value) == (Outcome.OPEN, 1e-3)


@pytest.mark.parametrize(
    ("status", "limits", "outcome"),
    [
        ("timeout", {"timeout_s": 100, "memory_limit_bytes": 900 * MIB}, Outcome.OPEN),
        ("timeout", {"memory_limit_bytes": MIB}, Outcome.UNFINISHED),
        ("out_of_memory", {"memory_limit_bytes": MIB}, Outcome.OPEN),
        ("crashed", {"memory_limit_bytes": MIB}, Outcome.UNFINISHED),
    ],
)
def test_only_the_limit_that_a_run_hit_is_compared_with_the_quickest_runs(status, limits, outcome):
    slower = bracketed("slower", 9, timeout_s=50, memory_limit_bytes=MIB)
    assert standing("rival", LEADER, slower, failed("rival", 1e-5, status, **limits)).outcome is outcome


@pytest.mark.parametrize(
    ("status", "atol", "doubts"),
    [("out_of_memory", 1e-5, [Doubt.WIDE_BRACKET]), ("out_of_memory", 5e-4, []), ("crashed", 1e-5, [])],
)
def test_a_rival_may_have_a_pass_between_its_miss_and_a_distant_limit(status, atol, doubts):
    rival = ran("rival", 1e-3, 0.01, value=0.6) + failed("rival", atol, status, memory_limit_bytes=900 * MIB)
    assert list(ranking(LEADER, rival).doubts) == doubts


def test_only_a_close_rival_with_the_same_kind_of_setting_must_swap_settings():
    apart = {"passes": 3e-5, "misses": 3.3e-5}
    assert untried(LEADER, bracketed("rival", 2, **apart)) == [("leader", 3e-5), ("rival", 1e-5), ("rival", 1.1e-5)]
    assert untried(LEADER, bracketed("rival", 4, **apart)) == []
    by_bond = ran("mps", None, 2, bond_dimension=8, truncated_by="bond_dimension", method="mps")
    assert untried(LEADER, by_bond) == []


@pytest.mark.parametrize(("status", "is_tried"), [("crashed", True), ("skipped", False)])
def test_a_setting_is_tried_once_it_has_passed_missed_or_failed(status, is_tried):
    rival = bracketed("rival", 2, passes=3e-5, misses=3.3e-5) + failed("rival", 1e-5, status)
    assert (("rival", 1e-5) not in untried(LEADER, rival)) == is_tried


def test_the_failed_opponents_are_those_that_hit_a_fault_or_a_fair_limit():
    exhausted = ran("wrong", 0.0, value=0.6)
    unfair = failed("starved", 1e-5, "out_of_memory", memory_limit_bytes=MIB)
    own = ranking(LEADER, bracketed("slower", 9), exhausted, unfair, failed("broken", 1e-5, "crashed"))
    assert [each.run.record.engine for each in own.failed_opponents] == ["broken"]


def test_variants_race_each_other_only_where_no_other_engine_can_run():
    variants = [ran("propaq", 1e-5, seconds, variant=name, id=name) for name, seconds in (("a", 1), ("b", 1.01))]
    assert len(ranking(*variants, failed("rival", 1e-5, "unsupported")).leaders) == 2
    assert len(ranking(*variants, bracketed("rival", 9)).leaders) == 1


def test_an_engine_with_a_known_fault_takes_no_place():
    assert [run.record.engine for run in ranking(LEADER, bracketed("mine", 0.1, fault="a fault")).order] == ["leader"]


def test_a_machine_has_a_ranking_once_any_run_on_it_has_finished_a_step():
    nothing, something = failed("rival", 1e-5, "unavailable", machine=ELSEWHERE), ran("other", 1e-5, machine=ELSEWHERE)
    assert (len(question(LEADER, nothing).rankings), question(LEADER, nothing).status) == (1, "walkover")
    both = question(LEADER, nothing, something)
    assert (len(both.rankings), both.status) == (2, "undecided")
    assert len(question(nothing).rankings) == 1


@pytest.mark.parametrize(
    ("status", "outcome"),
    [("unsupported", Outcome.CANNOT_RUN), ("interrupted", Outcome.OPEN), ("crashed", Outcome.UNFINISHED)],
)
def test_outcomes_at_one_setting(status, outcome):
    (own,) = rank_at_equal_setting(make_cells([made_up(steps=0, status=status)]))
    assert own.standings[0].outcome is outcome


WITNESS = {"witness": True, "gate": "passed", "truncates": "observable"}


def test_one_setting_asks_nothing_and_one_engines_two_settings_make_a_race():
    one_each = [made_up("one", atol=1e-5), made_up("other", atol=1e-5)]
    assert questions(make_cells(one_each)) == []
    assert [each.is_race for each in questions(make_cells([*one_each, made_up("one", atol=1e-6)]))] == [True]


@pytest.mark.parametrize(("atol", "has_errors"), [(0.0, True), (1e-6, False)])
def test_errors_outside_a_race_are_shown_only_from_a_sure_reference(atol, has_errors):
    (own,) = questions(make_cells([made_up("one", atol=1e-5, value=0.6), made_up(atol=atol, **WITNESS)]))
    assert (own.is_race, bool(own.whole_errors)) == (False, has_errors)


def test_errors_from_a_provisional_reference_are_not_quoted_elsewhere():
    (own,) = questions(make_cells([made_up(atol=1e-5, value=0.6, **WITNESS), made_up(atol=1e-6, **WITNESS)]))
    assert (len(own.whole_errors), known_errors([own])) == (2, {})
