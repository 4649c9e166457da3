import json
import os
import subprocess
from pathlib import Path

import pytest

import runbench
from helpers import cli, wait_until
from runbench.slurm.manifest import read_manifest
from slurm_cluster import drain, running_cluster, slurm

PROFILE = """
preamble = "export FROM_PREAMBLE=1"
[cpu]
partition = "cpu"
memory = "1G"
exclusive = false
extra = ["--comment=test"]
[gpu]
partition = "gpu"
gres = "gpu:1"
memory = "2G"
"""
pytestmark = pytest.mark.filterwarnings("ignore:squeue failed")
OUTPUT = Path("mes résultats")


@pytest.fixture(scope="module")
def cluster():
    with running_cluster():
        yield


@pytest.fixture(autouse=True)
def profile(monkeypatch):
    Path("profile.toml").write_text(PROFILE)
    if "SLURM_CONF" not in os.environ:  # else an installed squeue would go looking for a cluster
        Path("empty.conf").touch()
        monkeypatch.setenv("SLURM_CONF", "empty.conf")


@pytest.fixture
def hold(toy):
    flag = Path(toy).with_name("hold")
    flag.touch()
    yield flag
    flag.unlink(missing_ok=True)


def submit(dry_run=False, plot=False, mirror=None, **options):
    sweep = runbench.Sweep(**{"sizes": ["2x1", "2"], "steps": 4, "threads": 1} | options)
    return runbench.submit(
        runbench.Campaign(sweeps=[sweep], slurm="profile.toml", output=OUTPUT, plot=plot, mirror=mirror), dry_run
    )


def states():
    return sorted(point.state for point in runbench.status(OUTPUT))


def held_at_step_two(count):
    wait_until(lambda: sum('"step": 2' in path.read_text() for path in OUTPUT.glob("tasks/*/*.journal")) == count)


def task_shapes(submission):
    manifest = read_manifest(submission.folder)
    points = {point.id: point for point in manifest.points}
    return [
        [(points[id].problem.size, points[id].engine.name, points[id].repeat) for id in task]
        for task in manifest.tasks["cpu"]
    ]


def test_a_dry_run_writes_readable_scripts_with_wall_time_from_the_limits():
    made = submit(dry_run=True, engines=["monoprop", "qiskit"], timeout=600, note="$(reboot)")
    script = (made.folder / "cpu.sbatch").read_text()
    assert script.startswith("#!/bin/bash -l\n")
    assert all(
        line in script for line in ("--array=0-1", "--time=00:25:00", "--comment=test", "FROM_PREAMBLE", "\nexec ")
    )
    assert "reboot" not in script
    assert all(
        subprocess.run(["bash", "-n", made.folder / name]).returncode == 0 for name in ("cpu.sbatch", "submit.sh")
    )
    assert (made.receipt, states()) == (None, ["missing"] * 4)


def test_engines_at_one_size_share_a_task_however_tasks_are_cut_or_packed():
    race = {"dry_run": True, "engines": ["monoprop", "qiskit"], "repeats": 2}
    assert task_shapes(submit(**race))[1] == [
        ("2x2", "monoprop", 0),
        ("2x2", "qiskit", 0),
        ("2x2", "qiskit", 1),
        ("2x2", "monoprop", 1),
    ]
    Path("profile.toml").write_text('[cpu]\nmax_time = "0:20:00"')
    assert task_shapes(submit(**race))[3] == [("2x2", "qiskit", 1), ("2x2", "monoprop", 1)]
    Path("profile.toml").write_text("max_array_size = 2\n[cpu]")
    assert sorted(map(len, task_shapes(submit(**race, sizes=[2, 3, 4])))) == [4, 8]


@pytest.mark.parametrize(
    ("profile", "options", "message"),
    [
        ('[cpu]\nmax_time = "0:10:00"', {}, "over the profile's max_time"),
        ('[cpu]\nmemory = "1G"', {"memory_limit": "1G"}, "must stay below"),
        ("[cpu]", {"engines": "cupauliprop"}, r"needs a \[gpu\] section"),
        ('[cpu]\npartiton = "a"', {}, "did you mean 'partition'"),
        ('[cpu]\npartition = "a\\nreboot"', {}, "not a name"),
        ('[cpu]\nextra = ["--qos=a\\nreboot"]', {}, "one sbatch option"),
    ],
)
def test_a_profile_that_cannot_hold_the_campaign_is_refused(profile, options, message):
    Path("profile.toml").write_text(profile)
    with pytest.raises(runbench.BadInput, match=message):
        submit(dry_run=True, **{"engines": ["monoprop", "qiskit"]} | options)
    assert not OUTPUT.exists()


