"""Adds a problem field to a copy of the source, to show that two files are enough and that no id moves."""

import csv
import json
import os
import shutil
from pathlib import Path

import pytest

from helpers import ROOT, cli, lines

DECLARATION = """\
    drift: Annotated[float, About(Role.PROBLEM, "An error rate", Flag("drift", "P", "An error rate."))] = 0.0


class RunFields:"""
POINT = ("depth", "--engines", "monoprop", "--sizes", 2, "--steps", 1, "--threads", 1, "--no-plot", "-o", "out.jsonl")


def edit(path, old, new):
    text = Path(path).read_text()
    assert text.count(old) == 1
    Path(path).write_text(text.replace(old, new))


@pytest.fixture
def with_drift():
    shutil.copytree(ROOT / "src/runbench", "copy/runbench")
    shutil.copytree(ROOT / "drivers/runbench_drivers", "copy/runbench_drivers")
    Path("copy/runbench_data").symlink_to(ROOT)
    edit("copy/runbench/work/fields.py", "\n\nclass RunFields:", DECLARATION)
    last_field = "that start in state 1\n"
    edit("copy/runbench_drivers/problem.py", last_field, f"{last_field}    drift: float = 0.0\n")
    return {"env": os.environ | {"PYTHONPATH": str(Path("copy").absolute())}}


@pytest.mark.slow
def test_a_new_field_moves_no_id_and_reaches_everything_else(with_drift):
    def planned_ids(**options):
        plan = json.loads(cli("run", "sample", "--dry-run", "--json", **options).stdout)
        return [point["id"] for point in plan["points"]]

    assert planned_ids(**with_drift) == planned_ids()

    cli(*POINT, **with_drift)
    cli(*POINT, "--drift", 0.25, **with_drift)
    plain, drifting = lines()
    assert (plain["status"], drifting["drift"], plain["id"] == drifting["id"]) == ("ok", 0.25, False)
    assert (drifting["status"], drifting["detail"]) == (
        "unsupported",
        "the driver of monoprop does not declare that it honours drift",
    )

    assert "tfim, 1 step, drift=0.25" in cli("report", "out.jsonl", **with_drift).stdout
    assert "/drift=0.25/" in cli("report", "out.jsonl", "--format", "bmf", **with_drift).stderr
    table = csv.DictReader(cli("report", "out.jsonl", "--format", "csv", **with_drift).stdout.splitlines())
    assert [row["drift"] for row in table] == ["0.0", "0.25"]
    cli(*POINT, "--drift", 0.5, "--slurm", "cluster", "--dry-run", "-o", "cluster", **with_drift)
    assert '"drift": 0.5' in next(Path("cluster").rglob("manifest.json")).read_text()
