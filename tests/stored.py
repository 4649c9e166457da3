"""Opens the files that earlier versions of runbench wrote, which are kept in tests/data."""

import json
import shutil
from pathlib import Path

import runbench


def planned_ids(campaign_file, **options):
    return [planned.point.id for planned in runbench.plan(runbench.read_campaign(campaign_file, **options))]


def assert_is_whole(record, stored):
    """The record has every field of the stored line, with its value. It may have gained further fields."""
    read = json.loads(record.line())
    steps = zip(read["steps"], stored["steps"], strict=True)
    read["steps"] = [{name: step[name] for name in stored_step} for step, stored_step in steps]
    for part in ("scales", "reference"):
        if stored.get(part):
            read[part] = {name: read[part][name] for name in stored[part]}
    assert {name: read[name] for name in stored} == stored


def moved_slurm_output(folder, monkeypatch):
    """The folder's SLURM output, moved to where the test runs, on a machine that has no squeue."""
    monkeypatch.setenv("PATH", "")
    shutil.copytree(folder, "study")
    (manifest,) = Path("study/slurm-output").rglob("manifest.json")
    manifest.write_text(manifest.read_text().replace("/home/user/study", str(Path("study").absolute())))
    return Path("study/slurm-output")


def submit_again(output):
    campaign = runbench.read_campaign("study/campaigns/cluster-run.toml", slurm="study/profile.toml", output=output)
    return runbench.submit(campaign, dry_run=True)
