import json

import pytest

import runbench
from helpers import cli, lines, made_up, run
from runbench.analysis.gathering import make_cells
from runbench.records.schema import Reference
from runbench.verdict.questions import questions

TRUTH = Reference(kind="exact", values=dict.fromkeys(range(1, 5), 0.5))


def sweep(engine, errors, cost=1, **fields):
    return [
        made_up(engine, atol=10.0**-power, seconds=cost * power, value=[0.5, 0.5 + error, 0.5, 0.5], **fields)
        for power, error in enumerate(errors, start=2)
    ]


def test_a_lucky_loose_threshold_does_not_count():
    records = sweep("monoprop", [1e-4, 5e-3, 5e-4, 1e-5], reference=TRUTH) + sweep("ppvm", [1e-2, 9e-4, 1e-4], cost=1.1)
    (found,) = questions(make_cells(records), 1e-3)
    assert [(cell.series.name, cell.record.atol) for cell in found.rankings[0].order] == [
        ("ppvm", 1e-3),
        ("monoprop", 1e-4),
    ]


def test_error_is_taken_only_over_steps_that_every_engine_reports():
    one_call = made_up("propaq", reference=TRUTH, command="accuracy")
    one_call.steps = one_call.steps[-1:]
    (found,) = questions(make_cells([*sweep("monoprop", [0.1, 0.1]), one_call]))
    assert (found.steps, set(found.whole_errors.values())) == ([4], {0})


@pytest.mark.slow
def test_accuracy_finds_the_exact_reference_and_stores_it():
    flags = ("--sizes", 4, "--steps", 8, "--engines", "monoprop", "qiskit", "--threads", 1, "-o", "out.jsonl")
    (summary,) = json.loads(cli("accuracy", *flags, "--atol", "1e-2,1e-4,1e-6", "--json").stdout)["accuracy"]
    assert (summary["reference"], summary["steps"]) == ("exact", list(range(1, 9)))
    assert [cell["atol"] for cell in summary["cheapest"].values()] == [1e-6, 1e-6]
    assert lines()[0]["reference"]["values"]["8"] == pytest.approx(0.9219294056477539, abs=1e-12)
    assert {record["atol"] for record in lines()} == {1e-2, 1e-4, 1e-6}
    assert {record["atol"] for record in lines() if record["repeat"]} == {1e-6}


def test_a_step_with_no_value_is_no_error_and_no_pass():
    records = sweep("monoprop", [0.0], reference=TRUTH)
    records[0].steps[1].value = None
    (found,) = questions(make_cells(records))
    assert (found.whole_errors, found.credited, found.errors.misses(found.runs[0])) == ({}, set(), False)


def test_accuracy_stops_an_engine_at_its_first_limit(toy):
    records = run(command="accuracy", engines=f"{toy}:hang", sizes=2, steps=3, atol="1e-3,1e-2", timeout=0.3)
    assert [(record.atol, record.status) for record in records] == [(1e-2, "timeout"), (1e-3, "skipped")]


def test_runs_that_lost_every_term_agree_on_nothing():
    records = [made_up(engine, atol=x, value=0.0, terms=0) for engine in ("ppvm", "qiskit") for x in (1e-2, 1e-3)]
    summary = json.loads(runbench.report(records, "json"))
    assert (summary["accuracy"][0]["winner"], summary["answers"][0].count("No winner")) == (None, 1)
    assert "removed everything" in summary["checks"][0]


def test_a_one_call_run_from_a_ladder_does_not_narrow_the_steps_of_an_accuracy_sweep():
    one_call = made_up("propaq")
    one_call.steps = one_call.steps[-1:]
    (found,) = questions(make_cells([*sweep("monoprop", [0.1, 0.1], reference=TRUTH), one_call]))
    assert found.steps == [1, 2, 3, 4]
