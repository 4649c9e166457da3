"""The search of `accuracy`, on simulated engines."""

import json
from itertools import cycle

import pytest

import runbench
from helpers import campaign, lines, needs_two_cores
from simulated_engines import STEPS, SimulatedEngines, by_threshold, credits


def with_edge_at(edge):
    return lambda point: 0.999e-3 * point.atol / edge


def by_engine(**errors):
    """Any other engine has its edge at 1e-5."""
    return lambda point: errors.get(point.engine.name, by_threshold)(point)


@pytest.mark.parametrize("edge", [3.7e-2, 1e-3, 8.1e-4, 1e-5, 2.9e-6, 4.4e-7])
def test_the_credited_threshold_is_within_a_fifth_of_the_edge_and_a_tighter_run_confirms_it(edge):
    engines = SimulatedEngines(error=with_edge_at(edge))
    atol = credits(engines.verdict())["monoprop"]
    assert edge / 1.21 <= atol <= edge * 1.001
    assert min(record.atol for record in engines.records_of("monoprop") if record.status == "ok") <= atol / 1.8
    assert len(engines.runs) <= 11


def test_a_run_is_stopped_at_the_first_step_that_misses():
    engines = SimulatedEngines()
    engines.search()
    stopped = {record.atol: record for record in engines.records_of("monoprop") if record.status == "stopped"}
    assert (stopped[1e-4].last_step, stopped[1e-4].stopped_for) == (1, "miss")
    assert all(atol > 1e-5 for atol in stopped)


@pytest.mark.parametrize(
    ("first_error", "second_threshold"),
    [(5e-2, 1e-4), (1.6e-3, 2.5e-4), (1.1e-3, 5.7e-4)],
    ids=["an early miss", "a late miss", "a narrow miss at the last step"],
)
def test_the_nearer_a_pass_seems_the_shorter_is_the_step_towards_it(first_error, second_threshold):
    engines = SimulatedEngines(error=lambda point: first_error * point.atol / 1e-3)
    engines.search()
    assert engines.thresholds_of("monoprop")[1] == second_threshold


def test_a_step_is_shortened_where_the_whole_one_would_not_fit_in_the_budget():
    engines = SimulatedEngines(speeds={"monoprop": 100})
    engines.search(budget=5)
    assert engines.thresholds_of("monoprop")[:2] == [1e-3, 2.8e-4]


def test_errors_that_are_no_guide_do_not_prolong_the_search():
    engines = SimulatedEngines(error=lambda point: 0.99e-3 if point.atol < 9e-4 else 1.0)
    assert 7.5e-4 <= credits(engines.verdict())["monoprop"] < 9e-4
    assert len(engines.runs) <= 9


def test_a_loose_threshold_that_passes_by_luck_is_not_credited():
    engines = SimulatedEngines(error=lambda point: 1e-4 if 2e-4 < point.atol < 2e-3 else by_threshold(point))
    assert credits(engines.verdict(steps=1))["monoprop"] <= 1e-5
    assert engines.thresholds_of("monoprop")[:3] == [1e-3, 3.3e-4, 1.3e-4]


def test_a_pass_far_beyond_the_credit_is_no_guard():
    engines = SimulatedEngines(error=lambda point: 1.0 if point.atol > 9e-4 or 3e-4 < point.atol < 4.6e-4 else 1e-4)
    engines.search(atol=[1e-3, 8.9e-4, 1e-5])
    assert credits(engines.verdict())["monoprop"] <= 3e-4


def test_an_exact_pass_needs_no_guard():
    engines = SimulatedEngines(error=lambda point: 0.0)
    assert engines.verdict(steps=1)["status"] == "walkover"
    assert min(engines.thresholds_of("monoprop")) == 1e-3


def test_an_engine_of_the_same_rule_runs_only_at_the_ends_of_the_quickest_ones_bracket():
    engines = SimulatedEngines(
        error=by_engine(other=with_edge_at(3e-5)), speeds={"slow": 5, "other": 1.5}, declared={"other": {"rule": "own"}}
    )
    verdict = engines.verdict(engines="slow,quick,other")
    assert credits(verdict)["slow"] == credits(verdict)["quick"] == 1e-5
    assert engines.thresholds_of("slow") == [1e-3, 1.1e-5, 1e-5]


