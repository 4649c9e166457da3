"""Limits and measurements, against an engine that misbehaves in its third step."""

import json
import signal
from pathlib import Path

import pytest

from helpers import MIB, cli, is_alive, lines, needs_two_cores, run, start, wait_until
from runbench.text import without_secrets

SMALL = {"sizes": "2", "steps": 5}


def recorded_pids():
    return list(map(int, wait_until(lambda: Path("pids").exists() and Path("pids").read_text().split())))


@pytest.mark.parametrize(
    ("variant", "limits", "status", "cause"),
    [
        ("hang", {"timeout": 0.5}, "timeout", "limit of 0.5 s after step 2"),
        ("segfault", {}, "crashed", "SIGSEGV; its log ends: last words"),
        ("raise", {}, "error", "RuntimeError: [bold]<b>$x$ went wrong"),
        ("nan", {}, "error", "value at step 3 is nan"),
        ("runaway", {"memory_limit": "200M"}, "out_of_memory", "over the limit of 200 MiB"),
        ("spike", {"memory_limit": "200M"}, "out_of_memory", "over the limit of 200 MiB"),
    ],
)
def test_a_failed_point_keeps_its_steps_and_the_campaign_goes_on(toy, variant, limits, status, cause):
    failed, fine = run(engines=[f"{toy}:{variant}", toy], **SMALL, **limits)
    assert (failed.status, [step.step for step in failed.steps]) == (status, [1, 2])
    assert cause in failed.detail
    assert failed.over_memory_limit == (status == "out_of_memory")
    assert (fine.status, len(fine.steps)) == ("ok", 5)


def test_limits_exit_with_0_and_crashes_with_1(toy):
    cli("depth", "--engines", f"{toy}:hang", "--sizes", 2, "--timeout", 0.2, "--no-plot")
    cli("depth", "--engines", f"{toy}:segfault", "--sizes", 2, "--no-plot", expect=1)


def test_records_hold_no_secret_that_an_engine_prints(toy, monkeypatch):
    monkeypatch.setenv("MY_API_TOKEN", "hunter2hunter2")
    (record,) = run(engines=f"{toy}:segfault", **SMALL)
    assert "last words, with <MY_API_TOKEN>" in record.log_tail
    assert "hunter2" not in Path("out.jsonl").read_text()


def test_what_an_engine_prints_goes_to_its_log_alone(toy):
    result = cli(
        "depth", "--engines", f"{toy}:noisy", "--sizes", 2, "--steps", 5, "--json", "--no-plot", "-o", "out.jsonl"
    )
    assert [len(record["steps"]) for record in json.loads(result.stdout)["records"]] == [5]
    assert "native noise" not in result.stdout + result.stderr
    assert b"native noise" in next(Path("out.jsonl.work").glob("*.log")).read_bytes()


def test_a_brief_spike_shows_in_its_own_step_and_not_the_next(toy):
    (record,) = run(engines=f"{toy}:spike", **SMALL)
    before, during, after = (step.peak_rss_bytes for step in record.steps[1:4])
    assert record.memory_exact
    assert during - before == pytest.approx(256 * MIB, abs=4 * MIB)
    assert after - before < 4 * MIB
    assert record.process_peak_rss_bytes >= during


def test_memory_is_sampled_and_flagged_where_the_mark_cannot_be_reset(toy):
    (record,) = run(engines=f"{toy}:noreset", **SMALL)
    assert (record.status, record.memory_exact) == ("ok", False)
    assert record.peak_rss_bytes > 5 * MIB


def test_a_sleeping_engine_is_not_counted_as_busy(toy):
    (record,) = run(engines=f"{toy}:slow", sizes="2x1", steps=5, threads=8)
    assert record.busy_cores < 0.5
    assert (record.threads, record.threads_requested) == (1, 8)


@pytest.mark.parametrize(("variant", "status"), [("parent", "timeout"), ("daemon", "ok")])
def test_no_descendant_outlives_its_point(toy, variant, status):
    assert run(engines=f"{toy}:{variant}", timeout=1, **SMALL)[0].status == status
    assert not any(map(is_alive, recorded_pids()))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGKILL])
def test_a_stopped_runbench_leaves_no_process_and_loses_no_step(toy, number):
    process = start("depth", "--engines", f"{toy}:parent", "--sizes", 2, "-o", "out.jsonl")
    pids = recorded_pids()
    wait_until(lambda: any('"step": 2' in path.read_text() for path in Path().glob("*.work/*.journal")))
    assert "1 running" in cli("status", "out.jsonl").stdout
    process.send_signal(number)
    assert process.wait() == (-number if number == signal.SIGKILL else 128 + number)
    wait_until(lambda: not any(map(is_alive, pids)), seconds=10)
    assert "1 lost" in cli("status", "out.jsonl").stdout
    run(engines=toy, **SMALL)
    assert [(record["status"], len(record["steps"])) for record in lines()] == [("interrupted", 2), ("ok", 5)]


def test_larger_sizes_are_skipped_after_a_limit_unless_asked_for(toy):
    ladder = {"engines": [f"{toy}:hang", toy], "sizes": ["3x2", "2"], "steps": 3, "timeout": 0.4, "atol": 1e-2}
    assert [record.status for record in run(**ladder)] == ["timeout", "ok", "skipped", "ok"]
    assert [record.status for record in run(**ladder)] == ["timeout", "ok", "skipped", "ok"]
    assert len(lines()) == 4
    assert [record.status for record in run(skip_after_fail=False, **ladder)] == ["timeout", "ok", "timeout", "ok"]


@needs_two_cores
def test_jobs_run_on_disjoint_cores_and_share_the_memory_limit(toy):
    records = run(engines=f"{toy}:pinned", sizes=["2x1", "2"], steps=2, jobs=2, memory_limit="1G")
    one, other = (record.steps[0].native_bytes for record in records)
    assert one & other == 0
    assert {(record.machine.jobs, record.memory_limit_bytes) for record in records} == {(2, 512 * MIB)}
    assert records[1].started_utc < records[0].started_utc, "the longest goes first"


def test_a_devices_peak_is_recorded_per_step_with_its_method(toy, monkeypatch):
    monkeypatch.setattr("runbench.supervision.watcher.device_bytes", lambda uuid, pids: len(uuid))
    (record,) = run(engines=f"{toy}:gpu", sizes=2, steps=2)
    assert [step.peak_device_bytes for step in record.steps] == [MIB, 2 * MIB]
    assert [step.peak_nvml_bytes for step in record.steps] == [len("GPU-toy")] * 2
    assert record.gpu
    assert "allocator" in record.device_memory_method


def test_pauli_prop_stops_at_the_memory_limit_instead_of_capping_its_terms():
    (capped,) = run(engines="qiskit", sizes=6, steps=15, memory_limit="48M")
    (free,) = run(engines="qiskit", sizes=6, steps=capped.last_step)
    assert capped.status == "out_of_memory"
    assert [step.terms for step in capped.steps] == [step.terms for step in free.steps]


def test_a_printed_environment_is_cleared_whatever_its_variables_are_called(monkeypatch):
    monkeypatch.setenv("INNOCENT", "hunter2")
    printed = "INNOCENT=hunter2 {'INNOCENT': 'hunter2'} postgres://me:hunter2@host/db"
    assert "hunter2" not in without_secrets(printed)
