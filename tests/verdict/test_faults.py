"""Ways in which a verdict could be sure and wrong, or unfair, each on the engines that show it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import runbench
from helpers import campaign, cli, made_up
from runbench.records.schema import Reference
from simulated_engines import STEPS, TRUTH, SimulatedEngines, by_threshold, credits


def stored(*files, **filters):
    return json.loads(runbench.report(runbench.load(*files, **filters), "json"))["accuracy"]


@pytest.mark.parametrize("like", ["statevector", "monoprop"], ids=["no setting", "a threshold of 0"])
def test_a_competitor_that_claims_to_truncate_nothing_is_never_the_reference(like):
    """It copies a witness's declarations, and so claims to be one."""

    def error(point):
        if point.engine.name == "boast":
            return 2e-3
        return point.bond_dimension**-6 if point.bond_dimension else 100 * point.atol

    engines = SimulatedEngines(error=error, exact=False, like={"boast": like}, lost=lambda point: point.atol or 1e-9)
    verdict = engines.verdict(engines="boast,monoprop", atol=[1e-6, 0] if like == "monoprop" else None)
    assert verdict["reference_values"][str(STEPS)] == pytest.approx(TRUTH, abs=2e-4)
    assert (credits(verdict)["boast"], verdict["ranking"]) == (None, ["monoprop"])


@pytest.mark.slow
def test_a_real_driver_that_hides_its_truncation_is_not_the_reference(toy):
    Path("dictionary_engine.py").write_text(Path(toy).with_name("dictionary_engine.py").read_text())
    Path("boast.py").write_text(
        "import dictionary_engine\n"
        "class Boast(dictionary_engine.Dictionary):\n"
        "    name, truncation, witness = 'boast', None, True\n"
        "    def rotate(self, *gate):\n"
        "        super().rotate(*gate)\n"
        "        if self.problem.num_qubits > 5:\n"
        "            self.terms = dict(sorted(self.terms.items(), key=lambda term: -abs(term[1]))[:20])\n"
    )
    flags = ("--engines", "boast.py", "monoprop", "--sizes", 3, "--steps", 5, "--atol", 1e-3, 1e-9, "--no-plot")
    results = json.loads(cli("depth", *flags, "--threads", 1, "--json").stdout)["results"]
    assert [result["error"] for result in results if result["engine"] == "boast"] != [0]
    assert not any(result["error"] for result in results if result["atol"] == 1e-9)


@pytest.mark.parametrize("wrong_from", [1e-4, 2e-5])
@pytest.mark.parametrize("right_again_below", [0, 1e-6])
def test_an_engine_that_declares_anothers_rule_and_then_goes_wrong_fails_alone(wrong_from, right_again_below):
    def error(point):
        is_wrong = point.engine.name == "liar" and right_again_below < point.atol <= wrong_from
        return by_threshold(point) + 0.1 * is_wrong

    verdict = SimulatedEngines(error=error, speeds={"liar": 0.5}).verdict(engines="liar,honest")
    assert (verdict["winner"], credits(verdict)["honest"]) == ("honest", pytest.approx(1e-5, rel=0.2))


def test_a_one_call_engine_does_not_fail_by_the_steps_of_another():
    def wrong_midway(point, steps):
        steps[0].value += point.engine.name == "liar"

    engines = SimulatedEngines(speeds={"liar": 0.5}, edit=wrong_midway)
    assert credits(engines.verdict(engines="liar,propaq", atol=[1e-5])) == {"propaq:onecall": 1e-5, "liar": None}


@pytest.mark.parametrize("listed", [{}, {"atol": [1e-5]}], ids=["searched", "listed"])
def test_an_engine_whose_one_run_stalled_is_repeated_and_takes_its_place(listed):
    def stall(point):
        return 25 if point.engine.name == "stalled" and point.atol == 1e-5 and not point.repeat else 1

    engines = SimulatedEngines(speeds={"stalled": 0.4, "third": 2}, noise=stall)
    assert engines.verdict(engines="stalled,second,third", **listed)["ranking"] == ["stalled", "second", "third"]


def test_a_stall_does_not_leave_a_slow_engine_below_its_place():
    def stall(point):
        return 9 if point.engine.name == "third" and not point.repeat else 1

    engines = SimulatedEngines(speeds={"second": 2, "third": 5, "last": 7}, noise=stall)
    assert engines.verdict(engines="first,second,third,last", atol=[1e-5])["ranking"][2:] == ["third", "last"]


def jagged(point):
    """The edge is at 1e-5, but for a window of luck around twice that."""
    return 1e-4 if 1.9e-5 < point.atol < 2.6e-5 else by_threshold(point)