def test_a_hint_comes_from_an_engine_that_declares_the_same_rule():
    edge = with_edge_at(7e-6)
    engines = SimulatedEngines(
        error=by_engine(second=edge, third=edge),
        speeds={"second": 1.1, "third": 9},
        declared={"first": {"rule": "own"}},
    )
    verdict = engines.verdict(engines="first,second,third")
    assert engines.thresholds_of("third")[2:] == [credits(verdict)["second"]]


def test_an_engine_that_just_misses_at_a_hint_takes_a_short_step():
    engines = SimulatedEngines(error=by_engine(slow=lambda point: float(point.atol > 8e-6)), speeds={"slow": 9})
    engines.search(engines="quick,slow")
    assert engines.thresholds_of("slow") == [1e-3, 1.1e-5, 1e-5, 6.3e-6]


def test_the_cheapest_engine_by_its_first_run_and_its_declared_cost_goes_ahead():
    engines = SimulatedEngines(speeds={"costly": 0.5}, declared={"costly": {"relative_cost": 6.0}})
    engines.search(engines="costly,cheap")
    assert (1e-4 in engines.thresholds_of("cheap"), 1e-4 in engines.thresholds_of("costly")) == (True, False)


def test_engines_that_claim_one_rule_but_differ_each_find_their_own_setting():
    verdict = SimulatedEngines(error=by_engine(ppvm=with_edge_at(1e-4))).verdict(engines="ppvm,paulistrings")
    assert credits(verdict)["ppvm"] > 8e-5 > 1.01e-5 > credits(verdict)["paulistrings"]


def test_an_engine_that_is_far_behind_is_not_refined_and_its_ratio_is_not_overstated():
    engines = SimulatedEngines(error=by_engine(qiskit=with_edge_at(1e-5 / 1.3)), speeds={"qiskit": 6})
    verdict = engines.verdict(engines="monoprop,qiskit")
    assert (verdict["winner"], len(engines.thresholds_of("qiskit"))) == ("monoprop", 4)
    assert "A finer setting could cut that to 5.5×" in verdict["answer"]


def test_a_one_call_variant_wins_on_the_steps_that_its_rule_shows():
    engines = SimulatedEngines(speeds={"propaq": 0.5})
    verdict = engines.verdict(engines="monoprop,propaq")
    assert (verdict["winner"], verdict["steps"]) == ("propaq:onecall", list(range(1, STEPS + 1)))
    assert not any(record.purpose for record in engines.records_of("propaq"))


@pytest.mark.parametrize("listed", [{}, {"atol": [1e-4, 3e-6, 1e-6]}], ids=["searched", "listed"])
def test_a_one_call_variant_alone_is_replayed_for_its_steps(listed):
    engines = SimulatedEngines()
    report = engines.search(engines="propaq", **listed)
    replayed = [record.atol for record in engines.records_of("propaq") if record.purpose == "replay"]
    assert credits(report["accuracy"][0])["propaq:onecall"] in replayed
    assert max(replayed) <= 1e-5
    assert [result["purpose"] for result in report["results"]] == [None] * len(report["results"])


@pytest.mark.parametrize("name", ["mps", "copy"])
@pytest.mark.parametrize("edge", [1, 11, 70])
def test_a_bond_dimension_is_searched_through_a_plateau_under_any_name(name, edge):
    engines = SimulatedEngines(
        error=lambda point: 2e-3 if point.bond_dimension < edge else 1e-4, speeds={name: 1e-3}, like={"copy": "mps"}
    )
    (bond,) = credits(engines.verdict(engines=name), "bond_dimension").values()
    assert edge <= bond <= 1.07 * edge


@pytest.mark.parametrize("ladder", [(10, 100), (0.1, 0.01)], ids=["a count", "smaller is tighter"])
def test_a_setting_of_the_drivers_own_is_searched_either_way(ladder):
    edge = 4321 if ladder[0] == 10 else 4.3e-4
    engines = SimulatedEngines(
        error=lambda point: float(point.truncation < edge if edge > 1 else point.truncation > edge),
        declared={"own": {"truncation": "size", "truncation_ladder": ladder}},
    )
    assert credits(engines.verdict(engines="own"), "truncation")["own"] == pytest.approx(edge, rel=0.2)


