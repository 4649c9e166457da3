import shutil
from pathlib import Path

import pytest

import runbench
from helpers import campaign, cli, lines, needs_two_cores, run, write
from runbench.analysis.gathering import make_cells
from runbench.errors import RunbenchWarning
from runbench.records.schema import Machine
from runbench.verdict.questions import questions


def actions(**options):
    return ["reuse" if item.reused else item.reason for item in runbench.plan(campaign(**options))]


def test_the_same_command_runs_only_what_is_missing_and_says_so(toy):
    command = ("scaling", "--engines", toy, "--steps", 2, "--no-plot", "-o", "out.jsonl", "--sizes", "2x1")
    cli(*command)
    before = Path("out.jsonl").read_bytes()
    assert "1 to run, 1 already done" in cli(*command, "2").stderr
    assert Path("out.jsonl").read_bytes().startswith(before)
    assert len(lines()) == 2


def test_a_limit_is_tried_again_only_when_it_is_higher(toy):
    point = {"engines": f"{toy}:hang", "sizes": 2, "steps": 3}
    run(timeout=0.3, **point)
    assert actions(timeout=0.3, **point) == actions(timeout=0.1, **point) == ["reuse"]
    assert actions(timeout=1, **point) == ["with a higher limit"]
    point["engines"] = f"{toy}:spike"
    run(memory_limit="100M", **point)
    assert actions(memory_limit="100M", **point) == ["reuse"]
    assert run(memory_limit="1G", **point)[0].status == "ok"


def test_retry_runs_failures_again_and_the_success_then_stands(toy):
    point = {"engines": f"{toy}:raise", "sizes": 2, "steps": 3}
    run(**point)
    Path("mended").touch()
    assert run(**point)[0].status == "error"
    assert run(retry=True, **point)[0].status == "ok"
    assert [record["status"] for record in lines()] == ["error", "ok"]
    assert [record.status for record in runbench.load("out.jsonl")] == ["ok"]


def test_another_driver_or_machine_is_measured_afresh_and_stays_apart(toy):
    driver = Path(shutil.copy(Path(toy).with_name("dictionary_engine.py"), "mine.py"))
    point = {"engines": "mine.py", "sizes": 2, "steps": 1}
    (record,) = run(**point)
    write("elsewhere.jsonl", [record.model_copy(update={"machine": Machine(key="another")})])
    assert actions(output="elsewhere.jsonl", **point) == ["with another build, driver or machine"]
    driver.write_text(driver.read_text() + "\nCHANGED = True\n")
    run(**point)
    assert len(runbench.load("out.jsonl", "elsewhere.jsonl")) == 3


@needs_two_cores
def test_a_record_from_a_shared_machine_does_not_serve_a_run_alone(toy):
    point = {"engines": toy, "sizes": 2, "steps": 1}
    run(jobs=2, **point)
    assert actions(**point) != ["reuse"]


def test_a_torn_last_line_costs_that_line_alone(toy):
    ladder = {"engines": toy, "sizes": ["2x1", "2"], "steps": 2}
    first, _ = run(**ladder)
    torn = Path("out.jsonl").read_bytes()[:-40]
    Path("out.jsonl").write_bytes(torn)
    with pytest.warns(RunbenchWarning, match="line 2 is left out"):
        assert run(**ladder)[0].attempt == first.attempt
        assert [record.status for record in runbench.load("out.jsonl")] == ["ok", "ok"]
    assert Path("out.jsonl").read_bytes().startswith(torn)


def test_a_new_tag_or_reference_reaches_a_reused_record(toy):
    point = {"command": "accuracy", "sizes": 2, "steps": 1, "atol": 1e-3}
    first, _ = run(engines=[f"{toy}:noexport", f"{toy}:refuses"], reference=0.5, **point)
    run(engines=f"{toy}:noexport", reference=0.9, tag="paper", **point)
    assert [record.attempt for record in runbench.load("out.jsonl", tag="paper")] == [first.attempt]
    assert [each.reference.values for each in questions(make_cells(runbench.load("out.jsonl")))] == [{1: 0.9}, {1: 0.5}]
