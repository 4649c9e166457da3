"""A question belongs to the command that asked it, and a report shows each."""

import json
from pathlib import Path

import pytest

import runbench
from helpers import cli, lines
from simulated_engines import STEPS, SimulatedEngines, credits


def stored(*files, **options):
    return json.loads(runbench.report(runbench.load(*files or ["out.jsonl"]), "json", **options))["accuracy"]


def essence(verdict):
    return [verdict[key] for key in ("target_error", "reference", "status", "ranking")], credits(verdict)


@pytest.mark.parametrize("second_output", ["out.jsonl", "other.jsonl"])
def test_each_commands_target_engines_and_verdict_stay_its_own(second_output):
    engines = SimulatedEngines(speeds={"b": 2, "c": 4})
    first = engines.verdict(engines="a,b", target_error=1e-3)
    second = engines.verdict(engines="b,c", target_error=1e-2, output=second_output)
    assert (first["ranking"], second["ranking"]) == (["a", "b"], ["b", "c"])
    assert list(map(essence, stored(*{"out.jsonl", second_output}))) == [essence(second), essence(first)]


@pytest.mark.parametrize("second_output", ["out.jsonl", "other.jsonl"])
def test_a_given_reference_replaces_no_other_commands(second_output):
    engines = SimulatedEngines()
    exact = engines.verdict(atol=[1e-4, 1e-5])
    given = engines.verdict(atol=[1e-4, 1e-5], reference=0.123456789, output=second_output)
    assert "the given value, 0.123456789" in given["answer"]
    files = dict.fromkeys([second_output, "out.jsonl"])
    assert list(map(essence, stored(*files))) == [essence(given), essence(exact)]
    report = runbench.report(runbench.load(*files), "md").decode()
    assert (report.count("## Time to an error"), "| 1.0e-02 |" in report) == (2, True)


def test_a_reports_own_target_is_asked_against_each_reference():
    engines = SimulatedEngines()
    for asked in ({"target_error": 1e-2}, {"target_error": 1e-3}, {"reference": 0.7}):
        engines.search(atol=[1e-4, 1e-5], **asked)
    found = [(each["target_error"], each["reference"], credits(each)) for each in stored(target_error=0.05)]
    assert found == [(0.05, "given", {"monoprop": None}), (0.05, "exact", {"monoprop": 1e-4})]


def test_a_command_reports_only_its_own_question_and_reuses_the_runs_and_the_exact_reference():
    engines = SimulatedEngines()
    for target in (0.1, 0.02, 0.1, None):
        assert engines.verdict(atol=1e-5, target_error=target)["target_error"] == (target or 1e-3)
    assert (len(engines.runs), engines.references) == (1, 1)
    assert [each["target_error"] for each in stored()] == [1e-3, 0.02, 0.1]


def test_questions_survive_being_merged_into_one_record():
    engines = SimulatedEngines()
    for target in (0.1, 0.02):
        engines.search(atol=1e-4, target_error=target)
    Path("merged.jsonl").write_text("".join(record.line() for record in runbench.load("out.jsonl")))
    assert (len(lines("merged.jsonl")), [each["target_error"] for each in stored("merged.jsonl")]) == (1, [0.02, 0.1])
    assert engines.verdict(atol=1e-4, target_error=0.02, output="merged.jsonl")["target_error"] == 0.02


def test_another_commands_runs_enter_no_race_but_an_engines_own_miss_there_counts():
    engines = SimulatedEngines(error=lambda point: 1.0 if point.atol == 1e-6 else 1e-4)
    engines.search(engines="a,b", atol=1e-5)
    engines.run(command="depth", engines="a,c", sizes=2, steps=STEPS, atol=[1e-3, 1e-6], tag="paper")
    (verdict,) = stored()
    assert credits(verdict) == {"a": None, "b": 1e-5}


def test_a_reference_that_is_given_only_to_show_errors_asks_for_no_race():
    engines = SimulatedEngines()
    engines.search(atol=1e-5)
    engines.run(command="depth", sizes=2, steps=STEPS, atol=1e-5, reference=0.7)
    assert [each["reference"] for each in stored()] == ["exact"]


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
