import csv
import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
from markdown_it import MarkdownIt

import runbench
from helpers import campaign, cli, made_up, write

HOSTILE = (
    "=1+1 <script>alert(1)</script> [link](x) **b** `c` | $x$ \\input{/etc/passwd} 5% & #_^~ é 中 [red]\x1b[2J\nend"
)


def hostile_records():
    text = {"label": HOSTILE, "note": HOSTILE, "tags": [HOSTILE], "command_line": HOSTILE}
    return [made_up(side=side, seconds=side, **text) for side in (4, 10)] + [
        made_up("ppvm", 4, seconds=30),
        made_up("ppvm", 10, status="error", steps=1, detail=HOSTILE),
    ]


def report(form, records=None):
    return runbench.report(records or hostile_records(), form).decode()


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


def test_html_is_self_contained_with_the_answer_first():
    page = report("html")
    assert "<script>alert" not in page
    assert not re.search(r"(src|href)=\"(?!data:)", page)
    assert page.index("is quickest") < page.index("<img") < page.index("<table") < page.index("Methods")


def test_html_tables_sort_by_amount_in_a_real_browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    click_time_twice = """<script>
        const heading = [...document.querySelectorAll("th")].find((th) => th.textContent === "Time");
        heading.click(); heading.click();
        const rows = [...heading.closest("table").tBodies[0].rows];
        document.title = rows.map((r) => r.cells[heading.cellIndex].textContent);
    </script>"""
    Path("page.html").write_text(report("html") + click_time_twice)
    quiet = ["--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update"]
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    command = [chromium, "--headless", *quiet, *offline, "--user-data-dir=profile", "--dump-dom"]
    dom = subprocess.run(
        [*command, Path("page.html").absolute().as_uri()], capture_output=True, text=True, timeout=90
    ).stdout
    assert "<title>30.0 s,10.0 s,4.00 s,0.250 s</title>" in dom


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


def test_the_api_calls_back_per_record_and_records_fit_the_json_schema(toy):
    heard = []
    records = runbench.run(campaign(engines=toy, sizes=["2x1", "2"], steps=2), heard.append)
    assert heard == records == runbench.load("out.jsonl")
    assert [row["step"] for row in runbench.rows(runbench.load("out.jsonl", sizes="2"))] == [1, 2]
    jsonschema.validate(json.loads(records[0].line()), runbench.json_schema())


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
