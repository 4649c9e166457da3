"""A value whose run lost much of its norm is marked wherever it is shown, unless its error is."""

import json

import pytest

import runbench
from helpers import made_up
from runbench.records.schema import Reference


def keeping(share, engine="monoprop", **fields):
    record = made_up(engine, **({"rule_declared": True} | fields))
    record.steps[-1].kept_norm = share
    return record


def results(records):
    report = json.loads(runbench.report(records, "json"))
    return {result["engine"]: (result["kept_norm"], result["unconverged"]) for result in report["results"]}


@pytest.mark.parametrize("layout", [{}, {"columns": ["time"]}, {"engines_as_columns": True}], ids=str)
@pytest.mark.parametrize("form", ["table", "md", "latex", "html"])
def test_every_table_has_the_mark_and_its_meaning(form, layout):
    records = [keeping(0.034, side=side) for side in (6, 8)]
    words = " ".join(runbench.report(records, form, fragment=True, **layout).decode().replace("\\", "").split())
    assert "kept 3%" in words
    assert "kept under 90% of the norm" in words


def test_beside_a_mark_a_run_that_cannot_tell_says_so():
    assert "unknown" in runbench.report([keeping(0.5), keeping(None, "propaq")], "md", fragment=True).decode()
    assert "unknown" not in runbench.report([keeping(1.0), keeping(None, "propaq")], "md", fragment=True).decode()


def test_json_has_the_share_and_a_check_names_the_run():
    records = [keeping(0.004), keeping(0.9, "ppvm"), keeping(None, "propaq")]
    assert results(records) == {"monoprop": (0.004, True), "ppvm": (0.9, False), "propaq": (None, None)}
    (check,) = [each for each in json.loads(runbench.report(records, "json"))["checks"] if "Unconverged" in each]
    assert "far off: monoprop at size 6×6, threshold 1e-6 (kept <1%)." in check


@pytest.mark.parametrize("difference", [{}, {"rule": "b"}, {"value": 0.4}, {"atol": 1e-5}, {"rule_declared": False}])
def test_a_share_is_borrowed_only_at_the_same_setting_rule_and_value(difference):
    records = [keeping(0.5, rule="a"), keeping(None, "propaq", **({"rule": "a"} | difference))]
    assert results(records)["propaq"] == ((None, None) if difference else (0.5, True))


def test_a_run_that_kept_enough_or_whose_error_is_shown_has_no_mark():
    judged = keeping(0.03, reference=Reference(kind="exact", values=dict.fromkeys(range(1, 5), 0.4)))
    for record in (keeping(0.95), judged):
        assert "unconverged" not in runbench.report([record], "md").decode().lower()
    assert rings_and_notes("depth", [judged]) == ([], "")


def rings_and_notes(kind, records):
    (figure,) = runbench.figures(kind, records).values()
    lines = [line for axes in figure.axes for line in axes.lines]
    rings = [line.get_xydata().tolist() for line in lines if line.get_fillstyle() == "none"]
    notes = " ".join(text.get_text().replace("\n", " ") for text in figure.texts)
    return rings, notes.partition("far off: ")[2]


def test_figures_ring_the_value_and_give_the_share():
    assert rings_and_notes("depth", [keeping(0.03), keeping(0.99, "ppvm")]) == ([[[4, 0.5]]], "monoprop, 3%.")
    ladder = [keeping(share, side=side) for side, share in ((4, 0.99), (6, 0.8), (8, 0.03))]
    assert rings_and_notes("scaling", ladder) == ([], "monoprop, 3% to 80% at 2 points.")
