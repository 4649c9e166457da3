"""Where there is no exact reference: which witnesses run, how far, and at whose expense."""

import json

import pytest

import runbench
from helpers import cli, run
from simulated_engines import TRUTH, SimulatedEngines, credits


def converging(point):
    if point.bond_dimension:
        return 10.0 / point.bond_dimension**4
    return 100 * point.atol + (0.14 if point.cutoff else 0)


def falling(point):
    return point.atol or point.bond_dimension**-4.0


def witnessed(error=converging, lost=falling, **options):
    return SimulatedEngines(error=error, lost=lost, exact=False, **options)


def evidence_of(engines):
    records = [run.record for run in engines.runs if run.record.purpose == "evidence"]
    return [(record.engine_spec, record.atol or record.bond_dimension) for record in records]


def seconds_of(engines, spec):
    records = [run.record for run in engines.runs if (run.record.engine_spec, run.record.purpose) == (spec, "evidence")]
    return sum(record.time_s or 0 for record in records)


def test_evidence_of_two_kinds_is_gathered_stored_and_named():
    verdict = witnessed().verdict(engines="mine")
    assert abs(verdict["reference_values"]["6"] - TRUTH) < verdict["uncertainty"] <= 2e-4
    assert (verdict["source"], verdict["status"]) == ("confirmed", "walkover")
    assert {each["truncates"] for each in verdict["evidence"]} == {"observable", "state"}
    stored = json.loads(runbench.report(runbench.load("out.jsonl"), "json"))
    assert (stored["answers"], {result["engine"] for result in stored["results"]}) == ([verdict["answer"]], {"mine"})


def test_a_finished_search_gathers_no_more_when_it_is_resumed():
    engines = witnessed(speeds={"monoprop": 8}, error=lambda point: 8 * converging(point))
    first, runs = engines.verdict(engines="mine", budget=200), len(engines.runs)
    assert 2e-4 < first["uncertainty"] < 1e-3
    assert (engines.verdict(engines="mine", budget=200)["answer"], len(engines.runs)) == (first["answer"], runs)
    assert {status.state for status in runbench.status("out.jsonl")} == {"done"}


def test_gathering_stops_as_soon_as_a_witness_has_lost_nothing():
    def prove(point, steps):
        steps[-1].error_bound = 0.0 if point.engine.name == "mps" else None

    engines = witnessed(error=lambda point: 100 * (point.atol or 0), edit=prove)
    assert engines.verdict(engines="mine")["reference"] == "exact"
    assert evidence_of(engines)[-1] == ("mps:canonical", 4)
    assert len(evidence_of(engines)) <= 2


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ({}, {"monoprop", "mps:canonical", "mpo:heisenberg", "mpo:schrodinger"}),
        ({"noise": "damping=0.1"}, {"paulistrings", "mpo:heisenberg", "mpo:schrodinger"}),
        ({"quantity": "autocorrelation"}, {"monoprop", "mpo:heisenberg", "mpo:schrodinger"}),
    ],
    ids=["pure", "noisy", "autocorrelation"],
)
def test_the_cheapest_witness_of_each_kind_that_fits_is_heard_whoever_competes(question, expected):
    engines = witnessed()
    assert engines.verdict(engines="ppvm", **question)["source"] == "confirmed"
    assert {spec for spec, _ in evidence_of(engines)} == expected


def test_a_witness_that_another_of_its_kind_has_overtaken_gets_less_of_the_budget():
    def error(point):
        return 10.0 / point.bond_dimension ** (1 if point.engine.name == "mpo" else 2) if not point.atol else 0.2

    engines = witnessed(error=error, lost=lambda point: falling(point) if not point.atol else 0.9)
    engines.search(engines="mine", budget=100)
    assert seconds_of(engines, "mps:canonical") > 3 * seconds_of(engines, "mpo:schrodinger") > 0


def test_a_witness_that_loses_nothing_more_is_not_run_further():
    engines = witnessed(error=lambda point: 0.0 if point.atol else 0.3, lost=lambda point: 0.0 if point.atol else 0.9)
    engines.search(engines="mine", budget=30)
    assert [setting for spec, setting in evidence_of(engines) if spec == "monoprop"] == [1e-3, 3e-4, 1e-4]


def test_a_witness_that_crashes_leaves_the_others_to_decide():
    engines = witnessed(crashes=lambda point: point.engine.name == "mps" and point.bond_dimension > 4)
    assert engines.verdict(engines="mine")["source"] == "confirmed"
    assert [setting for spec, setting in evidence_of(engines) if spec == "mps:canonical"] == [4, 8]


def test_a_filter_on_engines_changes_neither_the_reference_nor_a_one_call_runs_steps():
    whole = witnessed().verdict(engines="monoprop,propaq")
    records = runbench.load("out.jsonl", engines="propaq", keep_evidence=True)
    (alone,) = json.loads(runbench.report(records, "json"))["accuracy"]
    assert (alone["uncertainty"], credits(alone)) == (
        whole["uncertainty"], {"propaq:onecall": credits(whole)["propaq:onecall"]},
    )  # fmt: skip


