from itertools import combinations, product
from pathlib import Path

import pytest
from matplotlib.text import Text

import runbench
from helpers import ROOT, cli, made_up, shared, write
from runbench.records.schema import Machine, Reference
from runbench_drivers.engines import BUILT_IN


def ladder(engines=BUILT_IN, sides=(6, 8, 10, 12, 14, 16, 18), failing=False):
    return [
        made_up(engine, side, seconds=side * (1 + rank / 3) + repeat, repeat=repeat, memory=side * (rank + 9) * 2**20)
        if not failing or side < 16 - rank
        else made_up(
            engine,
            side,
            200,
            steps=1 + rank % 3,
            status=("timeout", "out_of_memory", "crashed")[side % 3],
            repeat=repeat,
        )
        for rank, engine in enumerate(engines)
        for side in sides
        for repeat in range(2)
    ]


def published():
    return runbench.load(shared("published"))


def words(figure):
    return " ".join(text.get_text().replace("\n", " ") for text in figure.findobj(Text))


def shown_texts(figure):
    figure.draw_without_rendering()
    texts = list(figure.texts)
    for axes in figure.axes:
        texts += [axes.title, axes.xaxis.label, axes.yaxis.label, *axes.texts]
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            texts += [tick.label1 for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
    return [(text.get_text(), Text.get_window_extent(text)) for text in texts if text.get_text()]


@pytest.mark.parametrize("width", ["one", "two"])
@pytest.mark.parametrize(
    "records",
    [ladder(BUILT_IN[:1]), ladder(sides=[6]), ladder(failing=True)],
    ids=["one engine", "one size", "eight, half failed"],
)
def test_no_label_overlaps_another_and_no_legend_covers_data(records, width):
    for name, figure in runbench.figures("all", records, width=width).items():
        boxes = shown_texts(figure)
        legend = figure.legends[0].get_window_extent()
        assert not any(legend.overlaps(axes.get_tightbbox()) for axes in figure.axes), name
        assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.padded(-0.5).overlaps(other)] == [], (
            name
        )
        page = figure.bbox.padded(1)
        assert all(page.contains(*box.p0) and page.contains(*box.p1) for _, box in [*boxes, ("legend", legend)]), name


def test_the_same_records_in_any_order_give_identical_files_with_embedded_fonts():
    records = ladder(BUILT_IN[:2], sides=(4, 6))
    write("a.jsonl", records)
    cli("plot", "speedup", "a.jsonl", "--format", "pdf", "svg", "png", "--output-dir", "one", own_process=True)
    paths = runbench.save_figures("speedup", records[::-1], "two", formats=("pdf", "svg", "png"))
    assert [path.read_bytes() for path in paths] == [Path("one", path.name).read_bytes() for path in paths]
    assert b"/FontFile2" in paths[0].read_bytes()
    assert "test machine" in paths[-1].read_text()


def test_an_engine_looks_the_same_whoever_stands_beside_it():
    def look(engines):
        line = runbench.figure("scaling", ladder(engines, sides=(4, 6))).axes[0].lines[-1]
        return line.get_color(), line.get_marker()

    assert look(["qiskit"]) == look(["monoprop", "ppvm", "qiskit"]) != look(["ppvm"])


def test_limits_partial_speed_ups_threads_and_sharing_are_said_in_the_figure():
    sharing = {"machine": Machine(jobs=2)}
    records = [made_up(threads=4, **sharing), made_up("ppvm", seconds=9, steps=3, status="timeout", **sharing)]
    assert all(
        said in words(runbench.figure("scaling", records))
        for said in ("hit a limit", "4 threads", "shared the machine")
    )
    assert "step 3" in words(runbench.figure("speedup", records))


def test_a_named_baseline_turns_the_speed_up_round():
    figure = runbench.figure("speedup", [made_up(), made_up("ppvm", seconds=8)], baseline="ppvm")
    assert "Speed-up over ppvm" in words(figure)
    assert list(figure.axes[0].lines[0].get_ydata()) == [8]


