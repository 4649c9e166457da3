"""Sweeps, from their spelling to their table and figure."""

import json
import math
from pathlib import Path

import pytest

import runbench
from fake_executor import FakeExecutor
from helpers import campaign, cli, lines, run, shared
from runbench import BadInput, Sweep

DT = {"engines": "monoprop", "sizes": 2, "steps": 2}


def planned(**options):
    return [each.point for each in runbench.plan(campaign(**DT | options))]


@pytest.mark.parametrize(
    ("given", "values"),
    [
        (["dt=0.2", "dt=0.1"], (0.1, 0.2)),
        (["dt=0.1", "0.2", "pi"], (0.1, 0.2, math.pi)),
        ("dt=0.1,0.2", (0.1, 0.2)),
        ("DT = 0:1:11", (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)),
        ("dt=1:-1:3", (-1.0, 0.0, 1.0)),
        ("dt=0:pi/2:17", tuple(count * math.pi / 32 for count in range(17))),
        ({"dt": [0.3, "0:pi:2"]}, (0.0, 0.3, math.pi)),
        ({"dt": range(3)}, (0.0, 1.0, 2.0)),
    ],
)
def test_each_spelling_gives_the_very_numbers_that_they_have_alone(given, values):
    assert Sweep(set=given).set == {"dt": values}


@pytest.mark.parametrize(
    "given", ["dt=0,1", "dt=0:0,5:3", "dt=0:1", "dt=0:1:1", "dt=0:1:0.1", "dt=0:nan:3", "dt", "0.1"]
)
def test_a_value_that_could_be_misread_is_refused(given):
    with pytest.raises(BadInput, match="--set"):
        Sweep(set=given)


def test_several_keys_make_a_grid_whose_points_are_those_of_single_runs():
    points = planned(set=["dt=0.1", "dt=0.2"], noise="damping=0:0.1:3", cutoff=[4, "none"])
    assert len({point.id for point in points}) == 12
    assert planned(set="dt=0.2", cutoff=4)[0].id in {point.id for point in points}
    assert [axis.name for axis in points[0].sweep_axes] == ["cutoff", "damping", "dt"]


def test_a_sweep_beyond_the_limit_is_refused_before_it_is_built():
    with pytest.raises(BadInput, match="more than the limit"):
        planned(set=["dt=0:1:100000", "j=0:1:100000"])


def test_a_flag_replaces_one_key_of_a_campaigns_lists():
    Path("c.toml").write_text("set = { dt = [0.1, 0.2] }\n[[sweep]]\nset = { j = [1, 2] }\nnoise = { gate1 = [0.1] }\n")
    (sweep,) = runbench.read_campaign("c.toml", set="j=3", noise="gate2=0.2").sweeps
    assert (sweep.set, sweep.noise) == ({"dt": (0.1, 0.2), "j": (3.0,)}, {"gate1": (0.1,), "gate2": (0.2,)})


def references(content, **options):
    Path("true.csv").write_bytes(content.encode())
    return [point.reference for point in planned(**{"set": "dt=0:pi/2:3", "reference": "true.csv"} | options)]


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n0,1\n0.7853981633974483,0.5\n1.5707963267948966,-0.25\n",
        "\ufeffdt;Wert;\r\n1,570796327;-0,25;\r\n0;1;\r\n0,785398163;0,5;\r\n;;\r\n",
        '"angle","z"\n"0","1"\n"0,785398","0,5"\n"1,570796","−0,25"\n',
        "# from a paper\n0\t1\n0.7853982\t5E-01\n1.570796\t-0.25\n3\t9\n",
        "sep=;\r\nMy results;\r\n;\r\ndt;z\r\nrad;-\r\n0;1\r\n0,785398;0,5\r\n1,570796;-0,25\r\n",
        "dt,127\n0,1\n0.785398,0.5\n1.570796,-0.25\n",
        ",note,value,dt\n0,a,1,0\n1,b,0.5,0.785398\n2,c,-0.25,1.570796\n",
    ],
)
def test_true_values_are_read_as_people_save_them(content):
    assert references(content) == [1.0, 0.5, -0.25]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("dt,a,b\n0,1,2\n", {}, "name the column .* of a, b"),
        ("dt,a,b\n0,1,2\n", {"reference_column": "c"}, "unknown column 'c'"),
        ("dt,a\n0.79,1\n", {}, "no row for dt=0, nor for 2 more"),
        ("dt,a\n0,1\n0,2\n", {}, "lines 2 and 3 give one point different values"),
        ("dt,a\n0,#N/A\n", {}, "line 2: '#N/A' is not a finite number"),
        ("dt,a\n#DIV/0!,1\n0,1\n", {}, "line 2: '#DIV/0!' is not a finite number"),
        ("dt,a\n0,\n", {}, "nothing in its column 'a'"),
        ("dt,a\n0,0,5\n", {}, "decimal comma"),
        ('dt,a\n0,"1,234"\n0.785398,0.5\n', {}, "line 2: '1,234' has a comma and '0.785398' a point"),
        ('dt,a\n0,"1,234"\n', {}, "line 2: the comma in '1,234' may mark decimals or thousands"),
        ("dt;a\n0;1.234\n0,785398;0,5\n", {}, "line 3: .*may group thousands"),
        ('dt,value,note\n0,1,"open\n0.785398,0.5,\n', {}, "line 2: .*close the quote"),
        ("dt,a\n0,1\n", {"sizes": [2, 3]}, "several sizes"),
        ("dt,a\n0,1\n", {"noise": "gate1=0:1:2"}, "one column for each of gate1, dt"),
        ("hx,value\n0,1\n", {}, "one column for each of dt"),
        ("dt,hx,value\n0,77,1\n", {}, "no row for dt=0, hx="),
        ("dt,damping,value\n0,0.1,1\n", {}, "no row for dt=0, damping=0"),
        ("", {"reference": 0.5}, "one value cannot serve a sweep"),
    ],
)
def test_true_values_that_could_be_misread_are_refused(content, options, cause):
    with pytest.raises(BadInput, match=cause):
        references(content, **options)