def test_a_cutoffs_bias_is_no_part_of_the_reference():
    engines = witnessed()
    verdict = engines.verdict(cutoff=2, atol=[1e-4, 1e-5, 1e-6])
    assert (verdict["decided"], verdict["cheapest"]) == (True, {"monoprop": None})
    assert {run.record.cutoff for run in engines.runs if run.record.purpose} == {None}


def test_a_hard_problem_gets_a_provisional_ranking_in_its_budget_and_is_told_what_it_would_take():
    def error(point):
        return 30 * point.atol if point.atol else 0.3 / point.bond_dimension**0.5

    engines = witnessed(error=error, speeds={"slow": 2})
    verdict = engines.verdict(engines="quick,slow", budget=40)
    assert (verdict["status"], verdict["ranking"], list(verdict["doubts"])) == (
        "provisional", ["quick", "slow"], ["reference"],
    )  # fmt: skip
    _, needs = verdict["answer"].split("It would take a --reference, or the budget and limits for ")
    assert "NumPy MPS:canonical at bond dimension" in needs
    assert 24 < engines.seconds <= 40.5


def test_what_it_would_take_is_forecast_for_a_threshold():
    engines = witnessed(
        error=lambda point: 1e3 * point.atol if point.atol else 0.3 * (point.engine.name == "mpo"),
        lost=lambda point: 0.9 if point.engine.name == "mpo" else falling(point),
    )
    needs = engines.verdict(engines="mine", budget=20)["answer"].partition("It would take")[2]
    assert ("monoprop at threshold" in needs, "(about " in needs) == (True, True)


def test_an_engine_that_is_no_witness_is_never_the_reference_however_it_converges():
    engines = witnessed(error=lambda point: 0.05 if point.engine.name == "peps" else 0.3, lost=lambda point: 0.9)
    verdict = engines.verdict(engines="peps", bond_dimension=[2, 4, 8, 16], budget=9)
    assert (verdict["decided"], verdict["cheapest"]) == (False, {"quimb PEPS": None})


def test_a_small_observable_is_decided_at_its_own_scale():
    def shrink(point, steps):
        for step in steps:
            step.value *= 1e-7

    verdict = witnessed(edit=shrink).verdict(observable="1e-7*Z3", target_error=1e-10)
    assert (verdict["decided"], verdict["uncertainty"] < 1e-10) == (True, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "last_value"),
    [
        ("--model hubbard --sizes 22 --set dt=0.001 --steps 300 --atol 1e-2 3e-3 1e-3", 0.8382),
        ("--sizes 6x5 --observable Z14*Z15 --steps 12 --cutoff 2 --atol 1e-4 1e-5 1e-6 1e-7", 0.93662),
    ],
    ids=["tiny steps and a constant", "a cutoff"],
)
def test_real_runs_that_agree_on_a_wrong_value_are_not_credited(options, last_value):
    limits = ("--engines", "monoprop", "--threads", 1, "--memory-limit", "2G", "--no-plot", "--json")
    (answer,) = json.loads(cli("accuracy", *options.split(), "--target-error", 1e-2, *limits).stdout)["accuracy"]
    assert (answer["decided"], answer["cheapest"]) == (True, {"monoprop": None})
    assert list(answer["reference_values"].values())[-1] == pytest.approx(last_value, abs=answer["uncertainty"] + 1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(("damping", "qubits"), [(1e-3, 30), (5e-5, 1)])
def test_damping_below_every_early_threshold_is_not_taken_for_none(damping, qubits):
    """These Clifford steps only permute the qubits, so each Z of |1…1⟩ decays as if alone."""
    records = run(
        command="accuracy",
        model="xxz",
        sizes=30,
        steps=20,
        set=["dt=pi/4", "delta=1"],
        noise={"damping": damping},
        observable=" + ".join(f"{1 / qubits}*Z{site}" for site in range(qubits)),
        initial_state="1" * 30,
        engines="paulistrings",
        memory_limit="1G",
        budget=60,
    )
    (answer,) = json.loads(runbench.report(records, "json"))["accuracy"]
    assert answer["decided"]
    assert abs(answer["reference_values"]["20"] - (1 - 2 * (1 - damping) ** 20)) <= answer["uncertainty"] + 1e-12


@pytest.mark.slow
def test_evidence_under_damping_needs_no_more_memory_than_its_terms():
    free_fermions = {"model": "xxz", "sizes": 30, "steps": 12, "set": ["dt=0.4", "delta=0"], "noise": "damping=0.01"}
    records = run(command="accuracy", engines="paulistrings", memory_limit="300M", budget=25, **free_fermions)
    evidence = [record for record in records if record.purpose == "evidence"]
    assert (evidence[0].status, evidence[0].steps[-1].kept_norm) == ("ok", pytest.approx(1, abs=0.1))
