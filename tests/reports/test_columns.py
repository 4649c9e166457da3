"""One row describes a column for every format, and no format reads the text of an entry."""

import json

import pytest

import runbench
from helpers import made_up
from runbench.reports import columns, entries
from runbench.reports.entries import Ending
from runbench.reports.layout import Layout
from runbench.reports.table import Table
from runbench.reports.typesetting import typeset_number


def test_a_new_column_takes_one_row(monkeypatch):
    row = columns.Column("Per step", lambda cell: cell.seconds / 4, entries.seconds, key="step_s", note="It is a mean.")
    monkeypatch.setattr(columns, "RESULTS", [*columns.RESULTS, row])
    records = [made_up(seconds=0.2)]
    for form, entry in {"table": "50.0 ms", "md": "50.0 ms", "latex": r"50.0\,ms", "html": "50.0 ms"}.items():
        for chosen in ((), ["per-step"]):
            report = runbench.report(records, form, columns=chosen, fragment=True).decode()
            assert all(said in report for said in ("Per", "step", entry, "It is a mean.")), form
    assert json.loads(runbench.report(records, "json"))["results"][0]["step_s"] == 0.05


@pytest.mark.parametrize(
    ("ending", "shown"),
    [
        (Ending("provisional", finished=True), "2.00 s"),
        (Ending("most", finished=True, partly=True), "2.00 s (most)"),
        (Ending("ok", finished=False), "ok"),
    ],
)
def test_an_ending_says_whether_its_run_finished_whatever_its_words(ending, shown):
    table = Table.of("Race", [{"Place": "here", columns.ENGINE: "mine", columns.TIME: 2.0, columns.RESULT: ending}])
    (turned,) = Layout(engines_as_columns=True).applied_to([table])
    assert list(map(entries.text, turned.rows[0])) == ["here", shown]
    (chosen,) = Layout(columns=("time",)).applied_to([table])
    assert (columns.RESULT in chosen.columns) == (shown != "2.00 s")


@pytest.mark.parametrize(
    ("number", "plain", "latex"),
    [
        (entries.number(0.0012, ".1e", mark="≥"), "≥1.2e-03", r"${\geq}1.2\times 10^{-3}$"),
        (entries.threshold(1e-5), "1e-5", "$10^{-5}$"),
        (entries.number(-0.25, ".8g"), "-0.25", "$-0.25$"),
        (entries.memory(2**30, exact=False), "≈1.00 GiB", r"$\approx$1.00\,GiB"),
        (entries.times(1.5), "1.50×", r"1.50$\times$"),
    ],
)
def test_a_number_is_set_from_its_parts(number, plain, latex):
    assert (entries.text(number), typeset_number(number)) == (plain, latex)


def test_a_label_is_text_even_if_it_is_spelled_like_a_number_or_a_column():
    records = [made_up(label="3 ms"), made_up(label="Ratio", threads=2)]
    latex = runbench.report(records, "latex", fragment=True).decode()
    assert "monoprop, 3 ms &" in latex
    assert "Problem & 3 ms & Ratio" in latex


def test_a_fragment_explains_only_the_marks_of_its_own_engines():
    records = [made_up(label="†"), made_up("ppvm", model="xxz", fault="wrong order")]
    assert runbench.report(records, "md", fragment=True).decode().count("known driver fault") == 1
