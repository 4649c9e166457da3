"""The search of `accuracy`, on simulated engines."""

import json
from itertools import cycle

import pytest

import runbench
from helpers import campaign, installed, lines, needs_two_cores
from simulated_engines import STEPS, SimulatedEngines, by_threshold


def credited(report, series="monoprop", setting="atol"):
    (answer,) = report["accuracy"]
    cell = answer["cheapest"][series]
    return cell and cell[setting]


@pytest.mark.parametrize("edge", [3.7e-2, 1e-3, 8.1e-4, 1e-5, 2.9e-6, 4.4e-7])
def test_the_credited_threshold_is_within_a_fifth_of_the_edge_and_a_tighter_run_confirms_it(edge):
    engines = SimulatedEngines(error=lambda point: 0.999e-3 * point.atol / edge)
    atol = credited(engines.search())
    assert edge / 1.21 <= atol <= edge * 1.001
    assert min(record.atol for record in engines.records_of("monoprop") if record.status == "ok") <= atol / 1.8
    assert len(engines.runs) <= 13


def test_a_run_is_stopped_at_the_first_step_that_misses():
    engines = SimulatedEngines()
    engines.search()
    stopped = {record.atol: record.last_step for record in engines.records_of("monoprop") if record.status == "stopped"}
    assert stopped[1e-4] == 1
    assert all(atol > 1e-5 for atol in stopped)


def test_a_loose_threshold_that_passes_by_luck_is_not_credited():
    engines = SimulatedEngines(error=lambda point: 1e-4 if 6e-4 < point.atol < 2e-3 else by_threshold(point))
    assert credited(engines.search(steps=1)) <= 1e-5


def test_engines_of_one_rule_are_searched_once():
    installed("ppvm"), installed("paulistrings")
    engines = SimulatedEngines(speeds={"ppvm": 5})
    report = engines.search(engines="ppvm,paulistrings")
    assert credited(report, "ppvm") == credited(report, "paulistrings")
    assert {record.atol for record in engines.records_of("ppvm")} == {1e-3, credited(report, "ppvm")}


def test_engines_that_claim_one_rule_but_differ_are_searched_apart():
    installed("ppvm"), installed("paulistrings")
    engines = SimulatedEngines(error=lambda point: by_threshold(point) * (0.1 if point.engine.name == "ppvm" else 1))
    report = engines.search(engines="ppvm,paulistrings")
    assert credited(report, "ppvm") > 8e-5 > 1.01e-5 > credited(report, "paulistrings")


def test_a_hopeless_engine_is_not_refined_and_its_ratio_is_not_overstated():
    engines = SimulatedEngines(
        error=lambda point: by_threshold(point) * (1.3 if point.engine.name == "qiskit" else 1), speeds={"qiskit": 6}
    )
    report = engines.search(engines="monoprop,qiskit")
    assert len({record.atol for record in engines.records_of("qiskit")}) <= 3
    assert report["accuracy"][0]["winner"] == "monoprop"
    assert "A finer setting could cut that to" in report["answers"][0]


def test_a_one_call_variant_wins_on_the_steps_that_its_rule_shows():
    installed("propaq")
    engines = SimulatedEngines(speeds={"propaq": 0.5})
    (answer,) = engines.search(engines="monoprop,propaq")["accuracy"]
    assert (answer["winner"], answer["steps"]) == ("propaq:onecall", list(range(1, STEPS + 1)))
    assert not any(record.purpose for record in engines.records_of("propaq"))


@pytest.mark.parametrize("listed", [{}, {"atol": [1e-4, 3e-6, 1e-6]}], ids=["searched", "listed"])
def test_a_one_call_variant_alone_is_replayed_for_its_steps(listed):
    installed("propaq")
    engines = SimulatedEngines()
    report = engines.search(engines="propaq", **listed)
    replayed = [record.atol for record in engines.records_of("propaq") if record.purpose == "replay"]
    assert credited(report, "propaq:onecall") in replayed
    assert [result["purpose"] for result in report["results"]] == [None] * len(report["results"])


def test_a_bond_dimension_is_searched_like_a_threshold():
    engines = SimulatedEngines(error=lambda point: 2e-3 if point.bond_dimension < 11 else 1e-4)
    assert credited(engines.search(engines="mps"), "Aer MPS", "bond_dimension") == 11


def test_an_error_that_no_threshold_removes_ends_the_search():
    engines = SimulatedEngines(error=lambda point: 0.14 + point.atol)
    report = engines.search(cutoff=2)
    assert (credited(report), len(engines.runs) < 7) == (None, True)
    assert "--cutoff none" in report["answers"][0]


