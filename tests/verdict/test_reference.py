"""What counts as evidence for a reference, on made-up runs of witnesses."""

import json

import pytest

import runbench
from helpers import made_up
from runbench.records.schema import Reference, Request, Scales

RANGE = Scales(observable_norm=1, value_range=(-1, 1))
THRESHOLDS, BONDS = (1e-4, 3e-5, 1e-5), (4, 8, 16)
FALLING = (1.6e-3, 4e-4, 1e-4)


def witness(engine, settings, values, losses, bound=None, target=1e-2, **fields):
    """One run for each setting, which has the same value at each of its four steps."""
    asked = {"request": Request(asked_utc="2027", target_errors=[target]), "scales": RANGE, "gate": "passed"}
    records = []
    for setting, value, lost in zip(settings, values, losses, strict=True):
        own = {"atol": setting}
        if setting >= 1:
            own = {"atol": None, "bond_dimension": setting, "truncated_by": "bond_dimension", "method": engine}
        traits = {"witness": True, "truncates": "state" if setting >= 1 else "observable", "purpose": "evidence"}
        records.append(made_up(engine, value=value, **asked | own | traits | fields))
        records[-1].steps[-1].kept_norm = None if lost is None else 1 - lost
    records[-1].steps[-1].error_bound = bound
    return records


def propagation(values=(0.5, 0.5, 0.5), losses=FALLING, settings=THRESHOLDS, engine="monoprop", **fields):
    return witness(engine, settings, values, losses, **fields)


def state(values=(0.5, 0.5, 0.5), losses=FALLING, settings=BONDS, engine="mps", **fields):
    return witness(engine, settings, values, losses, **fields)


def judged(*witnesses, **fields):
    """The verdict on two competitors that give 0.5, beside these witnesses."""
    like = witnesses[0][0]
    asked = {"request": like.request, "quantity": like.quantity} | fields
    competitors = [
        made_up(engine, seconds=seconds, repeat=repeat, **asked)
        for engine, seconds in (("quick", 1), ("slow", 4))
        for repeat in (0, 1)
    ]
    report = json.loads(runbench.report([*competitors, *(run for own in witnesses for run in own)], "json"))
    return report["accuracy"][0] | {"answer": report["answers"][0]}


def drift(records):
    return judged(records)["evidence"][0]["drift"]


def test_one_methods_word_decides_nothing_however_settled_but_gives_a_ranking():
    verdict = judged(propagation(), propagation(engine="paulistrings"))
    assert [verdict[key] for key in ("status", "source", "decided", "winner", "uncertainty", "ranking")] == [
        "provisional", "provisional", False, None, None, ["quick", "slow"],
    ]  # fmt: skip
    assert verdict["reference_values"]["4"] == 0.5
    assert "no method of another kind has finished a run" in verdict["answer"]


def test_two_methods_that_truncate_different_things_confirm_each_other():
    verdict = judged(propagation(values=(0.504, 0.502, 0.501)), state(values=(0.5002, 0.5001, 0.5)))
    assert (verdict["status"], verdict["reference"]) == ("won", "estimated")
    assert (verdict["source"], verdict["reference_values"]["4"]) == ("confirmed", 0.501)
    assert verdict["uncertainty"] == pytest.approx(1.5e-3, abs=1e-8)
    assert "monoprop at threshold 1e-5, whose values mps at bond dimension 16 confirms" in verdict["answer"]


def test_the_uncertainty_holds_if_either_witness_is_right_about_itself():
    verdict = judged(propagation(values=(0.504, 0.504, 0.502)), state(values=(0.502, 0.502, 0.5)))
    assert verdict["uncertainty"] == pytest.approx(2e-3 + 1.5 * 2e-3, abs=1e-8)


def test_two_methods_that_each_settle_on_another_value_decide_nothing():
    verdict = judged(propagation(values=(0.503,) * 3), state())
    assert (verdict["source"], "the two are 3.0e-03 apart" in verdict["answer"]) == ("provisional", True)


def test_a_third_witness_that_has_settled_elsewhere_widens_the_uncertainty():
    third = propagation(values=(0.505, 0.505, 0.504), engine="paulistrings")
    assert judged(propagation(), state(), third)["uncertainty"] == pytest.approx(4e-3 - 1.5 * 1e-3, abs=1e-8)


@pytest.mark.parametrize(("quantity", "source"), [("expectation", "provisional"), ("autocorrelation", "confirmed")])
def test_two_ways_of_truncating_the_observable_serve_only_where_there_is_no_state(quantity, source):
    operator = state(engine="mpo", truncates="observable", quantity=quantity)
    assert judged(propagation(quantity=quantity), operator)["source"] == source