@pytest.mark.slow
def test_two_partitions_run_merge_and_plot_and_a_second_submission_is_empty(cluster, toy):
    engines = ("--engines", "monoprop", f"{toy}:gpu", "juliamp")
    command = (
        "scaling",
        *engines,
        "--sizes",
        "2x1",
        2,
        "--steps",
        2,
        "--slurm",
        "profile.toml",
        "-o",
        OUTPUT,
        "--json",
    )
    assert json.loads(cli(*command).stdout)["tasks"] == 4
    drain()
    records = runbench.load(OUTPUT)
    assert len(list(OUTPUT.glob("tasks/*.jsonl"))) == 4
    assert len(records) == len(runbench.load(OUTPUT / "merged.jsonl")) == 6
    assert {(r.engine, r.status, r.machine.slurm["job_partition"], r.memory_limit_bytes >> 20) for r in records} == {
        ("monoprop", "ok", "cpu", 768), ("juliamp", "unsupported", "cpu", 768), ("toy", "ok", "gpu", 1536),
    }  # fmt: skip
    assert (OUTPUT / "merged.scaling.pdf").exists()
    assert "6 done" in cli("status", OUTPUT).stdout
    assert json.loads(cli(*command).stdout)["tasks"] == 0


@pytest.mark.slow
def test_a_signal_or_cancel_keeps_steps_and_submitting_again_runs_only_what_is_missing(cluster, toy, hold):
    engines = [toy, f"{toy}:held"]
    array = (submit(engines=engines).folder / "job-ids").read_text().split()[0]
    held_at_step_two(2)
    assert states() == ["done", "done", "running", "running"]
    assert (submit(engines=engines).still_queued, len(list(OUTPUT.glob("submissions/*")))) == (2, 1)

    slurm("scancel", "--batch", "--signal=USR1", f"{array}_0")
    slurm("scancel", f"{array}_1")
    drain()
    assert states() == ["done", "done", "lost", "lost"]
    assert [(r.status, r.last_step) for r in runbench.load(OUTPUT, engines="toy:held")] == [("interrupted", 2)] * 2

    hold.unlink()
    assert submit(engines=engines).points == 2
    drain()
    assert [record.status for record in runbench.load(OUTPUT)] == ["ok"] * 4


@pytest.mark.slow
def test_a_requeued_task_carries_on_where_it_stopped(cluster, toy, hold):
    array = (submit(engines=[toy, f"{toy}:held"], sizes=2).folder / "job-ids").read_text().split()[0]
    held_at_step_two(1)
    slurm("scontrol", "requeue", f"{array}_0")
    wait_until(lambda: states() == ["done", "queued"])
    hold.unlink()
    # SLURM would wait ten seconds, though a node refuses the job only in the second in which it was stopped.
    wait_until(lambda: slurm("squeue", "--noheader", f"--job={array}_0", "--states=PENDING"))
    slurm("scontrol", "update", f"JobId={array}_0", "StartTime=now+2")
    drain()
    (result_file,) = OUTPUT.glob("tasks/*.jsonl")
    assert [json.loads(line)["status"] for line in result_file.read_text().splitlines()] == ["ok", "interrupted", "ok"]


@pytest.mark.slow
def test_a_noisy_sweep_runs_a_task_for_each_value_and_is_merged_drawn_and_mirrored(cluster):
    noisy = {"command": "depth", "engines": "paulistrings", "sizes": "2x1", "steps": 1, "set": ["dt=0"]}
    assert (
        submit(
            plot=True, mirror="copy", noise="depolarizing=0:0.3:2", initial_state="+", observable="X0", **noisy
        ).tasks
        == 2
    )
    drain()
    assert sorted(record.steps[-1].value for record in runbench.load(OUTPUT)) == pytest.approx([0.6, 1])
    assert [path.name for path in OUTPUT.glob("*.png")] == ["merged.sweep.png"]
    assert runbench.report(runbench.load("copy"), "json") == runbench.report(runbench.load(OUTPUT), "json")


@pytest.mark.slow
def test_one_task_takes_a_whole_search_and_a_new_target_reaches_its_records(cluster):
    def answer():
        return json.loads(runbench.report(runbench.load(OUTPUT / "merged.jsonl"), "json"))["accuracy"][0]

    search = {"command": "accuracy", "engines": ["monoprop", "mps"], "sizes": "3x2", "steps": 6, "budget": 100}
    assert submit(**search).tasks == 1
    drain()
    assert all(cell["error"] <= 1e-3 and cell["slack"] <= 2 for cell in answer()["cheapest"].values())
    assert (set(states()), submit(**search).tasks) == ({"done"}, 0)
    assert submit(target_error=0.5, **search).tasks == 1
    drain()
    assert answer()["target_error"] == 0.5
