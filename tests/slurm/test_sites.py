"""Clusters as sites run them: on the real SLURM, or with a stand-in where only a site's wrapper behaves so."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import runbench
from helpers import MIB, ROOT, RUNBENCH, cli, needs_two_cores, wait_until
from runbench.slurm.profile import read_profile
from runbench.supervision import allocation
from slurm_cluster import drain, running_cluster, slurm

pytestmark = pytest.mark.slow
SHARED_NODE = 'exclusive = false\nmemory = "1G"\n'


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with running_cluster():
        yield


@pytest.fixture(autouse=True)
def empty_queue(monkeypatch):
    yield
    monkeypatch.undo()
    slurm("scancel", "--user=root")
    drain()


def command(profile, *flags, engine="ppvm"):
    Path("profile.toml").write_text(profile)
    point = ["--engines", engine, "--sizes", "3x2", "--steps", "3", "--no-plot", "--json"]
    return ["depth", *point, "--slurm", "profile.toml", "-o", "out", *map(str, flags)]


def submit(profile, *flags, **options):
    return json.loads(cli(*command(profile, *flags, **options)).stdout)


def job_facts(index=0):
    (ids,) = Path("out").glob("submissions/*/job-ids")
    job = ids.read_text().split()[index]
    return dict(re.findall(r"(\S+?)=(\S*)", slurm("scontrol", "--details", "show", "job", job)))


def stand_in(monkeypatch, name, script):
    """`$real` is the program that it hides."""
    Path("bin").mkdir(exist_ok=True)
    Path("bin", name).write_text(f"#!/bin/bash\nreal={shutil.which(name)}\n{script}\n")
    Path("bin", name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}:{os.environ['PATH']}")


def test_nothing_of_the_submitting_job_or_its_environment_overrides_the_profile(monkeypatch):
    overrides = {"PARTITION": "gpu", "MEM_PER_NODE": "300", "TIMELIMIT": "1", "JOB_NAME": "mine", "ARRAY_INX": "7"}
    for name, value in overrides.items():
        monkeypatch.setenv(f"SBATCH_{name}", value)
    interactive = ["salloc", "--quiet", "--mem=1G", "--cpus-per-task=1"]
    subprocess.run([*interactive, *RUNBENCH, *command('[cpu]\npartition = "cpu"', engine="monoprop")], check=True)
    facts = job_facts()
    drain()
    (record,) = runbench.load("out")
    assert (facts["Partition"], facts["TimeLimit"], facts["JobName"][:9]) == ("cpu", "00:09:00", "runbench-")
    assert (record.status, record.memory_limit_bytes > 2048 * MIB) == ("ok", True)


def test_the_environment_says_where_a_job_runs_if_the_profile_does_not(monkeypatch):
    monkeypatch.setenv("SBATCH_PARTITION", "gpu")
    submit('[cpu]\nextra = ["--hold"]')
    assert job_facts()["Partition"] == "gpu"


def test_a_sites_banners_hide_neither_a_job_id_nor_a_queued_job(monkeypatch):
    stand_in(monkeypatch, "sbatch", 'echo "Maintenance on 12 May"; echo 2027; "$real" "$@"; echo "42 hours left"')
    stand_in(monkeypatch, "squeue", 'echo "CLUSTER: test"; "$real" "$@"')
    monkeypatch.setenv("SQUEUE_STATES", "RUNNING")
    submit('[cpu]\nextra = ["--hold"]')
    assert job_facts(1)["Dependency"].startswith(f"afterany:{job_facts()['ArrayJobId']}_")
    assert [point.state for point in runbench.status("out")] == ["queued"]


def test_a_job_in_a_hidden_partition_is_not_submitted_twice(monkeypatch):
    """Root sees every partition, so squeue runs as another user."""
    stand_in(monkeypatch, "squeue", 'exec setpriv --reuid=65534 --regid=65534 --clear-groups "$real" "$@"')
    profile = '[cpu]\npartition = "hidden"\nextra = ["--hold"]'
    assert submit(profile)["tasks"] == 1
    assert slurm("squeue", "--noheader") == ""
    assert (submit(profile)["tasks"], [point.state for point in runbench.status("out")]) == (0, ["queued"])


def test_a_job_on_another_cluster_is_not_submitted_twice(monkeypatch):
    """Several clusters need a database, so this one plays the other too."""
    as_other = 'for word; do [[ $word == --clusters=* ]] || own+=("$word"); done; file=${own[-1]}; unset "own[-1]"'
    stand_in(monkeypatch, "sbatch", f'{as_other}; echo "$(grep -v -e --clusters "$file" | "$real" "${{own[@]}}");far"')
    stand_in(
        monkeypatch, "squeue", '[[ ${@: -1} != --clusters=far ]] || { echo "CLUSTER: far"; "$real" "${@:1:$#-1}"; }'
    )
    profile = '[cpu]\nextra = ["--hold", "--clusters=far"]'
    assert submit(profile)["tasks"] == 1
    assert (submit(profile)["tasks"], [point.state for point in runbench.status("out")]) == (0, ["queued"])


@pytest.mark.parametrize(
    ("partition", "cpus", "cores"), [("threads", None, 4), ("cores", None, 4), ("threads", 4, 2), ("cores", 4, 4)]
)
def test_a_thread_gets_a_core_whichever_the_site_counts(monkeypatch, partition, cpus, cores):
    """This machine has no such node, so the job's real environment is held against the mask that one would have."""
    preamble = f"env > {Path.cwd()}/part; mv {Path.cwd()}/part {Path.cwd()}/environment; exec sleep 60"
    size = f"cpus = {cpus}" if cpus else ""
    submit(
        f'preamble = "{preamble}"\n[cpu]\npartition = "{partition}"\n{SHARED_NODE}{size}',
        "--threads",
        4,
        engine="monoprop",
    )
    wait_until(Path("environment").exists)
    assert job_facts()["CPU_IDs"] == f"0-{2 * cores - 1}"
    with monkeypatch.context() as in_job:
        for name, value in re.findall(r"^(SLURMD?_(?!CONF)\w+)=(.*)", Path("environment").read_text(), re.MULTILINE):
            in_job.setenv(name, value)
        in_job.setattr(os, "cpu_count", lambda: 16)
        whole_node = [(core, core + 8) for core in range(8)]
        assert [allocation.allocated_cores(mask) for mask in (whole_node, whole_node[:cores])] == [cores, cores]


