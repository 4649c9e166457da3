"""Which run the search asks for next. Each of these rules saves time, so the order of the runs is what shows it."""

import pytest

from helpers import needs_two_cores
from simulated_engines import SimulatedEngines, by_threshold, credits


def order_of(engines):
    return [(run.record.engine, run.record.atol, run.record.repeat) for run in engines.runs]


def after(engines, name, atol):
    thresholds = engines.thresholds_of(name)
    return thresholds[thresholds.index(atol) + 1]


@pytest.mark.parametrize(
    ("error", "next_threshold"),
    [(0.99e-3, 1.6e-4), (0.33e-3, 3e-4), (1e-6, 5e-4)],
    ids=["no room", "room for three times the error", "any amount of room"],
)
def test_a_pass_is_loosened_by_the_room_that_its_error_leaves(error, next_threshold):
    engines = SimulatedEngines(error=lambda point: 1.0 if point.atol == 1e-3 else error)
    engines.search()
    assert after(engines, "monoprop", 1e-4) == next_threshold


def test_the_bracket_of_any_other_setting_is_halved():
    own = {"own": {"truncation": "size", "truncation_ladder": (100, 1000)}}
    engines = SimulatedEngines(error=lambda point: 1.0 if point.truncation < 300 else 0.99e-3, declared=own)
    engines.search(engines="own")
    assert [record.truncation for record in engines.records_of("own")][:3] == [100, 1000, 316]


def test_a_count_moves_by_one_at_least_and_is_narrow_beside_its_neighbour():
    own = {"own": {"truncation": "level", "truncation_ladder": (1, 9)}}
    engines = SimulatedEngines(error=lambda point: 1.05e-3 if point.truncation < 2 else 1e-4, declared=own)
    (run,) = engines.verdict(engines="own")["cheapest"].values()
    assert (run["truncation"], run["slack"]) == (2, 1)
    assert [record.truncation for record in engines.records_of("own")] == [1, 2, 4]


def test_a_pass_that_is_already_there_serves_as_a_guard():
    engines = SimulatedEngines(error=lambda point: 1.0 if point.atol > 3.3e-4 else 0.33e-3)
    assert credits(engines.verdict())["monoprop"] > 2.7e-4
    assert sorted(engines.thresholds_of("monoprop"))[:2] == [1e-4, 3e-4]


@pytest.mark.parametrize("second_miss", [0.15, 0.005], ids=["another value", "another step"])
def test_misses_that_differ_lie_on_no_plateau(second_miss):
    errors = {1e-3: 0.3, 1e-4: 0.2, 1e-5: second_miss}
    engines = SimulatedEngines(error=lambda point: errors.get(point.atol, 0.0), speeds={"monoprop": 0.01})
    engines.search()
    assert after(engines, "monoprop", 1e-5) == 1e-6


def test_a_step_that_would_pass_a_wall_goes_halfway_to_it_and_any_other_is_taken_whole():
    engines = SimulatedEngines(error=lambda point: 1.0 if point.atol > 2e-4 else 1e-4)
    engines.search(atol=[1e-6, 1e-7], timeout=2, skip_after_fail=False)
    engines.search(timeout=2)
    assert after(engines, "monoprop", 1e-3) == 1e-4
    engines = SimulatedEngines(error=lambda point: 1.0, speeds={"monoprop": 200})
    engines.search(timeout=2.5, output="other.jsonl")
    assert engines.thresholds_of("monoprop")[:3] == [1e-3, 1e-4, 3.2e-4]


def test_an_engine_that_passes_at_once_tries_the_hints_before_its_own_guesses():
    engines = SimulatedEngines(error=lambda point: 0.999e-3 * point.atol / 7e-3, speeds={"second": 2})
    verdict = engines.verdict(engines="first,second")
    assert len(engines.thresholds_of("second")) == 4
    assert credits(verdict)["second"] == credits(verdict)["first"]


def test_a_hint_that_an_engine_has_already_missed_beyond_is_not_followed_and_steps_grow_again():
    def error(point):
        return 1.0 if point.engine.name == "poor" and point.atol > 2e-5 else 0.999e-3 * point.atol / 7e-3

    engines = SimulatedEngines(error=error, speeds={"poor": 2})
    engines.search(engines="good,poor")
    assert engines.thresholds_of("poor")[:3] == [1e-3, 1e-4, 1e-5]


def test_no_hint_comes_from_another_kind_of_setting_or_from_an_engine_that_has_not_passed():
    def error(point):
        return 1.0 if point.engine.name == "wrong" else 1e-4 if point.bond_dimension else by_threshold(point)

    engines = SimulatedEngines(error=error, speeds={"wrong": 1e-3, "mps": 3e4})
    engines.search(engines="wrong,mps,right", memory_limit="100M")
    assert engines.thresholds_of("right")[:3] == [1e-3, 1e-4, 1e-5]


@needs_two_cores
def test_an_engine_waits_for_hints_even_if_a_job_is_free():
    engines = SimulatedEngines(speeds={"second": 2})
    engines.search(engines="first,second", jobs=2)
    assert 1e-4 not in engines.thresholds_of("second")


