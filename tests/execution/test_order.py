import pytest

import runbench
from helpers import campaign
from runbench.errors import RunbenchWarning
from runbench.execution.scheduling import longest_first
from runbench.supervision.machine import usable_cores

TWO = ["monoprop", "qiskit"]


def test_side_by_side_runs_keep_repeats_interleaved():
    order = longest_first(runbench.plan(campaign(engines=TWO, sizes=[2, 3], repeats=2)))
    assert [(item.point.problem.size, item.engine.name[0]) for item in order] == [
        (size, initial) for size in ("3x3", "2x2") for initial in "mqqm"
    ]


def test_thread_counts_that_are_cut_to_the_same_one_run_once():
    cores = len(usable_cores())
    with pytest.warns(RunbenchWarning):
        agenda = runbench.plan(campaign(engines="monoprop", sizes=2, threads=[cores + 1, cores, cores + 2]))
    assert [item.runs for item in agenda] == [False, True, False]
