"""The commands about engines and progress, as Python functions."""

import json
import subprocess
import sys

import jsonschema
import pytest

import runbench
from helpers import campaign, run


@pytest.mark.parametrize("first", ["import runbench", "import runbench.engines.catalog"])
def test_engines_is_the_function_whichever_is_imported_first(first):
    program = f"{first}; import runbench.api; print(*(e.name for e in runbench.engines(['monoprop', 'qiskit'])))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "monoprop qiskit\n"


def test_verify_gives_a_result_for_each_check(toy):
    right, wrong = runbench.verify([toy + ":slow", f"{toy}:flipped"])
    assert (right.engine, right.check, right.status, wrong.status) == ("toy:slow", "pauli", "ok", "wrong")
    with pytest.raises(runbench.BadInput, match="--tol"):
        runbench.verify("monoprop", tol=-1)


def test_setup_checks_what_it_prepared():
    messages = []
    assert [result.status for result in runbench.setup("monoprop", on_message=messages.append)] == ["ok", "ok"]
    assert "every term matches" in messages[0]


def test_status_gives_each_points_state(toy):
    run(engines=[toy, f"{toy}:raise"], sizes=2, steps=3)
    assert [(point.state, point.status) for point in runbench.status("out.jsonl")] == [
        ("done", "ok"),
        ("failed", "error"),
    ]


def test_the_api_calls_back_per_record_and_records_fit_the_json_schema(toy):
    heard = []
    records = runbench.run(campaign(engines=toy, sizes=["2x1", "2"], steps=2), heard.append)
    assert heard == records == runbench.load("out.jsonl")
    assert [row["step"] for row in runbench.rows(runbench.load("out.jsonl", sizes="2"))] == [1, 2]
    jsonschema.validate(json.loads(records[0].line()), runbench.json_schema())