def test_the_leaders_are_repeated_before_an_engine_that_is_far_behind_is_credited():
    def error(point):
        return 1.01e-3 if 1e-5 < point.atol < 2e-5 else by_threshold(point)

    engines = SimulatedEngines(error=error, speeds={"first": 0.1, "second": 0.2, "far": 0.9})
    engines.search(engines="first,second,far")
    order = order_of(engines)
    assert order.index(("second", 1e-5, 2)) < order.index(("far", 1e-5, 0))


def test_with_repeats_even_an_engine_that_is_far_behind_is_guarded():
    for repeats, tightest in ((1, 1e-5), (2, 5e-6)):
        engines = SimulatedEngines(speeds={"far": 9})
        engines.search(engines="near,far", repeats=repeats, output=f"{repeats}.jsonl")
        assert min(engines.thresholds_of("far")) == tightest


def test_an_engine_that_has_had_half_the_budget_without_a_pass_gives_way():
    def error(point):
        return 1.01e-3 if point.engine.name == "wrong" else by_threshold(point) / 50

    engines = SimulatedEngines(error=error, speeds={"right": 1.1})
    engines.search(engines="wrong,right", budget=3)
    names = [name for name, _, _ in order_of(engines)][2:]
    turn = names.index("right")
    assert (turn >= 4, "wrong" in names[turn:]) == (True, True)


def test_a_guard_that_would_not_fit_in_the_budget_is_not_begun():
    engines = SimulatedEngines(speeds={"monoprop": 10})
    assert credits(engines.verdict(budget=28))["monoprop"] == 1e-5
    assert min(engines.thresholds_of("monoprop")) == 1e-5


def test_a_run_that_the_budget_stopped_is_backed_away_from_and_then_tried_again_by_the_next_command():
    engines = SimulatedEngines(error=lambda point: 1.0 if point.atol > 1e-4 else 0.0, speeds={"monoprop": 100})
    engines.search(budget=9)
    first = len(engines.runs)
    cut = next(run.record.atol for run in engines.runs if run.record.stopped_for == "budget")
    assert engines.thresholds_of("monoprop")[-1] >= cut
    assert credits(engines.verdict())["monoprop"] == pytest.approx(1e-4, rel=0.2)
    assert len(engines.runs) > first


def test_listed_settings_are_all_that_is_run_even_where_a_searched_rival_ends_elsewhere():
    engines = SimulatedEngines()
    engines.search(engines="a", atol=[8e-6])
    engines.search(engines="a,b", atol=[1e-5])
    assert set(engines.thresholds_of("b")) == {1e-5}


def test_of_listed_settings_a_one_call_engine_is_replayed_only_at_the_loosest_that_passes():
    engines = SimulatedEngines()
    engines.search(engines="propaq", atol=[1e-4, 3e-6, 1e-6])
    assert [record.atol for record in engines.records_of("propaq") if record.purpose] == [3e-6]


def test_an_engine_with_no_rival_that_can_run_is_not_repeated():
    engines = SimulatedEngines()
    assert engines.verdict(engines="monoprop,ppvm", noise="damping=0.1", atol=[1e-5])["status"] == "walkover"
    assert len(engines.runs) == 1


def test_a_distant_rival_whose_lead_is_unclear_gets_five_runs():
    def crowd(point, steps):
        for step in steps:
            step.waited_s = step.wall_s * 0.95 * (point.engine.name == "c")

    engines = SimulatedEngines(speeds={"b": 4, "c": 9}, edit=crowd)
    assert [run["repeats"] for run in engines.verdict(engines="a,b,c", atol=[1e-5])["cheapest"].values()] == [5, 3, 5]


def test_a_repeat_that_the_budget_cut_is_made_by_the_next_command():
    engines = SimulatedEngines(speeds={"slow": 4})
    engines.search(engines="quick,slow", atol=[1e-5], budget=8)
    engines.search(engines="quick,slow", atol=[1e-5])
    assert [record.repeat for record in engines.records_of("slow")] == [0, 1, 2]


@needs_two_cores
def test_witnesses_use_the_threads_that_were_asked_for_if_they_can():
    engines = SimulatedEngines(exact=False, error=lambda point: 0.0)
    engines.search(engines="ppvm", threads=2, budget=5)
    given = {run.record.engine: run.record.threads for run in engines.runs if run.record.purpose}
    assert (given["monoprop"], given["mps"]) == (2, 1)


def test_a_witness_that_never_settles_is_not_tightened_for_ever():
    def instant(point, steps):
        for step in steps:
            step.wall_s, step.peak_rss_bytes = 1e-6, 1

    engines = SimulatedEngines(exact=False, error=lambda point: 0.0, lost=lambda point: 0.1, edit=instant)
    engines.search(engines="mine", atol=[1e-3])
    assert 1e-20 < min(engines.thresholds_of("monoprop")) <= 1e-18


@pytest.mark.parametrize("steps", [1, 6])
def test_on_few_steps_only_the_leader_is_guarded_before_the_repeats(steps):
    engines = SimulatedEngines(speeds={"first": 1, "second": 2})
    engines.search(engines="first,second", steps=steps)
    before_repeats = order_of(engines)[: order_of(engines).index(("first", 1e-5, 1))]
    guarded = {name for name, atol, _ in before_repeats if atol < 1e-5}
    assert guarded == ({"first"} if steps == 1 else {"first", "second"})