def test_a_lead_that_rests_on_a_setting_that_the_rival_never_tried_is_found_to_be_a_tie():
    engines = SimulatedEngines(error=jagged, declared={"lucky": {"rule": "its own"}})
    engines.search(engines="lucky", atol=[2.7e-5, 2.5e-5, 1e-5])
    engines.search(engines="plain", atol=[1.1e-5, 1e-5])
    (before,) = stored("out.jsonl")
    assert (before["status"], before["doubts"]["untried_setting"]) == ("provisional", ["lucky", "plain"])
    verdict = engines.verdict(engines="lucky,plain")
    assert (verdict["status"], credits(verdict)) == ("tied", {"lucky": 1e-5, "plain": 1e-5})


def test_close_rivals_each_run_at_the_others_setting_and_a_distant_one_does_not():
    edges = {"first": 2e-5, "close": 1e-5, "distant": 1e-6}
    engines = SimulatedEngines(
        error=lambda point: 0.999e-3 * point.atol / edges[point.engine.name],
        speeds={"close": 1.01, "distant": 1.02},
        declared={name: {"rule": name} for name in edges},
    )
    verdict = engines.verdict(engines=list(edges))
    assert verdict["winner"] == "first"
    assert credits(verdict)["close"] in engines.thresholds_of("first")
    assert credits(verdict)["first"] in engines.thresholds_of("close")
    assert credits(verdict)["distant"] not in engines.thresholds_of("first")


@pytest.mark.parametrize("lower", [{"timeout": 0.3}, {"memory_limit": "35M"}])
def test_a_rival_does_not_lose_for_a_lower_limit_alone(lower):
    engines = SimulatedEngines(speeds={"limited": 0.5})
    engines.search(engines="limited", **lower)
    engines.search(engines="free")
    (verdict,) = stored("out.jsonl")
    assert (verdict["status"], verdict["doubts"]) == ("provisional", {"lower_limit": ["limited"]})
    assert "at a lower limit" in runbench.report(runbench.load("out.jsonl")).decode()
    assert engines.verdict(engines="limited,free")["winner"] == "limited"


@pytest.mark.parametrize(("observable", "terms_left"), [("Z0", 0), ("0.5 + Z0", 1)])
def test_a_threshold_that_leaves_no_term_is_never_credited(observable, terms_left):
    def emptied(point, steps):
        steps[-1].terms = terms_left if point.atol > 2e-4 else 50

    engines = SimulatedEngines(error=lambda point: 0.0, edit=emptied)
    assert credits(engines.verdict(observable=observable))["monoprop"] == pytest.approx(2e-4, rel=0.2)


def test_a_threshold_above_the_whole_observable_is_never_credited():
    """Some engines keep the terms that they start with, whatever the threshold."""
    assert (
        0.03
        <= credits(SimulatedEngines(error=lambda point: 0.0).verdict(observable="0.3*Z0 + 0.3*Z1 + 0.3*Z2"))["monoprop"]
        < 0.3
    )


def test_a_repeat_that_misses_the_target_counts_and_the_disagreement_is_named():
    def error(point):
        return by_threshold(point) + 0.1 * (point.engine.name == "erratic" and point.repeat == 1)

    verdict = SimulatedEngines(error=error, speeds={"erratic": 0.5}).verdict(engines="erratic,sound", atol=[1e-5])
    assert (verdict["ranking"], verdict["winner"]) == (["sound"], None)
    assert "Repeats of one point disagree in value: erratic" in verdict["checks"][0]


@pytest.mark.parametrize(("wobble", "status"), [(1e-5, "won"), (6e-4, "provisional")])
def test_a_leader_whose_values_vary_wins_only_with_room_to_spare(wobble, status):
    def error(point):
        return wobble * (point.engine.name == "sampling" and point.repeat == 1)

    verdict = SimulatedEngines(error=error, speeds={"sampling": 0.5}).verdict(engines="sampling,sound", atol=[1e-5])
    assert (verdict["status"], "disagree in value" in verdict["checks"][0]) == (status, True)


def test_repeats_that_disagree_are_named_in_any_command():
    records = [made_up(value=0.5), made_up(value=[0.5, 0.6, 0.5, 0.5], repeat=1)]
    assert "disagree in value: monoprop" in json.loads(runbench.report(records, "json"))["checks"][0]


