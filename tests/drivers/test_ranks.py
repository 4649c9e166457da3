"""The rank logic under a real mpiexec."""

import sys
import time
from pathlib import Path

import pytest

from helpers import MIB, installed, needs_two_cores, run
from runbench.supervision.launcher import mpi_launcher

pytestmark = [
    needs_two_cores,
    pytest.mark.usefixtures("on_loopback"),
    pytest.mark.skipif(not mpi_launcher(sys.executable, 2), reason="there is no mpiexec"),
]
POINT = {"sizes": "3x2", "steps": 3, "atol": 0, "observable": "Z0 + 0.5*X5", "ranks": 2}


def test_time_is_the_makespan_and_terms_and_memory_are_summed(toy):
    (record,) = run(engines=f"{toy}:ranks", **POINT)
    alone = [run(engines=toy, **POINT | {"ranks": 1, "observable": term})[0].steps[-1] for term in ("Z0", "0.5*X5")]
    assert (record.status, record.memory_exact) == ("ok", True), record.detail
    last = record.steps[-1]
    assert (last.terms, last.value) == (sum(s.terms for s in alone), pytest.approx(sum(s.value for s in alone)))
    assert last.wall_s > 0.3, "rank 1 sleeps"
    assert last.peak_rank_rss_bytes - (last.peak_rss_bytes - last.peak_rank_rss_bytes) == pytest.approx(
        64 * MIB, rel=0.2
    )


def test_ranks_that_have_finished_are_left_to_finalise(toy):
    run(engines=f"{toy}:slowtoleave", **POINT)
    assert sorted(path.name for path in Path().glob("finalised-*")) == ["finalised-0", "finalised-1"]


def test_one_failing_rank_ends_the_point_promptly(toy):
    started = time.monotonic()
    (record,) = run(engines=f"{toy}:failingrank", timeout=200, **POINT)
    assert (record.status, record.last_step) == ("error", 2)
    assert "rank 1 gave up" in record.detail
    assert time.monotonic() - started < 100


def test_a_build_without_mpi_is_refused_before_anything_is_measured():
    installed("monoprop")
    (record,) = run(engines="monoprop", **POINT)
    assert (record.status, record.steps) == ("unavailable", [])
    assert "has no MPI" in record.detail


def test_a_world_of_the_wrong_size_is_refused(toy, monkeypatch):
    Path("launcher.sh").write_text('shift 2; "$@" & "$@"; wait\n')
    monkeypatch.setenv("RUNBENCH_MPI_LAUNCHER", "sh launcher.sh")
    (record,) = run(engines=f"{toy}:ranks", **POINT)
    assert (record.status, record.steps) == ("unavailable", [])
    assert "world has 1" in record.detail


def test_a_driver_that_is_wrong_only_across_ranks_is_never_timed(toy):
    (record,) = run(engines=f"{toy}:unsummed", **POINT)
    assert (record.status, record.steps) == ("wrong", [])
