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
        in cli("depth", "--model", "hubbard", "--engines", "juliamp:unpaired", expect=1).stdout
    )


@pytest.mark.parametrize("arguments", ["scaling --sizes 100000", "scaling --size 4", "plot scaling absent.jsonl"])
def test_bad_input_is_one_line_and_exit_status_2(arguments):
    result = cli(*arguments.split(), expect=2)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


@pytest.mark.parametrize("typed", ["0,5e-5", "0,001", "1,5e-6", "1e-3,0,5e-5"])
def test_a_decimal_comma_is_never_taken_for_a_list(typed):
    assert "decimal comma" in cli("depth", "--atol", typed, expect=2).stderr


@pytest.mark.parametrize("typed", [["1e-3,0"], ["0", "1e-3"], ["0, 1e-3"], ["0.001,0.0"], ["0,0.001"]])
def test_zero_can_still_stand_in_a_list(typed):
    assert [point["atol"] for point in planned("depth", "--engines", "monoprop", "--atol", *typed)] == [1e-3, 0]


def test_a_dash_is_standard_output_and_never_a_file():
    records = cli("scaling", "--engines", "monoprop", "--sizes", 2, 3, "--steps", 1, "-o", "-").stdout
    assert [json.loads(line)["size"] for line in records.splitlines()] == ["2x2", "3x3"]
    assert not list(Path().iterdir())
    Path("a.jsonl").write_text(records)
    assert cli("report", "a.jsonl", "--format", "csv", "-o", "-").stdout.startswith("id,")
    assert "standard output" in cli("plot", "all", "a.jsonl", "-o", "-", expect=2).stderr
    assert "standard output" in cli("depth", "--slurm", "cluster", "--dry-run", "-o", "-", expect=2).stderr
    assert [path.name for path in Path().iterdir()] == ["a.jsonl"]


def test_a_campaigns_name_may_follow_a_list_option():
    assert planned("run", "--observable", "Z1", "study-depth")[0]["observable"] == "Z1"
