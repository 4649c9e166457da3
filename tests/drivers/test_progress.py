"""A circuit is one step, which drivers cut into stretches so that it can be followed."""

import json
import signal
from pathlib import Path

import pytest

import runbench
from helpers import MIB, cli, installed, run, start, wait_until
from runbench.problems.specifying import specify
from runbench.supervision.launcher import worker_command
from runbench.supervision.outcome import Limits
from runbench.supervision.supervisor import run_to_end
from runbench_drivers import Settings
from runbench_drivers.protocol import RunJob
from runbench_drivers.stretches import Stretches

CUTTING = ["monoprop", "ppvm", "qiskit", "paulistrings", "juliapp", "cupauliprop", "cupauliprop:bindings"]


def ising_circuit(side, layers):
    step = specify("tfim", str(side)).build().gates
    lines = [f"r{g.letters.lower()}({g.angle}) {', '.join(f'q[{q}]' for q in g.sites)};" for g in step]
    Path("c.qasm").write_text(f'include "qelib1.inc"; qreg q[{side * side}];' + "".join(lines) * layers)
    return "c.qasm"


def test_stretches_come_last_first_and_report_their_share():
    stretches, shares = Stretches(most=4), []
    stretches.on_progress = shares.append
    cut = stretches.cut(tuple(range(10)), fewest_gates=3)
    assert list(stretches.in_turn(cut)) == [(6, 7, 8, 9), (3, 4, 5), (0, 1, 2)]
    assert shares == pytest.approx([0.4, 0.7])
    assert stretches.cut((1, 2), fewest_gates=3) == [(1, 2)]


@pytest.mark.parametrize("name", CUTTING)
def test_cutting_a_step_up_changes_no_term(name):
    engine, problem = installed(name), specify("tfim", "3", 5, {"dt": 0.2}).build()

    def terms(stretches):
        settings = Settings(1e-3, None, "weight", 1, 2048 * MIB)
        job = RunJob(engine.source, engine.variant, problem, settings, export=True, stretches=stretches)
        outcome = run_to_end(worker_command(engine.python), job, Limits(60, 8192 * MIB))
        assert (outcome.steps[-1].peak_terms is None) == (stretches == 1)
        return sorted(outcome.result.terms)

    assert terms(7) == terms(1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["monoprop", "ppvm", "qiskit", "paulistrings"])
def test_a_timeout_keeps_the_share_of_gates_the_terms_and_the_memory(name):
    installed(name)
    (record,) = run(engines=name, circuit=ising_circuit(5, 200), observable="Z12", atol=1e-6, timeout=1)
    progress = record.progress
    assert (record.status, record.steps, progress.step) == ("timeout", [], 1)
    assert 0 < progress.share_of_gates < 1
    assert progress.peak_terms >= progress.terms > 1000
    assert record.peak_rss_bytes == progress.peak_rss_bytes > record.baseline_rss_bytes
    share = f"{int(100 * progress.share_of_gates + 1e-9)}%"
    assert f"after {share} of the gates" in record.detail
    assert all(text in runbench.report([record]).decode() for text in (f"timeout after {share}", f"{progress.terms:,}"))
    assert runbench.rows([record])[0]["progress_terms"] == progress.terms


def test_an_engine_that_cannot_be_followed_still_leaves_its_memory():
    installed("propaq")
    (record,) = run(engines="propaq", circuit=ising_circuit(5, 200), observable="Z12", atol=1e-7, timeout=0.5)
    assert (record.status, record.progress.share_of_gates) == ("timeout", 0)
    assert record.peak_rss_bytes > record.baseline_rss_bytes


def test_progress_survives_a_kill():
    flags = ("--circuit", ising_circuit(5, 200), "--observable", "Z12", "--engines", "ppvm", "-o", "out.jsonl")
    installed("ppvm")
    process = start("depth", *flags)
    try:
        wait_until(lambda: any("share_of_gates" in path.read_text() for path in Path().glob("*.work/*.journal")))
    finally:
        process.send_signal(signal.SIGKILL)
        process.wait()
    (record,) = runbench.load("out.jsonl")
    assert (record.status, record.progress.share_of_gates > 0) == ("interrupted", True)


def test_a_run_that_loses_its_terms_shows_how_many_it_had():
    installed("ppvm")
    flags = ("--circuit", ising_circuit(3, 400), "--observable", "Z4", "--atol", 3e-3, "--engines", "ppvm", "--no-plot")
    result = cli("depth", *flags)
    (summary,) = json.loads(cli("depth", *flags, "--json").stdout)["results"]
    assert summary["peak_terms"] > 2 * summary["terms"]
    assert f"(peak {summary['peak_terms']:,})" in result.stderr
    assert "Peak terms" in result.stdout
