import json
from pathlib import Path

import pytest

from helpers import cli
from runbench.supervision.machine import usable_cores

TWO = ["monoprop", "qiskit"]


def planned(*arguments):
    return json.loads(cli(*arguments, "--dry-run", "--json").stdout)["points"]


def test_lists_take_spaces_commas_or_a_repeated_flag():
    spaced = planned("scaling", "--engines", *TWO, "--sizes", 2, "3x2")
    assert len(spaced) == 4
    assert spaced == planned("scaling", "--backends=monoprop,qiskit", "--sizes", "3X2", "--sizes", "2, 2x2")


def test_a_dry_run_gives_the_worst_case_and_writes_nothing():
    assert (
        "Worst case: 40.0 s" in cli("scaling", "--engines", *TWO, "--sizes", 2, 3, "--timeout", 10, "--dry-run").stdout
    )
    assert not list(Path().iterdir())


def test_the_reference_harnesss_flags_parse_and_threads_are_cut_to_the_mask():
    flags = ("--backends", "monoprop", "juliapp", "ppvm", "qiskit", "--threads", "monoprop=5600", "juliapp=28")
    first, *others = planned("scaling", "--sizes", 6, *flags)
    assert (first["threads"], len(others)) == (len(usable_cores()), 3)


def test_an_allocation_sets_the_cores_and_memory(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "1")
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "1000")
    (point,) = planned("depth", "--engines", "monoprop")
    assert (point["threads"], point["memory_limit_bytes"]) == (1, 750 * 2**20)


def test_a_named_engine_that_is_absent_is_recorded_and_fails(monkeypatch):
    monkeypatch.setenv("RUNBENCH_CACHE", "empty")
    assert (
        "runbench setup --engines juliamp"
        in cli("depth", "--model", "hubbard", "--engines", "juliamp", expect=1).stdout
    )


@pytest.mark.parametrize("arguments", ["scaling --sizes 100000", "scaling --size 4", "plot scaling absent.jsonl"])
def test_bad_input_is_one_line_and_exit_status_2(arguments):
    result = cli(*arguments.split(), expect=2)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
