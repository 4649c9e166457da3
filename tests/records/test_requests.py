"""The latest request of `accuracy` wins everywhere."""

import json
from pathlib import Path

import pytest

import runbench
from helpers import cli
from simulated_engines import STEPS, SimulatedEngines


def stored(**filters):
    report = json.loads(runbench.report(runbench.load("out.jsonl", **filters), "json"))
    return report["accuracy"][0], report["answers"][0]


def test_the_latest_target_holds_even_when_it_was_asked_before_or_is_the_default():
    engines = SimulatedEngines()
    for atol, target in ((1e-4, 0.1), (1e-5, 0.02), (1e-4, 0.1), (1e-5, None)):
        engines.search(atol=atol, target_error=target)
        assert stored()[0]["target_error"] == (target or 1e-3)
    assert len(engines.runs) == 2


def test_a_given_reference_is_printed_and_ends_when_it_is_dropped():
    engines = SimulatedEngines()
    engines.search(engines="monoprop,qiskit", atol=1e-4, reference=0.123456789)
    assert "the given value, 0.123456789" in stored()[1]
    engines.search(atol=1e-5)
    assert [stored(**only)[0]["reference"] for only in ({}, {"engines": "qiskit"})] == ["exact", "exact"]
    errors = [row["error"] for row in runbench.rows(runbench.load("out.jsonl")) if row["step"] == STEPS]
    assert max(errors) == pytest.approx(9.99e-3)


def test_another_commands_tag_brings_no_old_request_back():
    engines = SimulatedEngines()
    engines.search(atol=1e-4, target_error=0.1)
    engines.search(atol=1e-5, target_error=0.02)
    engines.run(command="depth", sizes=4, steps=STEPS, atol=1e-4, tag="paper")
    assert stored()[0]["target_error"] == 0.02


@pytest.mark.slow
def test_figures_of_an_earlier_problem_go_and_the_users_own_stay():
    command = ("accuracy", "--engines", "monoprop", "--atol", 1e-2, "--steps", 2, "--threads", 1, "-o", "out.jsonl")

    def figures():
        return sorted(path.stem for path in Path().glob("*.png"))

    cli(*command, "--sizes", 2)
    Path("out.accuracy-mine.png").touch()
    cli(*command, "--sizes", "2x3", 3)
    assert figures() == ["out.accuracy-2x3", "out.accuracy-3x3", "out.accuracy-mine"]
    cli(*command, "--sizes", 2)
    assert figures() == ["out.accuracy", "out.accuracy-mine"]
