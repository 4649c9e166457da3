import os
import signal

import pytest

import runbench
from fake_executor import FakeExecutor
from helpers import campaign, lines, needs_two_cores

TIMEOUT = {"status": lambda point: "timeout"}


def statuses(executor, *sweeps):
    shared = {"engines": "monoprop", "threads": 1, "steps": 2}
    both = runbench.Campaign(sweeps=[runbench.Sweep(**shared | sweep) for sweep in sweeps], output="out.jsonl")
    return [record.status for record in executor.run(both)]


@pytest.mark.parametrize(
    "difference",
    [
        {"initial_state": "X1"}, {"observable": "Z0"}, {"set": "dt=0.1"}, {"steps": 3}, {"label": "b"},
        {"engines": "qiskit"}, {"model": "hubbard", "sizes": 9},
    ],
    ids=str,
)  # fmt: skip
def test_a_limit_carries_over_to_no_other_problem_or_configuration(difference):
    first = {"sizes": 2, "initial_state": "X0"}
    assert statuses(FakeExecutor(**TIMEOUT), first, first | {"sizes": 3} | difference) == ["timeout", "timeout"]


@pytest.mark.parametrize(
    ("second", "status"),
    [
        ({"sizes": "3x2"}, "skipped"),
        ({"sizes": "6x1"}, "timeout"),
        ({"atol": 1e-4}, "skipped"),
        ({"atol": 0}, "skipped"),
        ({"cutoff": 4}, "skipped"),
        ({"cutoff": "none"}, "skipped"),
        ({"cutoff": 2}, "timeout"),
        ({"sizes": 3, "atol": 1e-2}, "timeout"),
        ({"sizes": 3, "cutoff": 2}, "timeout"),
        ({"sizes": 3, "timeout": 301}, "timeout"),
        ({"sizes": 3, "skip_after_fail": False}, "timeout"),
    ],
    ids=str,
)
def test_only_a_harder_point_with_no_higher_limit_is_skipped(second, status):
    first = {"sizes": 2, "atol": 1e-3, "cutoff": 3}
    assert statuses(FakeExecutor(**TIMEOUT), first, first | second) == ["timeout", status]


def test_repeats_of_a_point_that_hit_a_limit_still_run():
    assert statuses(FakeExecutor(**TIMEOUT), {"sizes": [2, 3], "repeats": 2}) == ["timeout"] * 2 + ["skipped"] * 2


def test_a_skip_is_stored_once_and_lifted_when_asked():
    executor = FakeExecutor(status=lambda point: "timeout" if point.problem.size == "2x2" else "ok")
    for _ in range(2):
        assert statuses(executor, {"sizes": [2, 3]}) == ["timeout", "skipped"]
    assert (len(lines()), len(executor.runs)) == (2, 1)
    assert statuses(executor, {"sizes": [2, 3], "skip_after_fail": False}) == ["timeout", "ok"]


def test_what_a_driver_refused_while_running_is_decided_afresh():
    refusing = FakeExecutor(status=lambda point: "unsupported")
    for _ in range(2):
        assert statuses(refusing, {"sizes": 2}) == ["unsupported"]
    assert (len(refusing.runs), len(lines())) == (2, 1)
    assert statuses(FakeExecutor(), {"sizes": 2}) == ["ok"]


def test_a_stored_refusal_is_not_reused_either():
    point = {"engines": "qiskit", "sizes": 2, "cutoff": 2}
    FakeExecutor().run(**point)
    (planned,) = runbench.plan(campaign(steps=2, **point))
    assert (planned.reused, planned.refusal.status) == (None, "unsupported")


def test_an_engine_that_fails_its_check_is_never_started():
    executor = FakeExecutor(checked=lambda planned: "wrong" if planned.engine.name == "qiskit" else "ok")
    records = executor.run(engines=["qiskit", "monoprop"], sizes=2)
    assert [(record.status, record.gate) for record in records] == [("wrong", "failed"), ("ok", "passed")]
    assert [run.record.engine for run in executor.runs] == ["monoprop"]


def test_points_run_alone_by_default():
    executor = FakeExecutor()
    executor.run(sizes=[2, 3, 4])
    assert [run.beside for run in executor.runs] == [[], [], []]


@needs_two_cores
def test_two_jobs_overlap_on_separate_cores_with_the_longest_first():
    executor = FakeExecutor()
    executor.run(sizes=[2, 3, 4, 5], jobs=2)
    assert [run.record.size for run in executor.runs] == ["5x5", "4x4", "3x3", "2x2"]
    assert [len(run.beside) for run in executor.runs] == [0, 1, 0, 1]
    assert all(set(run.cores).isdisjoint(other.cores) for run in executor.runs for other in run.beside)


@needs_two_cores
def test_two_points_never_share_the_gpu(toy):
    executor = FakeExecutor()
    executor.run(engines=f"{toy}:gpu", sizes=[2, 3], jobs=2)
    assert [run.beside for run in executor.runs] == [[], []]


def test_a_problems_reference_is_computed_once():
    executor = FakeExecutor()
    records = executor.run(command="accuracy", sizes=2, atol=[1e-2, 1e-3], repeats=2)
    assert (executor.references, {record.reference.kind for record in records}) == (1, {"exact"})


def test_a_stop_signal_that_the_caller_handles_ends_the_campaign():
    def signalled(point):
        os.kill(os.getpid(), signal.SIGUSR1)
        return "ok"

    heard = []
    previous = signal.signal(signal.SIGUSR1, lambda *_: heard.append(True))
    try:
        assert statuses(FakeExecutor(status=signalled), {"sizes": [2, 3]}) == ["interrupted"]
    finally:
        signal.signal(signal.SIGUSR1, previous)
    assert heard == [True]