def test_threads_and_accuracy_figures_show_their_numbers():
    threads = runbench.figure("threads", [made_up(threads=n, seconds=s) for n, s in ((1, 8), (2, 4), (4, 4))])
    assert [list(axes.lines[0].get_ydata()) for axes in threads.axes] == [[1, 2, 2], [1, 1, 0.5]]
    truth = Reference(kind="given", values={4: 0.5})
    accuracy = runbench.figure("accuracy", [made_up(atol=x, value=0.5 + x, reference=truth) for x in (0.25, 0.125)])
    assert list(accuracy.axes[0].lines[0].get_ydata()) == [0.25, 0.125]


def test_users_text_is_no_formula_and_their_style_applies():
    Path("mine.mplstyle").write_text("axes.facecolor: ffeedd\ntext.usetex: True\n")
    records = [made_up(label=r"$\nonsense{$ 中")]
    assert runbench.figure("scaling", records, style="mine.mplstyle").axes[0].get_facecolor()[0:2] == (1, 0xEE / 255)
    assert runbench.save_figures("scaling", records, ".", style="mine.mplstyle")[0].exists()


def test_the_published_files_give_their_figures_and_the_105_fold_speed_up():
    figures = runbench.figures("all", published())
    assert set(figures) == {"scaling", "speedup", "depth-tfim", "depth-hubbard", "headline"}
    assert "105×" in words(figures["speedup"])
    assert all(said in words(figures["headline"]) for said in ("(GPU)", "device memory", "ppvm †", "wrong order"))
    host = figures["depth-tfim"].axes[1]
    assert max(max(line.get_ydata()) for line in host.lines) < 80_000, "the GPU's own figure is not host memory"


def test_the_working_set_is_host_plus_device():
    records = [record for record in published() if record.engine == "cupauliprop" and len(record.steps) == 1]
    memory = runbench.figure("scaling", records, memory_key="working_set_MB").axes[1].lines[0]
    assert memory.get_ydata()[0] == pytest.approx(533.77 + 242.66, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "kind"), [("suite", "profile"), ("sample", "all")])
def test_the_committed_results_still_give_the_committed_figures(name, kind):
    paths = runbench.save_figures(kind, runbench.load(ROOT / f"results/{name}.jsonl"), ".", formats=["png"])
    assert {path.name for path in paths} == {path.name for path in (ROOT / "plots" / name).iterdir()}
    for notes in Path().glob("*.md"):
        assert notes.read_text() == (ROOT / "plots" / name / notes.name).read_text()


def test_depth_has_a_panel_of_terms_only_if_some_series_has_them():
    def panels(records):
        return [axes.get_ylabel() for axes in runbench.figure("depth", records).axes]

    without = made_up(terms=None)
    assert panels([without]) == ["Runtime so far (s)", "Peak host memory (MiB)", "Expectation value"]
    assert "Terms" in panels([without, made_up("ppvm")])


def test_every_figure_is_drawn_without_terms():
    truth = Reference(kind="exact", values={4: 0.51})
    records = [
        made_up(engine, side, terms=None, atol=atol, threads=threads, threaded=True, reference=truth)
        for engine, side, atol, threads in product(("monoprop", "ppvm"), (4, 6), (1e-3, 1e-4), (1, 2))
    ]
    records.append(made_up(model="hubbard", family="majorana", terms=None))
    kinds = {name.partition("-")[0] for name in runbench.figures("all", records)}
    assert kinds == {"scaling", "speedup", "depth", "accuracy", "threads", "headline", "profile"}


@pytest.mark.parametrize(("over_limit", "detail", "mib"), [(True, "too big", 512), (False, "over the limit", 100)])
def test_a_run_stopped_at_the_memory_limit_is_drawn_there_whatever_its_detail(over_limit, detail, mib):
    stopped = made_up(status="out_of_memory", over_memory_limit=over_limit, detail=detail, memory_limit_bytes=2**29)
    assert list(runbench.figure("scaling", [stopped]).axes[1].lines[-1].get_ydata()) == [mib]


@pytest.mark.parametrize(("size", "label"), [("6x6", "Lattice"), ("36", "Qubits")])
def test_any_model_with_two_sides_is_a_lattice(size, label):
    assert runbench.figure("scaling", [made_up(model="mine", size=size)]).axes[0].get_xlabel() == label