def test_a_setting_that_never_misses_is_not_loosened_for_ever():
    own = {"truncation": "size", "truncation_ladder": (0.5, 1.5)}
    engines = SimulatedEngines(error=lambda point: 0.0, declared={"own": own})
    assert credits(engines.verdict(engines="own"), "truncation")["own"] == pytest.approx(0.5e-17, rel=0.01, abs=0)


def test_a_plateau_is_crossed_in_long_steps_and_ends_only_with_double_precision():
    def keep_small(point, steps):
        for step in steps:
            step.wall_s, step.peak_rss_bytes = 1e-3, 1

    engines = SimulatedEngines(error=lambda point: 0.14, edit=keep_small)
    verdict = engines.verdict(cutoff=2)
    assert (credits(verdict), verdict["status"], verdict["decided"]) == ({"monoprop": None}, "undecided", True)
    assert engines.thresholds_of("monoprop")[:5] == [1e-3, 1e-4, 1e-5, 1e-7, 1e-9]
    assert 1e-21 <= min(engines.thresholds_of("monoprop")) <= 1e-19
    assert "--cutoff none" in verdict["answer"]


def test_a_search_goes_on_beyond_a_plateau():
    engines = SimulatedEngines(error=lambda point: 4e-3 if point.atol > 2e-7 else 0.0, speeds={"monoprop": 0.01})
    assert credits(engines.verdict())["monoprop"] == pytest.approx(2e-7, rel=0.2)


def test_a_setting_beyond_the_time_limit_is_backed_away_from():
    engines = SimulatedEngines(error=lambda point: 1.0 if point.atol > 5e-5 else 0.0)
    assert 4e-5 < credits(engines.verdict(timeout=0.6))["monoprop"] <= 5e-5


def test_a_first_run_beyond_the_time_limit_is_followed_by_a_looser_one():
    engines = SimulatedEngines(error=with_edge_at(2e-2), speeds={"monoprop": 100})
    assert credits(engines.verdict(timeout=0.6))["monoprop"] == pytest.approx(2e-2, rel=0.2)


def test_an_engine_that_hits_its_limit_close_to_a_miss_has_lost():
    engines = SimulatedEngines(error=by_engine(wrong=lambda point: 1.0), speeds={"wrong": 0.01})
    verdict = engines.verdict(engines="right,wrong", memory_limit="100M")
    assert (verdict["status"], verdict["ranking"]) == ("won", ["right"])
    assert len(engines.thresholds_of("wrong")) <= 7


def test_an_engine_is_not_waited_for_beyond_thirty_times_the_quickest():
    engines = SimulatedEngines(speeds={"slow": 100})
    verdict = engines.verdict(engines="quick,slow", budget=6000)
    assert (verdict["status"], credits(verdict)["slow"]) == ("won", None)
    assert 25 < max((record.time_s or 0) + (record.unfinished_s or 0) for record in engines.records_of("slow")) < 35
    runs = len(engines.runs)
    engines.search(engines="quick,slow", budget=6000)
    assert (len(engines.runs), {status.state for status in runbench.status("out.jsonl")}) == (runs, {"done"})


def test_an_engine_is_always_waited_for_as_long_as_the_suites_time_limit():
    engines = SimulatedEngines(speeds={"quick": 0.01, "slow": 10})
    assert credits(engines.verdict(engines="quick,slow"))["slow"] == 1e-5


def test_a_finished_search_is_resumed_without_a_run_or_a_write():
    engines = SimulatedEngines(speeds={"qiskit": 3})
    first = engines.search(engines="monoprop,qiskit")
    stored, runs = lines(), len(engines.runs)
    assert engines.search(engines="monoprop,qiskit")["answers"] == first["answers"]
    assert (lines(), len(engines.runs)) == (stored, runs)
    asked = campaign(command="accuracy", engines="monoprop,qiskit", sizes=2, steps=STEPS)
    assert not any(planned.runs for planned in runbench.plan(asked))


def test_a_run_that_was_stopped_for_one_target_is_run_again_for_a_looser_one():
    engines = SimulatedEngines()
    engines.search()
    assert credits(engines.verdict(target_error=1.01e-2))["monoprop"] == pytest.approx(1e-4, rel=0.1)