@pytest.mark.parametrize("budget", [1, 3, 10, 30])
def test_the_budget_bounds_the_search(budget):
    engines = SimulatedEngines(speeds={"qiskit": 1.2})
    report = engines.search(engines="monoprop,qiskit", budget=budget)
    assert engines.seconds <= budget + 1
    assert bool(credited(report)) or budget < 10


def test_running_out_gives_the_answer_so_far_and_says_who_is_missing():
    engines = SimulatedEngines(speeds={"qiskit": 1.2})
    report = engines.search(engines="monoprop,qiskit", atol=[1e-5], budget=1.3)
    assert "That is the answer so far: Qiskit pauli-prop" in report["answers"][0]


def test_a_setting_beyond_the_time_limit_is_backed_away_from():
    engines = SimulatedEngines(error=lambda point: 1.0 if point.atol > 5e-5 else 0.0)
    assert 4e-5 < credited(engines.search(timeout=0.6)) <= 5e-5


def test_a_finished_search_is_resumed_without_a_run_or_a_write():
    engines = SimulatedEngines(speeds={"qiskit": 3})
    first = engines.search(engines="monoprop,qiskit")
    stored, runs = lines(), len(engines.runs)
    assert engines.search(engines="monoprop,qiskit")["answers"] == first["answers"]
    assert (lines(), len(engines.runs)) == (stored, runs)
    asked = campaign(command="accuracy", engines="monoprop,qiskit", sizes=4, steps=STEPS)
    assert not any(planned.runs for planned in runbench.plan(asked))


def test_a_search_that_ran_out_goes_on_from_its_records():
    engines = SimulatedEngines()
    engines.search(budget=0.5)
    assert credited(engines.search()) == credited(SimulatedEngines().search(output="whole.jsonl"))
    finished = [record.atol for record in engines.records_of("monoprop") if record.status == "ok"]
    assert len(finished) == len(set(finished))


def test_a_run_that_was_stopped_for_one_target_is_run_again_for_a_looser_one():
    engines = SimulatedEngines()
    engines.search()
    assert credited(engines.search(target_error=1.01e-2)) == 1e-4


@needs_two_cores
def test_two_jobs_search_side_by_side():
    engines = SimulatedEngines(speeds={"qiskit": 1.6})
    report = engines.search(engines="monoprop,qiskit", jobs=2)
    assert any(run.beside for run in engines.runs[2:])
    assert report["accuracy"][0]["winner"] == "monoprop, 2 jobs"


def test_one_unlucky_run_does_not_decide():
    def noise(point):
        return 2.98 if point.engine.name == "qiskit" and point.repeat == 0 else 1.02

    engines = SimulatedEngines(noise=noise)
    report = engines.search(engines="monoprop,qiskit", atol=[1e-5])
    (answer,) = report["accuracy"]
    assert (answer["winner"], len(answer["too_close"]), len(engines.runs)) == (None, 2, 10)
    assert "too close to call" in report["answers"][0]


def test_a_wide_lead_takes_three_repeats_and_is_given_with_its_range():
    wobble = cycle([1.0, 1.1, 0.95])
    engines = SimulatedEngines(speeds={"qiskit": 3}, noise=lambda point: next(wobble))
    report = engines.search(engines="monoprop,qiskit", atol=[1e-5])
    assert (report["accuracy"][0]["winner"], len(engines.runs)) == ("monoprop", 6)
    assert "over 3 repeats" in report["answers"][0]


def test_repeats_go_to_the_settings_that_a_search_ends_on():
    engines = SimulatedEngines()
    atol = credited(engines.search(repeats=4))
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
    engines = SimulatedEngines(error=lambda point: 99.9 * point.atol / 7)
    assert credited(engines.search(observable="1e6*Z4", target_error=1e3)) == pytest.approx(70, rel=0.2)


def test_an_engine_that_never_finishes_its_first_run_leaves_the_others_their_turn():
    report = SimulatedEngines(speeds={"qiskit": 2e3}).search(engines="qiskit,monoprop", budget=15, target_error=1e-2)
    assert credited(report) == pytest.approx(1e-4, rel=0.2)


def test_a_given_reference_that_an_exact_engine_misses_is_questioned():
    report = SimulatedEngines(error=lambda point: 0.0).search(engines="statevector", reference=0.9)
    assert "Check the given reference. With no truncation, Aer statevector gives 0.5." in report["answers"][0]