def test_a_value_without_a_row_gets_no_reference_and_none_is_interpolated():
    with pytest.warns(UserWarning, match="no row for dt=π/4"):
        assert references("dt,a\n0,1\n1.570796,3\n") == [1.0, None, 3.0]


def fake_sweep(**options):
    def status(point):
        return "timeout" if point.problem.parameters["dt"] == 0.2 else "ok"

    FakeExecutor(status, lambda point: point.problem.parameters["dt"]).run(**{"sizes": 2, "command": "depth"} | options)
    return runbench.load("out.jsonl")


def test_a_sweep_has_one_table_and_one_figure_which_marks_what_timed_out():
    Path("true.csv").write_text("dt,value\n0.1,0.11\n0.2,0.22\n0.3,0.33\n")
    records = fake_sweep(set="dt=0.1:0.3:3", reference="true.csv")
    report = runbench.report(records, "md").decode()
    assert (report.count("| Value |"), "## tfim, 2 steps, threshold 1e-6, swept over dt" in report) == (1, True)
    assert json.loads(runbench.report(records, "json"))["accuracy"] == []

    value, error, time, memory = runbench.figure("all", records).axes
    assert [axes.get_ylabel() for axes in (value, error, time)] == ["Expectation value", "Error", "Runtime (s)"]
    assert memory.get_xlabel() == "dt"
    drawn = [line.get_xydata().tolist() for line in value.lines]
    assert drawn[:3] == [[[0.1, 0.11], [0.2, 0.22], [0.3, 0.33]], [[0.1, 0.1]], [[0.3, 0.3]]]
    assert [x for x, _ in drawn[3]] == [0.2]
    assert [line.get_ydata()[0] for line in error.lines] == pytest.approx([0.01, 0.03])


def test_only_the_rows_of_the_other_parameters_values_are_taken():
    rows = "".join(f"{hx},{dt},{hx + dt}\n" for hx in (1, 2) for dt in (0.25, 0.5))
    assert references(f"hx,dt,z\n{rows}", set=["dt=0.25", "dt=0.5", "hx=2"]) == [2.25, 2.5]


@pytest.mark.filterwarnings("ignore:.*no row for")
def test_the_reference_is_not_drawn_across_a_value_that_has_none():
    Path("true.csv").write_text("dt,value\n0.3,0.33\n0.5,0.55\n")
    value, *_ = runbench.figure("sweep", fake_sweep(set="dt=0.3:0.5:3", reference="true.csv")).axes
    assert value.lines[0].get_ydata().tolist() == pytest.approx([0.33, math.nan, 0.55], nan_ok=True)


def test_the_answer_names_the_values_at_which_there_was_no_contest():
    records = fake_sweep(set="dt=0.1:0.3:3", engines=["monoprop", "qiskit"])
    (answer,) = json.loads(runbench.report(records, "json"))["answers"]
    assert answer.endswith("at dt=0.1, dt=0.3; fewer than two engines finished at dt=0.2.")