def test_two_pictures_of_one_method_do_not_confirm_an_autocorrelation():
    pictures = [
        state(variant=name, truncates=name, method=name, quantity="autocorrelation") for name in ("observable", "state")
    ]
    assert judged(*pictures)["source"] == "provisional"


@pytest.mark.parametrize(
    "unsettled",
    [
        {"losses": (1e-6, 1e-6, 1e-6)},
        {"losses": (4e-6, 1.9e-6, 1e-6)},
        {"losses": (1e-10,) * 3},
        {"losses": (0.9, 0.6, 0.55)},
        {"settings": (4e-5, 2e-5, 1e-5)},
        {"losses": (None, None, None)},
        {"settings": (1.2e-5, 1.1e-5, 1e-5)},
        {"settings": (1e-4, 9e-5, 1e-5)},
        {"cutoff": 4},
        {"pare": 1e-3},
        {"witness": False},
        {"gate": None},
        {"status": "timeout"},
    ],
    ids=str,
)
def test_values_that_merely_stand_still_confirm_nothing(unsettled):
    assert judged(state(), propagation(**unsettled))["source"] == "provisional"


def test_a_witness_that_has_lost_most_of_the_norm_has_not_settled_however_it_converges():
    verdict = judged(propagation(), state(losses=(-1.6, -1.2, -0.55)), state(losses=(4.0, 1.2, 0.55), engine="other"))
    assert (verdict["source"], "has lost 55% of the norm" in verdict["answer"]) == ("provisional", True)


def test_values_may_stand_still_where_nothing_is_being_lost():
    assert judged(state(), propagation(losses=(1e-14,) * 3))["source"] == "confirmed"


@pytest.mark.parametrize("value", [1.01, -1.01])
def test_a_value_that_the_observable_cannot_have_is_no_evidence_and_no_estimate(value):
    verdict = judged(propagation(values=(value,) * 3), state(values=(value,) * 3))
    assert (verdict["status"], verdict["reference_values"], verdict["ranking"]) == ("undecided", None, [])
    assert "gives a value that the observable cannot have" in verdict["answer"]
    assert judged(propagation(values=(value,) * 3), state(losses=(0.9,) * 3))["reference_values"]["4"] == 0.5


def test_a_witness_that_has_lost_everything_gives_no_estimate():
    assert judged(propagation(losses=(1, 1, 1)))["reference_values"] is None


def test_the_drift_is_the_error_that_an_even_fall_would_leave_with_a_margin_of_a_half():
    assert drift(propagation(values=(0.504, 0.502, 0.501))) == pytest.approx(1.5 * 1e-3)
    assert drift(propagation(values=(0.6, 0.51, 0.501), losses=(1e-2, 1e-4, 1e-6))) == pytest.approx(1.5 * 1e-3)


def test_the_drift_counts_every_run_back_to_the_previous_milestone_and_the_milestone_before():
    assert drift(propagation(values=(0.5, 0.502, 0.5))) == pytest.approx(1.5 * 2e-3)
    assert drift(propagation(values=(0.509, 0.5, 0.5))) == pytest.approx(1.5 * 3e-3)
    between = {"settings": (1e-4, 3e-5, 2e-5, 1e-5), "losses": (1.6e-3, 4e-4, 1.5e-4, 1e-4)}
    assert drift(propagation(values=(0.5, 0.5, 0.503, 0.5), **between)) == pytest.approx(1.5 * 3e-3)


def test_a_run_that_cannot_tell_its_norm_does_not_hide_those_that_can():
    assert drift(propagation() + propagation(values=[0.6], losses=[None], settings=[1e-6])) == 0


@pytest.mark.parametrize(
    ("bound", "source"), [(0.0, "exact"), (1e-10, "exact"), (1e-5, "bounded"), (0.1, "provisional")]
)
def test_a_bound_decides_alone_and_outranks_a_witness_that_only_looks_surer(bound, source):
    verdict = judged(propagation(values=(0.496,) * 3), state(values=[0.5], losses=[1e-3], settings=[4], bound=bound))
    assert (verdict["source"], verdict["reference_values"]["4"]) == (source, 0.5 if verdict["decided"] else 0.496)
    assert verdict["uncertainty"] == (bound if verdict["decided"] else None)


def test_a_run_of_a_witness_with_no_threshold_is_exact():
    verdict = judged(propagation(values=[0.5], losses=[None], settings=[0]))
    assert (verdict["reference"], verdict["status"]) == ("exact", "won")


def test_two_proofs_that_contradict_each_other_decide_nothing():
    uncut = propagation(values=[0.503], losses=[None], settings=[0])
    assert judged(uncut, state(bound=2e-3, losses=(0.9,) * 3))["source"] == "provisional"
    assert judged(uncut, state(bound=4e-3, losses=(0.9,) * 3))["source"] == "exact"


