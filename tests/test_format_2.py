"""What was stored in record format 2 and manifest format 3 still opens.

tests/data/format-2 was written by commit f76be5e, from the files in its `campaigns` folder. search.jsonl holds two
commands, the second with `--target-error 1e-4`. The golden baseline keeps four of its small cases.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest

import runbench
from helpers import ROOT, cli, installed, lines
from runbench.hashing import digest_bytes
from runbench_drivers import wire
from stored import assert_is_whole, moved_slurm_output, planned_ids, submit_again

STORED = ROOT / "tests/data/format-2"
CAMPAIGN_IDS = json.loads((STORED / "campaign-ids.json").read_text())
RESULTS = ["timings.jsonl", "accuracy.jsonl", "search.jsonl", "estimate.jsonl", "slurm-output/merged.jsonl"]
pytestmark = pytest.mark.filterwarnings("ignore::runbench.errors.RunbenchWarning")


def latest_lines(name):
    """By id. A later line amends an earlier one."""
    return {line["id"]: line for line in lines(STORED / name)}


def accuracy_entries(name):
    return json.loads(runbench.report(runbench.load(STORED / name), "json"))["accuracy"]


@pytest.mark.parametrize("name", CAMPAIGN_IDS)
def test_campaign_files_plan_the_same_points_in_the_same_order(name):
    if name == "timings.toml":
        installed("mps")
    assert planned_ids(STORED / "campaigns" / name) == CAMPAIGN_IDS[name]


@pytest.mark.parametrize("name", RESULTS)
def test_records_open_whole(name):
    stored, records = latest_lines(name), runbench.load(STORED / name)
    assert sorted(record.id for record in records) == sorted(stored)
    for record in records:
        assert stored[record.id]["schema"] == 2
        assert_is_whole(record, stored[record.id])


@pytest.mark.parametrize("name", RESULTS)
def test_every_point_has_a_status_and_every_value_is_reported(name):
    stored, records = latest_lines(name).values(), runbench.load(STORED / name)
    statuses = [point.status for point in runbench.status(STORED / name)]
    assert sorted(statuses) == sorted(line["status"] for line in stored)
    rows = csv.DictReader(runbench.report(records, "csv").decode().splitlines())
    reported = {(row["id"], float(row["value"])) for row in rows if row["value"]}
    assert reported == {
        (line["id"], step["value"]) for line in stored for step in line["steps"] if step["value"] is not None
    }
    for form in ("table", "md", "latex", "json"):
        assert b"monoprop" in runbench.report(records, form)


def test_each_kind_of_reference_is_found_again():
    kinds = {(entry["model"], entry["size"]): entry["reference"] for entry in accuracy_entries("accuracy.jsonl")}
    assert kinds == {
        ("tfim", "2x2"): "given",
        ("tfim", "3x2"): "exact",  # under noise
        ("xxz", "4"): "exact",  # an autocorrelation
        ("circuit", "3"): "exact",
    }
    (estimated,) = accuracy_entries("estimate.jsonl")
    assert estimated["reference"] == "estimated"
    assert estimated["reference_values"]["5"] == pytest.approx(0.9190066, abs=1e-3)


def test_an_output_of_two_commands_answers_the_latest():
    assert {line["target_error"] for line in lines(STORED / "search.jsonl")} == {1e-2, 1e-4}
    assert 1e-4 in [entry["target_error"] for entry in accuracy_entries("search.jsonl")]


def test_a_circuits_stored_problem_is_that_of_its_records():
    (path,) = (STORED / "accuracy.problems").iterdir()
    records = runbench.load(STORED / "accuracy.jsonl", model="circuit")
    assert {Path(record.problem_file).name for record in records} == {path.name}
    campaign = runbench.read_campaign(STORED / "campaigns/accuracy.toml")
    assert wire.decode(path.read_bytes()) == runbench.plan(campaign)[-1].point.problem.build()
    assert digest_bytes(path.read_bytes()) == path.stem


def test_bencher_names_are_unchanged():
    names = json.loads(runbench.report(runbench.load(STORED / "timings.jsonl"), "bmf"))
    assert sorted(names) == json.loads((STORED / "bencher-names.json").read_text())


def test_the_golden_baseline_passes():
    (result,) = runbench.verify("monoprop", against=STORED / "golden")
    assert (result.status, result.detail[:7]) == ("ok", "4 cases")


@pytest.fixture
def slurm_output(monkeypatch):
    return moved_slurm_output(STORED, monkeypatch)


def test_a_slurm_output_folder_opens_merges_and_takes_another_submission(slurm_output):
    stored = latest_lines("slurm-output/merged.jsonl")
    (submission,) = slurm_output.glob("submissions/*")
    assert json.loads((submission / "manifest.json").read_text())["format"] == 3
    assert [point.status for point in runbench.status(slurm_output)] == ["ok"] * len(stored)
    (slurm_output / "merged.jsonl").unlink()
    cli("slurm-merge", submission)
    assert {record.id for record in runbench.load(slurm_output / "merged.jsonl")} == set(stored)
    again = submit_again(slurm_output)
    assert again.finished + again.points == len(CAMPAIGN_IDS["cluster-run.toml"])  # a changed driver runs again


@pytest.mark.slow
def test_its_tasks_run_from_the_stored_problems(slurm_output):
    stored = latest_lines("slurm-output/merged.jsonl")
    shutil.rmtree(slurm_output / "tasks")
    (slurm_output / "merged.jsonl").unlink()
    Path("study/campaigns/bell.qasm").unlink()
    (submission,) = slurm_output.glob("submissions/*")
    for index in (0, 1):
        cli("slurm-task", submission, "cpu", index)
    values = {record.id: record.steps[-1].value for record in runbench.load(slurm_output) if record.steps}
    for point in CAMPAIGN_IDS["cluster-run.toml"]:
        assert values[point] == pytest.approx(stored[point]["steps"][-1]["value"])
