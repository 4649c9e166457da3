"""Where there is no exact reference: what is gathered, and what is concluded from it."""

import json

import pytest

import runbench
from helpers import cli, installed, made_up, run
from simulated_engines import TRUTH, SimulatedEngines


def converging(point):
    if point.bond_dimension:
        return 10.0 / point.bond_dimension**4
    return 100 * point.atol + (0.14 if point.cutoff else 0)


def estimated(error=converging, lost=lambda point: 0.0, **options):
    engines = SimulatedEngines(error=error, lost=lost, exact=False)
    report = engines.search(**options)
    return engines, report["accuracy"][0], report["answers"][0]


def test_evidence_of_two_methods_is_gathered_stored_and_named():
    _, answer, sentence = estimated()
    assert abs(answer["reference_values"]["6"] - TRUTH) < answer["uncertainty"] < 4e-4
    assert {each["method"] for each in answer["evidence"]} >= {"propagation", "matrix product state"}
    assert "NumPy MPS at bond dimension" in sentence
    assert "monoprop at threshold" in sentence
    stored = json.loads(runbench.report(runbench.load("out.jsonl"), "json"))
    assert (stored["answers"], {result["engine"] for result in stored["results"]}) == ([sentence], {"monoprop"})


def test_a_filter_on_engines_changes_neither_the_reference_nor_a_one_call_runs_steps():
    installed("propaq")
    _, whole, _ = estimated(engines="monoprop,propaq")
    (alone,) = json.loads(cli("report", "out.jsonl", "--engines", "propaq", "--format", "json").stdout)["accuracy"]
    assert (alone["uncertainty"], list(alone["cheapest"])) == (whole["uncertainty"], ["propaq:onecall"])
    assert alone["cheapest"]["propaq:onecall"]["atol"] == whole["cheapest"]["propaq:onecall"]["atol"]


def test_a_cutoffs_bias_is_no_part_of_the_reference():
    engines, answer, _ = estimated(cutoff=2, atol=[1e-4, 1e-5, 1e-6])
    assert (answer["decided"], answer["cheapest"]) == (True, {"monoprop": None})
    assert {run.record.cutoff for run in engines.runs if run.record.purpose} == {None}


def test_runs_that_agree_because_they_lost_their_norm_decide_nothing():
    _, answer, sentence = estimated(error=lambda point: 0.3, lost=lambda point: 0.9, budget=30)
    assert (answer["decided"], answer["uncertainty"], answer["cheapest"]) == (False, None, {"monoprop": None})
    assert "undecided" in sentence
    assert "has lost 90% of its norm" in sentence
    assert "It would take" in sentence


def test_two_methods_that_each_converge_to_another_value_decide_nothing():
    _, answer, sentence = estimated(error=lambda point: 0.0 if point.bond_dimension else 0.02, budget=30)
    assert (answer["decided"], answer["uncertainty"] >= 0.02) == (False, True)
    assert "more than either allows" in sentence


def test_undecided_forecasts_what_it_would_take():
    _, _, sentence = estimated(
        error=lambda point: 1e3 * point.atol if point.atol else 1 / point.bond_dimension**0.5, budget=20
    )
    assert "monoprop at threshold" in sentence.partition("It would take")[2]
    assert "(about " in sentence


def test_peps_alone_is_never_the_reference():
    def error(point):
        return 0.05 if point.engine.name == "peps" else 0.3

    _, answer, _ = estimated(
        error=error, lost=lambda point: 0.9, engines="peps", bond_dimension=[2, 4, 8, 16], budget=9
    )
    assert (answer["decided"], answer["cheapest"]) == (False, {"quimb PEPS": None})


def test_a_small_observable_is_decided_at_its_own_scale():
    engines, answer, _ = estimated(error=lambda point: point.atol or 0.0, observable="1e-7*Z3", target_error=1e-10)
    assert (answer["decided"], max(run.record.bond_dimension or 0 for run in engines.runs)) == (True, 16)


def test_a_method_that_lost_its_norm_lends_no_support():
    def uncertainty(lost_by_mps, output):
        def lost(point):
            return 1e-3 if point.atol else lost_by_mps

        return estimated(error=lambda point: 0.0, lost=lost, budget=3, output=output)[1]["uncertainty"]

    assert uncertainty(0.9, "lost.jsonl") == pytest.approx(3 * uncertainty(0.4, "kept.jsonl"), rel=0.01)


def ladder(thresholds, values, kept=1.0, gentlest_turn=1.0, unseen_effect=0.0):
    scales = {"observable_norm": 1.0, "gentlest_turn": gentlest_turn, "unseen_effect": unseen_effect}
    records = []
    for atol, value in zip(thresholds, values, strict=True):
        records.append(made_up(atol=atol, value=value, command="accuracy", gate="passed", scales=scales))
        records[-1].steps[-1].kept_norm = kept
    return json.loads(runbench.report(records, "json"))["accuracy"][0]["uncertainty"]


def test_the_uncertainty_covers_the_last_decade_the_lost_norm_and_what_is_unseen():
    assert ladder([1e-4, 3e-5, 1e-5], [0.504, 0.5, 0.5]) == pytest.approx(5e-3)
    assert ladder([1e-4, 3e-5, 1e-5], [0.5] * 3, kept=0.99) == pytest.approx(1e-2)
    assert ladder([1e-4, 3e-5, 1e-5], [0.5] * 3, unseen_effect=0.3) == pytest.approx(0.3)


@pytest.mark.parametrize(
    "falling_short",
    [
        {"thresholds": [1.2e-5, 1.1e-5, 1e-5]},
        {"thresholds": [1e-4, 9e-5, 1e-5]},
        {"thresholds": [1e-4, 3e-5, 1e-5], "gentlest_turn": 1e-3},
        {"thresholds": [1e-4, 3e-5, 1e-5], "kept": None},
    ],
    ids=["close together", "two runs in effect", "small angles", "no norm"],
)
def test_agreement_alone_is_no_evidence(falling_short):
    assert ladder(values=[0.5] * 3, **falling_short) is None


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
    assert (answer["reference"], answer["decided"], answer["cheapest"]) == ("estimated", True, {"monoprop": None})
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
    assert (answer["reference"], answer["decided"]) == ("estimated", True)
    assert abs(answer["reference_values"]["20"] - (1 - 2 * (1 - damping) ** 20)) <= answer["uncertainty"]


@pytest.mark.slow
def test_evidence_under_damping_needs_no_more_memory_than_its_terms():
    free_fermions = {"model": "xxz", "sizes": 30, "steps": 12, "set": ["dt=0.4", "delta=0"], "noise": "damping=0.01"}
    records = run(command="accuracy", engines="paulistrings", memory_limit="300M", budget=5, **free_fermions)
    evidence = [record for record in records if record.purpose == "evidence"]
    assert (evidence[0].status, evidence[0].steps[-1].kept_norm) == ("ok", pytest.approx(1, abs=0.1))