@pytest.mark.parametrize(("uncertainty", "source"), [(1e-3, "bounded"), (2e-2, "provisional")])
def test_a_stored_bound_serves_only_a_target_that_is_above_it(uncertainty, source):
    stored = Reference(kind="bounded", values=dict.fromkeys(range(1, 5), 0.5), uncertainty=uncertainty, method="a sum")
    assert judged(propagation(), reference=stored)["source"] == source


def test_a_run_passes_only_wherever_in_its_uncertainty_the_reference_lies():
    def verdict(value):
        return judged(state(values=[value], losses=[1e-3], settings=[4], bound=4e-3))

    assert (verdict(0.505)["ranking"], verdict(0.507)["ranking"]) == (["quick", "slow"], [])
    assert [verdict(value)["cheapest"]["quick"]["error"] for value in (0.503, 0.505)] == [None, pytest.approx(5e-3)]


def test_with_no_proof_the_best_estimate_is_the_most_settled_or_else_the_one_that_lost_least():
    assert judged(propagation(values=(0.6, 0.55, 0.51)), state(values=(0.7, 0.7, 0.7)))["reference_values"]["4"] == 0.7
    unsettled = propagation(values=(0.6,) * 3, losses=(0.2,) * 3), state(values=(0.7,) * 3, losses=(0.1,) * 3)
    assert judged(*unsettled)["reference_values"]["4"] == 0.7


@pytest.mark.parametrize("form", ["table", "md", "latex", "html", "json"])
def test_every_output_says_that_a_ranking_is_provisional(form):
    like = {"request": Request(asked_utc="2027", target_errors=[1e-2])}
    records = [made_up("quick", value=0.501, **like), *propagation()]
    options = {} if form == "json" else {"fragment": True}
    assert "provisional" in runbench.report(records, form, **options).decode()


def test_a_figure_says_so_too():
    like = {"request": Request(asked_utc="2027", target_errors=[1e-2]), "command": "accuracy"}
    records = [made_up("quick", value=0.501, **like), *propagation()]
    for kind in ("accuracy", "depth"):
        texts = runbench.figure(kind, records).findobj(lambda artist: hasattr(artist, "get_text"))
        assert any("provisional" in text.get_text().lower() for text in texts)


def test_a_witness_that_is_surer_outranks_a_stored_bound():
    stored = Reference(kind="bounded", values=dict.fromkeys(range(1, 5), 0.5), uncertainty=9e-3)
    assert judged(state(bound=0.0), reference=stored)["source"] == "exact"


def test_a_witness_of_another_method_that_was_quicker_than_every_engine_is_mentioned():
    assert "As a witness, mps was within the target in 0.100 s" in judged(state(bound=0.0, seconds=0.1))["answer"]
    assert "As a witness" not in judged(state(bound=0.0, seconds=2))["answer"]


def test_a_witness_may_settle_having_lost_nearly_half_with_losses_that_just_halve():
    assert judged(state(), propagation(losses=(0.99, 0.49, 0.24)))["source"] == "confirmed"
    assert judged(state(), propagation(losses=(-2.0, 0.99, 0.49)))["source"] == "confirmed"


def test_one_step_outside_the_observables_range_is_enough_to_discredit_a_witness():
    assert judged(state(), propagation(values=([1.01, 0.5, 0.5, 0.5],) * 3))["reference_values"]["1"] == 0.5
    assert judged(propagation(values=([1.01, 0.5, 0.5, 0.5],) * 3))["reference_values"] is None


def test_witnesses_of_an_observable_whose_range_is_not_on_record_are_heard():
    assert judged(state(scales=None), propagation(scales=Scales(observable_norm=1)))["source"] == "confirmed"


def test_a_witness_that_cannot_tell_its_norm_is_the_least_promising():
    verdict = judged(propagation(values=(0.4,) * 3, losses=(None,) * 3), state(losses=(0.9,) * 3))
    assert verdict["reference_values"]["4"] == 0.5


def test_a_run_with_no_threshold_is_exact_although_it_tells_no_norm():
    assert judged(propagation() + propagation(values=[0.5], losses=[None], settings=[0.0]))["source"] == "exact"


def test_witnesses_agree_within_the_sum_of_their_drifts():
    below, above = state(values=(0.499, 0.499, 0.5)), propagation(values=(0.5035, 0.5035, 0.5025))
    assert judged(below, above)["source"] == "confirmed"


def test_rounding_parts_neither_two_proofs_nor_two_witnesses():
    nearly = (0.5 + 1e-12,) * 3
    assert judged(state(bound=0.0), propagation(values=nearly, bound=0.0))["source"] == "exact"
    assert 1e-9 < judged(state(), propagation(values=nearly))["uncertainty"] < 2e-9
