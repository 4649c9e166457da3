"""Figures as a paper takes them."""

import pytest
from matplotlib.colors import to_rgb

import runbench
from helpers import campaign, cli, made_up, qasm_file, run, write
from runbench.records.schema import Reference
from runbench_drivers.engines import BUILT_IN
from simulated_engines import TRUTH, SimulatedEngines

RIVALS = [made_up(engine, side) for engine in ("monoprop", "ppvm", "mine") for side in (4, 6)]


def labels(figure):
    return [" ".join(axes.get_ylabel().split()) for axes in figure.axes]


def test_panels_come_in_the_order_that_was_chosen_and_figures_without_them_are_left_out():
    assert labels(runbench.figure("depth", RIVALS[:1], panels=["value", "time"])) == [
        "Expectation value",
        "Runtime so far (s)",
    ]
    assert list(runbench.figures("all", RIVALS, panels="terms")) == ["depth"]
    with pytest.raises(runbench.BadInput, match="the scaling figure has time and memory"):
        runbench.figure("scaling", RIVALS, panels="value")


def test_a_title_can_be_left_out_or_replaced():
    titles = [runbench.figure("scaling", RIVALS, title=title).get_suptitle() for title in (False, "Mine")]
    assert titles == ["", "Mine"]
    flags = ("--no-title", "--panels", "time", "--highlight", "mine", "--format", "svg", "-o", ".")
    assert cli("plot", "scaling", write("a.jsonl", RIVALS), *flags).stdout.split() == ["scaling.svg", "scaling.md"]


def test_a_highlighted_engine_is_thickest_and_on_top_and_the_rest_fade():
    monoprop, ppvm, mine = runbench.figure("scaling", RIVALS, highlight="PPVM").axes[0].lines
    assert ppvm.get_linewidth() > max(monoprop.get_linewidth(), mine.get_linewidth())
    assert (ppvm.get_zorder() > mine.get_zorder(), ppvm.get_alpha(), mine.get_alpha() < 1) == (True, None, True)
    with pytest.raises(runbench.BadInput, match="did you mean 'mine'"):
        runbench.figure("scaling", RIVALS, highlight="mien")


def test_two_dozen_engines_each_have_a_colour_and_no_outside_one_is_grey():
    engines = [*BUILT_IN, *(f"engine{number}" for number in range(12))]
    lines = runbench.figure("scaling", [made_up(engine) for engine in engines]).axes[0].lines
    colours = [to_rgb(line.get_color()) for line in lines]
    assert len(set(colours)) == len(engines)
    assert len({line.get_marker() for line in lines[: len(BUILT_IN)]}) == len(BUILT_IN)
    assert all(max(colour) - min(colour) > 0.35 for colour in colours[len(BUILT_IN) :])


def test_a_one_column_depth_figure_is_short_and_has_the_exact_curve():
    exact = Reference(kind="exact", values={1: 0.9, 2: 0.8, 3: 0.7, 4: 0.6})
    figure = runbench.figure("depth", [made_up(engine, reference=exact) for engine in BUILT_IN[:5]], width="one")
    assert figure.get_figheight() < 5.5
    assert list(figure.axes[3].lines[-1].get_ydata()) == [0.9, 0.8, 0.7, 0.6]
    error = runbench.figure("depth", [made_up(reference=exact)], panels="error").axes[0].lines[0]
    assert error.get_ydata() == pytest.approx([0.4, 0.3, 0.2, 0.1])


def test_a_search_has_one_depth_figure_with_each_engine_at_its_credited_setting():
    records = SimulatedEngines().run(campaign(command="accuracy", engines="monoprop,qiskit", sizes=4, steps=6))
    *engines, reference = runbench.figure("depth", records).axes[3].lines
    assert [abs(line.get_ydata()[-1] - TRUTH) for line in engines] == pytest.approx([1e-3, 1e-3], rel=0.2)
    assert set(reference.get_ydata()) == {TRUTH}
    with pytest.warns(UserWarning, match="one panel"):
        assert list(runbench.figures("headline", records)) == ["headline"]


@pytest.mark.parametrize(
    ("one", "other", "names"),
    [
        ({"parameters": {"dt": 0.1, "j": 1}}, {"parameters": {"dt": 0.2, "j": 1}}, ["depth-dt_0.1", "depth-dt_0.2"]),
        ({}, {"noise": {"damping": 0.01}}, ["depth", "depth-damping_0.01"]),
        ({}, {"quantity": "autocorrelation"}, ["depth", "depth-autocorrelation"]),
        ({}, {"cutoff": 4}, ["depth-cutoff_4", "depth-cutoff_none"]),
        ({}, {"observable": "X0 Z1", "default_observable": False}, ["depth", "depth-X0_Z1"]),
        ({"circuit": "a.qasm", "circuit_hash": "1"}, {"circuit": "b.qpy", "circuit_hash": "2"}, ["depth-a", "depth-b"]),
    ],
)
def test_files_are_named_by_what_differs(one, other, names):
    assert sorted(runbench.figures("depth", [made_up(**one), made_up(**other)])) == names


def test_a_long_observable_is_described_and_not_quoted():
    observable = "-0.924795763817421 + 0.16064765432109*Z0 + 0.1234567890123*X1 X2"
    records = run(command="depth", circuit=qasm_file("rx(0.3) q;"), observable=observable, engines="ppvm")
    assert "an observable of 3 terms [" in runbench.figure("depth", records).get_suptitle()