@needs_two_cores
def test_two_jobs_search_side_by_side_once_there_are_hints():
    engines = SimulatedEngines(speeds={"second": 1.6, "third": 1.8})
    assert engines.verdict(engines="first,second,third", jobs=2)["winner"] == "first, 2 jobs"
    assert any(run.beside and not run.record.repeat for run in engines.runs[3:])
    assert 1e-4 not in engines.thresholds_of("second")


def test_one_unlucky_run_does_not_decide():
    def noise(point):
        return 2.98 if point.engine.name == "qiskit" and point.repeat == 0 else 1.02

    engines = SimulatedEngines(noise=noise)
    verdict = engines.verdict(engines="monoprop,qiskit", atol=[1e-5])
    assert (verdict["status"], verdict["winner"], len(verdict["too_close"]), len(engines.runs)) == ("tied", None, 2, 10)
    assert "too close to call" in verdict["answer"]


def test_a_wide_lead_takes_three_repeats_and_is_given_with_its_range():
    wobble = cycle([1.0, 1.1, 0.95])
    engines = SimulatedEngines(speeds={"qiskit": 3}, noise=lambda point: next(wobble))
    verdict = engines.verdict(engines="monoprop,qiskit", atol=[1e-5])
    assert (verdict["winner"], len(engines.runs)) == ("monoprop", 6)
    assert "over 3 repeats" in verdict["answer"]


@pytest.mark.parametrize(
    ("speeds", "repeats"),
    [
        ({"b": 5, "c": 9}, [3, 3, 2]),
        ({"b": 2, "c": 2.9}, [3, 3, 3]),
        ({"b": 1.3, "c": 3.1}, [5, 5, 2]),
    ],
)
def test_repeats_go_to_the_runner_up_and_to_close_rivals_and_more_to_a_narrow_lead(speeds, repeats):
    engines = SimulatedEngines(speeds=speeds)
    assert [run["repeats"] for run in engines.verdict(engines="a,b,c", atol=[1e-5])["cheapest"].values()] == repeats


def test_repeats_take_turns_in_a_changing_order():
    engines = SimulatedEngines(speeds={"b": 1.01})
    engines.search(engines="a,b", atol=[1e-5])
    assert "".join(run.record.engine for run in engines.runs) == "ab" + "ba" + "ab" + "ba" + "ab"


def test_repeats_go_to_the_settings_that_a_search_ends_on():
    engines = SimulatedEngines()
    atol = credits(engines.verdict(repeats=4))["monoprop"]
    assert [record.atol for record in engines.records_of("monoprop") if record.repeat] == [atol] * 3


def test_each_sweep_is_judged_by_its_own_target():
    shared = {"command": "accuracy", "engines": "monoprop", "steps": STEPS, "threads": 1}
    sweeps = [
        runbench.Sweep(sizes=size, target_error=target, **shared) for size, target in ((2, 1e-2), (3, 1e-3), (3, 0.1))
    ]
    SimulatedEngines().run(runbench.Campaign(sweeps=sweeps, output="out.jsonl"))
    answers = json.loads(runbench.report(runbench.load("out.jsonl"), "json"))["accuracy"]
    found = [(each["size"], each["target_error"], each["cheapest"]["monoprop"]["atol"]) for each in answers]
    assert found == [
        (size, target, pytest.approx(target / 100, rel=0.2))
        for size, target in (("2x2", 1e-2), ("3x3", 1e-3), ("3x3", 0.1))
    ]


def test_a_large_observable_is_searched_at_its_own_scale():
    def count_terms(point, steps):
        steps[-1].terms = round(1e6 / point.atol)

    engines = SimulatedEngines(error=lambda point: 99.9 * point.atol / 7, edit=count_terms)
    assert credits(engines.verdict(observable="1e6*Z3", target_error=1e3))["monoprop"] == pytest.approx(70, rel=0.2)


def test_a_given_reference_that_an_exact_witness_misses_is_questioned():
    verdict = SimulatedEngines(error=lambda point: 0.0).verdict(engines="statevector", reference=0.9)
    assert "Check the given reference. With no truncation, Aer statevector gives 0.5." in verdict["answer"]
    assert "A given reference cannot be right" in verdict["checks"][0]
