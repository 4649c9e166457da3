"""Reports as a paper takes them."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import runbench
from helpers import ROOT, cli, made_up, write
from hostile import hostile_records, report
from runbench.reports.typesetting import Typesetter
from runbench_drivers.engines import BUILT_IN

LADDER = [
    made_up("monoprop", 4, 1),
    made_up("ppvm", 4, 2),
    made_up("monoprop", 6, 3),
    made_up("ppvm", 6, 4, steps=2, status="timeout"),
]


def grid(records, **layout):
    """The rows of the Markdown fragment's tables."""
    lines = runbench.report(records, "md", fragment=True, **layout).decode().splitlines()
    return [line.strip("| ").split(" | ") for line in lines if line.startswith("|") and "---" not in line]


def test_chosen_columns_keep_what_names_a_row_and_what_says_that_it_did_not_finish():
    assert grid(LADDER, columns=["memory", "TIME"])[0] == ["Size", "Engine", "Threads", "Memory", "Time", "Status"]
    assert grid(LADDER[:2], columns="per-core")[0] == ["Size", "Engine", "Threads", "Per core"]


def test_engines_as_columns_never_show_the_time_of_an_unfinished_run():
    assert grid(LADDER, engines_as_columns=True) == [
        ["Size", "monoprop", "ppvm"],
        ["4×4", "1.00 s", "2.00 s"],
        ["6×6", "3.00 s", "timeout after step 2"],
    ]


def test_engines_as_columns_keep_thread_counts_and_several_quantities_apart():
    records = [made_up(seconds=4), made_up(seconds=1, threads=4)]
    assert grid(records, engines_as_columns=True, columns=["time", "terms"])[:3] == [
        ["Size", "Quantity", "monoprop, 1 thread", "monoprop, 4 threads"],
        ["6×6", "Time", "4.00 s", "1.00 s"],
        ["6×6", "Terms", "1,000", "1,000"],
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--columns", "tme"], "did you mean 'time'"),
        (["--columns", "size", "engine"], "only name a row"),
        (["--fragment", "--format", "json"], "not for json"),
    ],
)
def test_a_layout_that_cannot_be_had_is_refused(flags, message):
    assert message in cli("report", write("a.jsonl", LADDER), *flags, expect=2).stderr


def test_a_fragment_explains_its_own_marks():
    fragment = runbench.report([made_up(), made_up("ppvm", fault="gates in the wrong order")], "latex", fragment=True)
    assert "has a known driver fault: gates in the wrong order" in fragment.decode()


def test_csv_takes_a_choice_of_columns():
    assert runbench.report(LADDER[:1], "csv", columns=["step", "engine"]).split()[:2] == [b"step,engine", b"1,monoprop"]


def test_a_terminal_gives_the_answer_first_and_no_column_that_says_nothing():
    lines = report("table", LADDER[:2]).splitlines()
    assert lines[0] == "Answer"
    title = lines.index("tfim, 4 steps, threshold 1e-6 (size 4×4, 1 thread, all ok)")
    assert lines[title + 1].split() == ["Engine", "Time", "Ratio", "Memory", "Baseline", "Terms", "Value"]


@pytest.mark.parametrize(
    ("words", "latex"),
    [
        ("threshold 1e-5, 2.5e-06.", r"threshold $10^{-5}$, $2.5\times 10^{-6}$."),
        ("6×4 takes 1.5× 3 ms", r"$6\times 4$ takes 1.5$\times$ 3\,ms"),
        ("theta=3π/8, my_k=-0.5", r"$\theta = 3\pi /8$, $\mathrm{my\_k} = -0.5$"),
        ("⟨0.5*Z0 Z12 - X3⟩", r"$\langle 0.5\,Z_{0} Z_{12} - X_{3}\rangle$"),
        ("⟨[3^ 2] + N1⟩", r"$\langle c_{3}^\dagger c_{2} + n_{1}\rangle$"),
        ("-0.25 and ≥1.0e-03 and 0.0e+00", r"$-0.25$ and ${\geq}1.0\times 10^{-3}$ and $0$"),
        ("kicked-ising [12e345] v0.9-2 a--b", "kicked-ising {[}12e345{]} v0.9-2 a-{}-b"),
        ("mine, cut=1e-3 at 1e-3", "mine, cut=1e-3 at $10^{-3}$"),
    ],
)
def test_our_numbers_are_mathematics_and_users_names_stay_text(words, latex):
    assert Typesetter(["cut=1e-3"])(words) == latex


def test_latex_has_labels_and_neither_scaling_nor_advice():
    records = [
        made_up(engine, side, 1 + rank / 99, value=rank) for rank, engine in enumerate(BUILT_IN[:3]) for side in (4, 6)
    ]
    assert ("--repeats" in report("md", records), "runbench accuracy" in report("md", records)) == (True, True)
    latex = report("latex", records)
    assert not re.search(r"resizebox|-(\{\})?-[a-z]|runbench accuracy|\de-", re.sub(r"\\label\{.*\}", "", latex))
    assert re.findall(r"\\label\{(.*)\}", latex) == ["tab:tfim-4-steps-threshold-1e-6"]


def test_latex_keeps_a_hash_only_where_two_problems_need_it():
    one, other = (made_up(circuit="c.qasm", model="circuit", circuit_hash=digit * 8, id=digit) for digit in "ab")
    assert "main {[}3be0bb{]}" in report("latex", [made_up(label="main [3be0bb]")])
    assert ("aaaaaa" in report("latex", [one]), "aaaaaa" in report("latex", [one, other])) == (False, True)


@pytest.mark.slow
def test_fragments_compile_inside_a_paper_and_fit_its_page():
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    dozen = [made_up(engine, side, threads=side) for engine in BUILT_IN for side in (4, 16)]
    fragments = [
        runbench.report(records, "latex", fragment=True, engines_as_columns=by_engine).decode()
        for records in (dozen, hostile_records(), runbench.load(ROOT / "results/suite.jsonl"))
        for by_engine in (False, True)
    ]
    assert not any("documentclass" in fragment or "section" in fragment for fragment in fragments)
    preamble = r"\documentclass[twocolumn]{article}\usepackage[margin=2cm]{geometry}\usepackage{booktabs}"
    Path("paper.tex").write_text(preamble + r"\begin{document}" + r"\clearpage".join(fragments) + r"\end{document}")
    result = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], capture_output=True, text=True)
    assert (result.returncode, "Overfull" in result.stdout, "too large" in result.stdout) == (0, False, False), (
        result.stdout
    )
