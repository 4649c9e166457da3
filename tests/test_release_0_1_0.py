"""What release 0.1.0 stored and documented still works. tests/data/release-0.1.0 was written by that release."""

import json
import shutil
from pathlib import Path

import pytest

import runbench
from helpers import ROOT, cli, lines, run
from stored import assert_is_whole, moved_slurm_output, planned_ids, submit_again

STORED = ROOT / "tests/data/release-0.1.0"
CAMPAIGN_IDS = json.loads((STORED / "campaign-ids.json").read_text())
pytestmark = pytest.mark.filterwarnings("ignore::runbench.errors.RunbenchWarning")


def test_the_ids_of_the_sample_results_are_pinned():
    """`accuracy` then took propaq's stepped variant, and now its quickest."""
    stored = lines(STORED / "sample.jsonl")
    assert len(stored) == 279
    unchanged = {record["id"] for record in stored if (record["command"], record["variant"]) != ("accuracy", "stepped")}
    assert len(unchanged) == 267
    assert unchanged <= set(planned_ids(STORED / "campaigns/sample.toml"))


@pytest.mark.parametrize("name", CAMPAIGN_IDS)
def test_campaign_files_plan_the_same_points_in_the_same_order(name):
    """A sweep of `accuracy` that lists no thresholds had a ladder of them, where it now has a search's first points."""
    planned = runbench.plan(runbench.read_campaign(STORED / "campaigns" / name, engines=["monoprop", "qiskit"]))
    ids = [each.point.id for each in planned]
    is_searching = any(each.point.searched for each in planned)
    assert ids == [stored for stored in CAMPAIGN_IDS[name] if stored in ids or not is_searching]


@pytest.mark.parametrize("path", [STORED / "records.jsonl", STORED / "sample.jsonl"], ids=lambda path: path.name)
def test_records_open_whole(path):
    for stored, record in zip(lines(path), runbench.load(path), strict=True):
        assert_is_whole(record, stored)


def test_records_gain_the_facts_that_were_only_in_their_text():
    records = runbench.load(STORED / "records.jsonl")
    assert [(r.status, r.shape) for r in records if r.over_memory_limit] == [("out_of_memory", (6, 6))]
    assert [record.engine_pin for record in records if record.engine_pin] == ["0.9.0"]
    assert all(record.rule_declared for record in records)
    assert {record.size for record in runbench.load(STORED / "records.jsonl", sizes="2")} == {"2x2"}


def test_bencher_names_are_unchanged():
    names = json.loads(runbench.report(runbench.load(STORED / "records.jsonl"), "bmf"))
    assert sorted(names) == sorted(json.loads((STORED / "bencher-names.json").read_text()))


def test_an_output_is_appended_to_and_its_old_measurements_stay_apart():
    before = Path(shutil.copy(STORED / "records.jsonl", "out.jsonl")).read_bytes()
    run(engines="monoprop", sizes=2, steps=2, set="dt=0.1,hx=pi/2", cutoff=3, initial_state="X1", label="tilted")
    assert Path("out.jsonl").read_bytes().startswith(before)
    old, new = runbench.load("out.jsonl", engines="monoprop", sizes="2")[::2]
    assert (old.id, old.steps[-1].value) == (new.id, pytest.approx(new.steps[-1].value))
    assert old.driver_hash != new.driver_hash


def test_golden_baselines_and_the_manuals_example_driver_pass():
    results = runbench.verify(["monoprop", str(STORED / "dictionary_engine.py")], against=STORED / "golden")
    assert [(result.status, result.detail[:7]) for result in results] == [("ok", "4 cases"), ("ok", "1 cases")]
    (record,) = run(engines=str(STORED / "dictionary_engine.py"), sizes=2, steps=2)
    assert (record.status, record.gate) == ("ok", "passed")


@pytest.fixture
def slurm_output(monkeypatch):
    return moved_slurm_output(STORED, monkeypatch)


def test_a_slurm_output_folder_opens_and_takes_another_submission(slurm_output):
    assert [point.state for point in runbench.status(slurm_output)] == ["done"] * 3
    assert {record.status for record in runbench.load(slurm_output)} == {"ok"}
    assert submit_again(slurm_output).tasks == 3
    assert len(runbench.status(slurm_output)) == 3


@pytest.mark.slow
def test_a_queued_task_whose_circuit_was_not_stored_says_to_submit_again(slurm_output):
    values = {record.id: record.steps[-1].value for record in runbench.load(slurm_output)}
    shutil.rmtree(slurm_output / "tasks")
    (slurm_output / "merged.jsonl").unlink()
    assert [point.state for point in runbench.status(slurm_output)] == ["lost"] * 3
    (queued,) = slurm_output.glob("submissions/*")
    for index in (0, 1):
        cli("slurm-task", queued, "cpu", index)
    assert "bell.qasm; submit the campaign again" in cli("slurm-task", queued, "cpu", 2, expect=2).stderr

    submission = submit_again(slurm_output)
    cli("slurm-task", submission.folder, "cpu", submission.tasks - 1)
    cli("slurm-merge", queued)
    merged = runbench.load(slurm_output / "merged.jsonl")
    assert {record.id: record.steps[-1].value for record in merged} == pytest.approx(values)
