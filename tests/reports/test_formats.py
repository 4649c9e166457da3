import csv
import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import runbench
from helpers import cli, made_up, write
from hostile import HOSTILE, hostile_records, report


def test_labels_become_columns():
    heading = "| Problem | a | b |"
    assert heading in runbench.report([made_up(label="a"), made_up(label="b", threads=2)], "md").decode()


def test_text_stays_text_in_markdown():
    tags = set(re.findall(r"<(\w+)", MarkdownIt("commonmark").enable("table").render(report("md"))))
    assert tags <= {"h1", "h2", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td", "pre", "code"}
    assert "\\| \\$x\\$" in report("md")


def test_text_stays_text_on_a_terminal_and_in_a_spreadsheet():
    assert "\x1b" not in report("table")
    assert "[red]" in report("table")
    rows = list(csv.DictReader(io.StringIO(report("csv", [made_up(value=-0.5, note=HOSTILE)]))))
    assert [(row["step"], row["value"], row["note"]) for row in rows] == [(s, "-0.5", f"'{HOSTILE}") for s in "1234"]


def test_latex_compiles_as_it_is_with_hostile_text_and_long_tables():
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    Path("report.tex").write_text(
        report("latex", hostile_records() + [made_up("qiskit", side) for side in range(2, 70)])
    )
    result = subprocess.run(["pdflatex", "-interaction=nonstopmode", "report.tex"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    assert "(/etc/passwd" not in result.stdout


def test_the_methods_paragraph_comes_from_the_records():
    records = [made_up(repeat=n, threads=4, engine_version="3.1", rule="its own rule") for n in range(3)]
    methods = json.loads(report("json", records))["methods"]
    assert all(
        said in methods for said in ("test machine", "monoprop 3.1 (4 threads)", "its own rule", "VmHWM", "3 times")
    )


def test_the_per_core_ratio_weighs_time_by_busy_cores():
    parallel = made_up(threads=4)
    for step in parallel.steps:
        step.cpu_s *= 4
    _, serial = json.loads(report("json", [parallel, made_up("ppvm", seconds=2)]))["results"]
    assert (serial["ratio"], serial["per_core_ratio"]) == (2, 0.5)


def test_filters_and_the_outputs_suffix_choose_rows_and_format():
    parquet = pytest.importorskip("pyarrow.parquet")
    write("a.jsonl", [made_up(engine, side, tags=[f"t{side}"]) for engine in ("monoprop", "ppvm") for side in (4, 6)])
    cli("report", "--engines", "ppvm", "--sizes", "4", "6x6", "--tag", "t6", "a.jsonl", "-o", "rows.parquet")
    assert [(row["engine"], row["size"]) for row in parquet.read_table("rows.parquet").to_pylist()] == [
        ("ppvm", "6x6")
    ] * 4
    assert "did you mean 'ppvm'" in cli("report", "a.jsonl", "--engines", "ppvn", expect=2).stderr


@pytest.mark.parametrize("form", ["table", "md", "latex", "html", "bmf"])
def test_a_report_leaves_terms_out_if_no_engine_has_them(form):
    text = report(form, [made_up(terms=None), made_up("ppvm", terms=None)])
    assert "ppvm" in text
    assert not re.search(r"\b([Tt]erms|None)\b", text)


def test_missing_terms_are_null_in_data_formats():
    records = [made_up(terms=None), made_up("ppvm")]
    assert [result["terms"] for result in json.loads(report("json", records))["results"]] == [None, 1000]
    assert {row["terms"] for row in csv.DictReader(io.StringIO(report("csv", records)))} == {"", "1000"}
    parquet = pytest.importorskip("pyarrow.parquet")
    table = parquet.read_table(io.BytesIO(runbench.report(records[:1], "parquet")))
    assert table["terms"].to_pylist() == [None] * 4