def test_a_given_reference_that_an_exact_run_contradicts_is_pointed_out():
    Path("true.csv").write_text("dt,value\n0.1,0.1\n0.3,0.7\n")
    records = fake_sweep(set=["dt=0.1", "dt=0.3"], reference="true.csv", atol=0)
    check, *_ = json.loads(runbench.report(records, "json"))["checks"]
    assert check.startswith("A given reference cannot be right: monoprop truncates nothing on tfim 2×2, dt=0.3")


def test_the_plan_shows_the_values_that_are_not_swept():
    plan = cli("depth", "--engines", "ppvm", "--set", "j=0.7", "--noise", "gate1=0.01", "--dry-run").stdout
    assert ("j=0.7" in plan, "gate1=0.01" in plan) == (True, True)


def test_single_runs_join_a_sweep_and_can_be_drawn_as_one_without():
    fake_sweep(set="dt=0.1")
    apart = fake_sweep(set="dt=0.3")
    assert runbench.report(apart, "md").decode().count("| Value |") == 2
    assert runbench.figure("sweep", apart).axes[0].lines[0].get_xdata().tolist() == [0.1, 0.3]
    joined = fake_sweep(set=["dt=0.1", "dt=0.4"])
    assert runbench.report(joined, "md").decode().count("| Value |") == 1
    assert [record.parameters["dt"] for record in joined] == [0.1, 0.3, 0.4]


def test_a_grid_of_two_axes_is_drawn_along_the_longer():
    records = fake_sweep(set=["dt=0.3:0.5:3", "j=1", "j=2"])
    assert list(runbench.figures("all", records)) == ["sweep-j_1", "sweep-j_2"]


def test_a_given_reference_leaves_an_earlier_question_as_it_was():
    FakeExecutor().run(command="accuracy", sizes=2, atol=1e-6, target_error=0.25)
    FakeExecutor().run(command="depth", sizes=2, atol=1e-6, reference=0.6)
    (answer,) = json.loads(runbench.report(runbench.load("out.jsonl"), "json"))["accuracy"]
    assert (answer["reference"], answer["reference_values"], answer["target_error"]) == ("exact", {"2": 0.5}, 0.25)


def test_accuracy_gives_a_verdict_for_each_value_in_one_sentence():
    records = run(command="accuracy", engines="paulistrings", sizes=2, steps=5, noise="damping=0:0.2:3", atol=1e-9)
    report = json.loads(runbench.report(records, "json"))
    assert [each["noise"] for each in report["accuracy"]] == [{}, {"damping": 0.1}, {"damping": 0.2}]
    (answer,) = report["answers"]
    assert answer.endswith("1e-3: paulistrings reaches it at each of the 3 values. The references are exact.")


@pytest.mark.parametrize("command", ["scaling", "depth", "ops"])
def test_every_command_sweeps(command):
    flags = ("--model", "xxz", "--sizes", 4, "--steps", 2, "--engines", "ppvm", "--threads", 1, "--no-plot")
    cli(command, *flags, "--cutoff", 2, "none", "--initial-state", "-+-l", "--noise", "gate2=0.1", "-o", "out.jsonl")
    finished = [record for record in lines() if record["status"] == "ok"]
    assert [(record["cutoff"], record["initial_state"]) for record in finished] == [(2, "-+-l"), (None, "-+-l")]


@pytest.mark.slow
def test_the_shipped_campaign_redraws_the_kicked_ising_curve():
    exact = shared("kicked-ising/exact.csv")
    cli("run", "kicked-ising", "--reference", exact, "--engines", "paulistrings", "--timeout", 0.4, "-o", "out.jsonl")
    records = {round(record.parameters["theta"] / math.pi * 32): record for record in runbench.load("out.jsonl")}
    assert sorted(records) == list(range(17))
    assert records[3].steps[-1].value == pytest.approx(records[3].reference.values[9], abs=3e-4)
    assert (records[10].status, records[10].reference.values) == ("timeout", {9: pytest.approx(0.1235056)})
    assert [path.name for path in Path().glob("*.png")] == ["out.sweep.png"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*the idle ones")
def test_the_loschmidt_echo_is_undecided():
    echo = {"circuit": shared("qasm/49Q_OLE_circuit_L_3_b_0.25_delta0.15.qasm"), "observable": "Z52 Z59 Z72"}
    records = run(command="accuracy", quantity="autocorrelation", engines="paulistrings", budget=8, **echo)
    (answer,) = json.loads(runbench.report(records, "json"))["accuracy"]
    assert any(record.status == "ok" for record in records)
    assert (answer["decided"], answer["winner"], answer["uncertainty"]) == (False, None, None)