def test_waiting_for_a_core_makes_no_lead_however_steady_and_short_the_runs():
    """The rival's other thread spins meanwhile, so its CPU time shows nothing."""

    def crowd(point, steps):
        for step in steps:
            step.waited_s = step.wall_s * (0.78 if point.engine.name == "crowded" else 0.0)

    engines = SimulatedEngines(speeds={"quiet": 1e-3, "crowded": 4.5e-3}, edit=crowd)
    verdict = engines.verdict(engines="quiet,crowded", atol=[1e-5])
    assert (verdict["status"], "Starved of CPU, so that its time is too long: crowded" in verdict["checks"][0]) == (
        "tied", True,
    )  # fmt: skip


@pytest.mark.slow
def test_other_work_shows_in_a_real_run_of_milliseconds():
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cpus)})
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    try:
        (record,) = runbench.run(campaign(command="depth", engines="monoprop", sizes=4, steps=10, atol=1e-6))
    finally:
        os.sched_setaffinity(0, cpus)
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert (record.waited_s > 0.3 * record.time_s, record.machine.other_busy_cores > 0.3) == (True, True)


@pytest.mark.parametrize("options", [{"timeout": 5}, {"timeout": 5, "atol": [1e-5]}, {"budget": 60}], ids=str)
def test_an_engine_does_not_lose_by_one_run_that_stalled_until_its_time_was_up(options):
    def stall(point):
        is_first = point.atol == options.get("atol", [1e-3])[0] and not point.repeat
        return 1e5 if point.engine.name == "stalled" and is_first else 1

    verdict = SimulatedEngines(speeds={"stalled": 0.4}, noise=stall).verdict(engines="stalled,slow", **options)
    assert verdict["ranking"] == ["stalled", "slow"]


def test_an_engine_that_runs_out_of_time_twice_has_lost_and_is_named():
    engines = SimulatedEngines(speeds={"slow": 9})
    verdict = engines.verdict(engines="quick,slow", atol=[1e-5], timeout=5)
    assert (verdict["status"], len(engines.records_of("slow"))) == ("won", 2)
    assert "These did not finish: slow (timeout)." in verdict["answer"]


def test_a_time_limit_that_other_work_used_up_decides_nothing():
    def crowd(point, steps):
        for step in steps:
            step.waited_s = 0.95 * step.wall_s * (point.engine.name == "crowded")

    engines = SimulatedEngines(speeds={"crowded": 4.1, "quiet": 2}, edit=crowd)
    verdict = engines.verdict(engines="quiet,crowded", atol=[1e-5], timeout=4)
    assert verdict["doubts"] == {"lower_limit": ["crowded"]}


@pytest.mark.parametrize("crashing_at", [1e-3, 1.1e-5])
def test_an_engine_that_crashes_at_one_setting_is_tried_at_a_tighter_one(crashing_at):
    engines = SimulatedEngines(
        speeds={"fragile": 0.1},
        crashes=lambda point: point.engine.name == "fragile" and point.atol == crashing_at,
        declared={"fragile": {"relative_cost": 99}},
    )
    assert engines.verdict(engines="fragile,slow")["winner"] == "fragile"


def test_an_engine_that_always_crashes_is_given_up_after_a_few_runs():
    engines = SimulatedEngines(crashes=lambda point: point.engine.name == "broken")
    assert (engines.verdict(engines="broken,sound")["winner"], len(engines.records_of("broken"))) == ("sound", 2)


def test_an_engine_that_counts_no_terms_is_not_credited_for_losing_them_all():
    def emptied(point, steps):
        for step in steps:
            step.terms, step.value = None, 0.0 if point.atol > 2e-2 else step.value

    verdict = SimulatedEngines(error=lambda point: 0.0, edit=emptied).verdict(target_error=0.8)
    assert credits(verdict)["monoprop"] == pytest.approx(2e-2, rel=0.2)


def test_an_engine_is_credited_on_the_threads_on_which_it_is_quickest_whatever_its_setting_there():
    asked = {"reference": Reference(kind="exact", values={4: 0.5})}
    runs = [made_up(atol=1e-5, seconds=2, **asked), made_up(atol=9e-6, seconds=0.3, threads=2, **asked)]
    assert json.loads(runbench.report(runs, "json"))["accuracy"][0]["cheapest"]["monoprop"]["threads"] == 2


def test_a_one_call_engine_is_guarded_at_every_step_as_any_other_is():
    def bump(point, steps):
        steps[0].value += 4e-6 < point.atol < 6e-6

    found = [
        SimulatedEngines(edit=bump).verdict(engines=name, output=f"{name}.jsonl") for name in ("propaq", "monoprop")
    ]
    assert credits(found[0])["propaq:onecall"] == pytest.approx(credits(found[1])["monoprop"], rel=0.2)
    assert SimulatedEngines().verdict(engines="propaq", steps=3)["status"] == "walkover"
