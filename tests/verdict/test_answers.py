"""No Answer says more than its data allow."""

import json

import pytest

import runbench
from helpers import made_up
from runbench.records.schema import Machine, Reference

TRUTH = Reference(kind="exact", values=dict.fromkeys(range(1, 5), 0.5))


def report(records):
    return json.loads(runbench.report(records, "json"))


def repeated(engine, times, **fields):
    return [made_up(engine, seconds=seconds, repeat=repeat, **fields) for repeat, seconds in enumerate(times)]


def starved(record, busy=0.2):
    for step in record.steps:
        step.cpu_s = busy * step.wall_s
    return record


@pytest.mark.parametrize(
    ("own", "rivals", "words"),
    [
        ([1], [1.3], "too close to call"),
        ([1], [2.98], "about 3× as long, from single runs"),
        ([1, 1, 1], [1.3, 1.3, 1.3], "too close to call"),
        ([1] * 5, [1.3] * 5, "1.30× as long (1.30× to 1.30× over 5 repeats)"),
        ([1] * 5, [1.05] * 5, "too close to call"),
        ([1, 1, 2.5], [2, 2, 2], "too close to call"),
        ([1e-5] * 5, [5e-5] * 5, "too close to call"),
    ],
)
def test_a_lead_is_stated_as_surely_as_the_repeats_allow(own, rivals, words):
    assert words in report(repeated("monoprop", own) + repeated("ppvm", rivals))["answers"][0]


@pytest.mark.parametrize("seconds", [0.002, 2])
def test_a_starved_run_is_noticed_however_short_and_gives_no_ratio(seconds):
    found = report([made_up(seconds=seconds), starved(made_up("ppvm", seconds=3 * seconds))])
    assert "too close to call" in found["answers"][0]
    assert any("Starved of CPU" in check and "Busy 0.20" in check for check in found["checks"])


def test_repeats_clear_a_starved_rival_only_if_they_are_steady():
    def answer(times):
        rival = [starved(record, busy=0.9 / record.time_s) for record in repeated("ppvm", times)]
        return report(repeated("monoprop", [1, 1, 1]) + rival)["answers"][0]

    assert "too close to call" in answer([2, 11, 4])
    assert "but a run of ppvm was starved of CPU" in answer([4, 4.1, 4]).partition("monoprop is quickest")[2]


def test_a_gpu_engine_that_waits_is_not_starved():
    assert not any("Starved" in check for check in report([starved(made_up("cupauliprop", gpu=True))])["checks"])


@pytest.mark.parametrize("reference", [None, TRUTH], ids=["equal thresholds", "equal errors"])
def test_nothing_is_ranked_across_machines(reference):
    here = made_up(reference=reference)
    there = made_up("ppvm", seconds=9, reference=reference, machine=Machine(key="another"))
    found = report([here, there])
    assert not any("as long" in answer or "quickest" in answer for answer in found["answers"])
    assert [result["ratio"] for result in found["results"]] == [None, None]
    assert [answer["winner"] for answer in found["accuracy"]] == [None] * bool(reference)


def test_a_gpu_races_the_cpus_of_its_own_host():
    cpu = made_up(seconds=9, machine=Machine(key="cpu, first GPU", host="node"))
    gpu = made_up("cupauliprop", gpu=True, machine=Machine(key="cpu, second GPU", host="node"))
    assert "cupauliprop (GPU) is quickest" in report([cpu, gpu])["answers"][0]


def test_agreement_under_one_rule_is_not_offered_as_accuracy():
    (answer,) = report([made_up(rule="one"), made_up("ppvm", seconds=3, rule="one")])["answers"]
    assert "says nothing of its error" in answer


def test_an_engine_is_ranked_in_its_quickest_variant_against_another_engine():
    records = repeated("monoprop", [1.05] * 2, variant="a", reference=TRUTH)
    found = report([*records, *repeated("monoprop", [1, 1], variant="b"), *repeated("ppvm", [4, 4])])
    assert found["accuracy"][0]["winner"] == "monoprop:b"
    assert found["accuracy"][0]["ranking"] == ["monoprop:b", "monoprop:a", "ppvm"]
    assert "ppvm takes 4.00× as long" in found["answers"][0]


def test_a_ladders_winner_is_qualified_where_a_rival_just_missed():
    ladder = [(1e-5, 0.50101, 0.6), (1e-6, 0.5, 6)]
    rival = [
        made_up("ppvm", atol=atol, value=value, seconds=time, terms=round(1 / atol)) for atol, value, time in ladder
    ]
    assert "could put ppvm ahead" in report([made_up(reference=TRUTH), *rival])["answers"][0]


def test_a_run_that_lost_every_term_sets_no_ratio():
    found = report([made_up(seconds=0.01, terms=0, value=0.0), made_up("ppvm"), made_up("qiskit", seconds=2)])
    assert [result["ratio"] for result in found["results"]] == [None, 1, 2]