def test_the_examples_gpu_job_leaves_the_nodes_other_gpu_free(toy):
    example = (ROOT / "settings/cluster.toml").read_text()
    submit(example.replace("# module load gcc cuda", "exec sleep 60"), engine=f"{toy}:gpu")
    wait_until(lambda: job_facts()["JobState"] == "RUNNING")
    assert job_facts()["JOB_GRES"] == "gpu:1"
    subprocess.run(["srun", "--immediate=20", "--partition=gpu", "--gres=gpu:1", "true"], check=True)


@pytest.mark.parametrize("text", ["90", "90:30", "1:30:00", "2-3", "2-3:4", "2-03:04:05", "100:00:00", "0-0:5"])
def test_a_profiles_time_is_read_as_sbatch_reads_it(text):
    job = slurm("sbatch", "--parsable", "--hold", f"--time={text}", "--wrap=true").strip()
    *days, clock = slurm("squeue", "--noheader", f"--job={job}", "--format=%l").strip().split("-")
    seconds = sum(int(part) * 60**place for place, part in enumerate(reversed(clock.split(":"))))
    Path("profile.toml").write_text(f'[cpu]\nmax_time = "{text}"')
    assert read_profile(Path("profile.toml")).cpu.max_time == seconds + 86400 * sum(map(int, days))


RANKS = ("--ranks", 2, "--threads", 1, "--atol", 0, "--observable", "Z0 + 0.5*X5")


@needs_two_cores
@pytest.mark.parametrize("nodes", [1, 2])
def test_ranks_run_through_srun(toy, on_loopback, monkeypatch, nodes):
    stand_in(monkeypatch, "srun", f'echo "$@" >> {Path.cwd()}/steps; exec "$real" "$@"')
    profile = (
        f'preamble = "export PATH={os.environ["PATH"]}"\n[cpu]\npartition = "pair"\nnodes = {nodes}\n{SHARED_NODE}'
    )
    submit(profile, "--ranks", 1, *RANKS, engine=f"{toy}:ranks")
    drain()
    alone, together = runbench.load("out")
    assert (together.status, together.ranks) == ("ok", 2), together.detail
    assert together.steps[-1].value == pytest.approx(alone.steps[-1].value)
    assert f"--nodes={nodes} --ntasks=2" in Path("steps").read_text()


@needs_two_cores
def test_the_memory_limit_holds_on_a_rank_of_another_node(toy, on_loopback):
    profile = f'[cpu]\npartition = "pair"\nnodes = 2\n{SHARED_NODE}'
    submit(profile, *RANKS, "--memory-limit", "300M", engine=f"{toy}:greedyrank")
    drain()
    (record,) = runbench.load("out")
    assert (record.status, record.last_step, record.over_memory_limit) == ("out_of_memory", 0, True), record.detail
