"""Each engine is swept by its own setting, and methods are never compared without their errors."""

import json
import re
from pathlib import Path

import pytest

import runbench
from helpers import ROOT, campaign, cli, installed, run
from runbench.errors import RunbenchWarning

EXAMPLE = re.findall(r"```python\n(.*?)```", (ROOT / "docs/adding-an-engine.md").read_text(), re.DOTALL)[1]
BUDGETED = f"from dictionary_engine import Dictionary\n{EXAMPLE}"


@pytest.fixture
def budgeted(toy):
    path = Path(toy).with_name("budget.py")
    path.write_text(BUDGETED)
    return str(path)


def planned(**options):
    points = [each.point for each in runbench.plan(campaign(command="depth", sizes=2, **options))]
    return [(point.engine.name, point.atol, point.bond_dimension, point.cutoff) for point in points]


def test_the_default_engines_propagate_and_all_adds_the_other_methods():
    installed("fastfermion"), installed("peps")
    default, everything = ({name for name, *_ in planned(**options)} for options in ({}, {"engines": "all"}))
    assert ("fastfermion" in default, everything - default) == (True, {"statevector", "mps", "peps", "mpo"})


def test_each_engine_gets_only_its_own_setting():
    points = planned(engines="monoprop,statevector,mps", atol=[1e-3, 1e-4], bond_dimension=[8, 2, 4], cutoff=3)
    assert sorted(points, key=str) == [
        ("monoprop", 1e-4, None, 3), ("monoprop", 1e-3, None, 3),
        ("mps", None, 2, None), ("mps", None, 4, None), ("mps", None, 8, None), ("statevector", None, None, None),
    ]  # fmt: skip


def test_a_setting_that_no_engine_has_is_not_dropped_in_silence():
    with pytest.raises(runbench.BadInput, match="--engines all"):
        planned(bond_dimension=4)
    with pytest.raises(runbench.BadInput, match="unknown setting 'max_terms'"):
        planned(truncation="max_terms=5")
    with pytest.warns(RunbenchWarning, match="--atol has no effect"):
        planned(engines="mps", atol=1e-3)


@pytest.mark.parametrize("bad", [{"bond_dimension": 0}, {"bond_dimension": 2.5}, {"truncation": "5"}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(runbench.BadInput):
        planned(engines="mps", **bad)


def test_a_drivers_own_setting_is_swept_and_shown(budgeted):
    records = run(engines=budgeted, sizes=2, steps=4, truncation=["max_terms=20", "5"])
    assert [(r.truncated_by, r.truncation, r.atol, r.steps[-1].terms) for r in records] == [
        ("max_terms", 5, None, 5),
        ("max_terms", 20, None, 20),
    ]
    assert "Max_terms" in runbench.report(records).decode()
    assert [name.split("/")[-2] for name in json.loads(runbench.report(records, "bmf"))] == [
        "truncation=5.0",
        "truncation=20.0",
    ]


def test_a_drivers_own_setting_is_searched(budgeted):
    records = run(command="accuracy", engines=budgeted, sizes=2, steps=5, target_error=1e-4)
    cell = json.loads(runbench.report(records, "json"))["accuracy"][0]["cheapest"]["budget"]
    assert (cell["error"] <= 1e-4, cell["slack"] <= 1.2, 10 < cell["truncation"] < 256) == (True, True, True)


def test_a_driver_must_say_which_way_its_setting_tightens(budgeted):
    unordered = Path(budgeted).with_name("unordered.py")
    unordered.write_text(BUDGETED.replace("    truncation_ladder = (10, 100, 1000)\n", ""))
    with pytest.raises(runbench.BadInput, match="bad truncation_ladder"):
        planned(engines=str(unordered))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Three methods under hubbard's cutoff, at a size that has a state vector and at one that has none."""
    output = tmp_path_factory.mktemp("mixed") / "out.jsonl"
    engines = {"engines": "monoprop,statevector,mps", "bond_dimension": 2, "atol": 1e-3, "memory_limit": "1G"}
    return run(model="hubbard", sizes=[3, 20], steps=4, output=output, **engines)


def test_methods_share_a_table_that_gives_each_ones_error(mixed):
    found = json.loads(runbench.report(mixed, "json"))
    exact, mps = (next(r for r in mixed if r.engine == name).steps for name in ("statevector", "mps"))
    errors = {(result["engine"], result["size"]): result["error"] for result in found["results"]}
    assert errors["mps", "3"] == pytest.approx(max(abs(a.value - b.value) for a, b in zip(exact, mps, strict=True)))
    assert (errors["mps", "20"], {result["ratio"] for result in found["results"]}) == (None, {None})
    (answer,) = found["answers"]
    assert (answer.count("error unknown"), "quickest" in answer, found["accuracy"]) == (2, False, [])
    assert runbench.report(mixed).decode().count("Engine ") == 1


@pytest.mark.parametrize("kind", ["scaling", "speedup"])
def test_a_figure_of_several_methods_gives_their_errors(mixed, kind):
    figure = runbench.figure(kind, mixed)
    notes = " ".join(text.get_text() for text in figure.texts).replace("\n", " ")
    assert "at size 3: monoprop, error " in notes
    assert "unknown at 20" in notes
    assert any("Aer MPS, bond dimension 2" in text.get_text() for text in figure.legends[0].get_texts())


@pytest.mark.slow
def test_accuracy_draws_every_method_on_one_plot_and_status_and_compare_cope():
    flags = ("--model", "hubbard", "--sizes", 3, "--steps", 4, "--threads", 1, "--engines", "monoprop,statevector,mps")
    for output in ("a.jsonl", "b.jsonl"):
        cli("accuracy", *flags, "--atol", 1e-6, "--bond-dimension", 2, 8, "-o", output, "--no-plot")
    legend = runbench.figure("accuracy", runbench.load("a.jsonl")).legends[0].get_texts()
    assert [text.get_text().partition(",")[0] for text in legend[:3]] == ["monoprop", "Aer statevector", "Aer MPS"]
    assert {point.state for point in runbench.status("a.jsonl")} == {"done"}
    cells = runbench.compare(runbench.load("a.jsonl"), runbench.load("b.jsonl")).cells
    assert [cell.verdict in ("missing", "result changed") for cell in cells] == [False] * 4
