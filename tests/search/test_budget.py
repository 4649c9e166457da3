"""A search that its budget cuts short says so, and spends what it has on the verdict."""

import pytest

import runbench
from simulated_engines import SimulatedEngines, by_threshold, credits


def result_of(engine):
    table = runbench.report(runbench.load("out.jsonl"), "md", columns="result").decode()
    return next(line for line in table.splitlines() if line.startswith(f"| {engine} |")).split(" | ")[-1].rstrip(" |")


def states():
    return {status.state for status in runbench.status("out.jsonl")}


@pytest.mark.parametrize("budget", [0.15, 0.5, 1, 2, 3, 5, 8, 12])
def test_a_search_that_was_cut_names_no_winner_that_the_whole_search_would_not(budget):
    def error(point):
        return by_threshold(point) / (4 if point.engine.name == "late" else 1)

    engines = SimulatedEngines(error=error, speeds={"late": 1.2})
    cut = engines.verdict(engines="early,late", budget=budget)
    assert engines.seconds <= budget + 0.5
    if cut["status"] != "won":
        assert (cut["winner"], "missing" in states(), "budget ran out" in cut["answer"]) == (None, True, True)
        assert cut["status"] == "undecided" or ("so far" in cut["answer"] and not cut["decided"])
    assert cut["winner"] in (None, "late")
    assert (engines.verdict(engines="early,late")["winner"], states()) == ("late", {"done"})


def test_an_engine_that_never_got_its_turn_is_not_said_to_have_missed():
    verdict = SimulatedEngines().verdict(engines="first,second", atol=[1e-5], budget=1.05)
    assert (verdict["status"], verdict["doubts"], verdict["ranking"]) == (
        "provisional", {"open_rival": ["second"]}, ["first"],
    )  # fmt: skip
    assert (result_of("first"), result_of("second")) == ("reached (provisional)", "not run")


def test_a_place_that_rests_on_one_run_is_provisional_and_the_repeat_is_missing():
    verdict = SimulatedEngines(speeds={"slow": 4}).verdict(engines="quick,slow", atol=[1e-5], budget=8)
    assert (verdict["status"], verdict["doubts"], verdict["winner"]) == ("provisional", {"single_run": ["slow"]}, None)
    assert "the place of slow rests on a single run" in verdict["answer"]
    missing = [status.point for status in runbench.status("out.jsonl") if status.state == "missing"]
    assert [point.split()[0] for point in missing] == ["slow"]


def test_a_slow_engine_is_stopped_early_enough_for_the_others_to_be_repeated():
    verdict = SimulatedEngines(speeds={"second": 2, "slow": 11}).verdict(engines="first,second,slow", budget=40)
    assert (verdict["status"], verdict["ranking"], result_of("slow")) == ("won", ["first", "second"], "open")


def test_an_engine_that_never_finishes_its_first_run_leaves_the_others_their_turn():
    verdict = SimulatedEngines(speeds={"qiskit": 2e3}).verdict(engines="qiskit,monoprop", budget=15, target_error=1e-2)
    assert credits(verdict)["monoprop"] == pytest.approx(1e-4, rel=0.2)


def test_an_engine_that_goes_ahead_and_never_passes_gives_way():
    engines = SimulatedEngines(
        error=lambda point: 1.01e-3 + point.atol if point.engine.name == "faulty" else by_threshold(point) / 10,
        speeds={"faulty": 0.9},
    )
    assert credits(engines.verdict(engines="faulty,honest", budget=8))["honest"] == pytest.approx(1e-4, rel=0.2)


def test_a_lone_engine_may_spend_most_of_the_budget_on_one_run():
    assert credits(SimulatedEngines(speeds={"monoprop": 10}).verdict(budget=14))["monoprop"] == 1e-5


def test_a_search_that_ran_out_goes_on_without_running_anything_twice():
    engines = SimulatedEngines()
    engines.search(budget=0.5)
    assert credits(engines.verdict()) == credits(SimulatedEngines().verdict(output="whole.jsonl"))
    finished = [record.atol for record in engines.records_of("monoprop") if record.status == "ok"]
    assert len(finished) == len(set(finished))
