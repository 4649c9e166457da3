import json

import pytest

import runbench
from helpers import made_up
from runbench.analysis.gathering import at_best_threads, make_cells
from runbench.plots.speedup import quickest, ratios
from runbench.records.schema import Machine


def test_repeats_give_a_median_and_a_range():
    (cell,) = make_cells([made_up(seconds=seconds, repeat=index) for index, seconds in enumerate([2, 9, 1])])
    assert cell.time == (2, 1, 9)


def test_a_repeat_that_timed_out_counts_as_slow_instead_of_vanishing():
    finished = [made_up(seconds=1), made_up(seconds=3, repeat=1)]
    late = [made_up(seconds=8, steps=2, status="timeout", repeat=index) for index in (2, 3, 4)]
    assert make_cells(finished + late[:1])[0].time.median == 3
    (cell,) = make_cells(finished + late)
    assert (cell.status, cell.last_step) == ("timeout", 2)


@pytest.mark.parametrize(
    "difference",
    [
        {"machine": Machine(key="another")}, {"machine": Machine(key="test machine", jobs=2)}, {"build_hash": "new"},
        {"engine_version": "2.0"}, {"driver_hash": "new"}, {"label": "b"}, {"ranks": 2},
    ],
)  # fmt: skip
def test_other_builds_and_machines_are_other_series_with_other_names(difference):
    assert len({cell.series.name for cell in make_cells([made_up(), made_up(**difference)])}) == 2


@pytest.mark.parametrize(
    "difference",
    [{"atol": 1e-4}, {"parameters": {"dt": 0.1}}, {"cutoff": 4}, {"requested_steps": 9}, {"initial_state": [1]}],
)
def test_other_problems_never_share_a_figure(difference):
    assert len(runbench.figures("scaling", [made_up(), made_up(side=8, **difference)])) == 2


def test_a_timed_out_point_is_compared_at_the_deepest_step_that_both_finished():
    cells = make_cells([made_up(seconds=1), made_up("ppvm", seconds=10, steps=3, status="timeout")])
    (ratio,) = ratios(cells, quickest(cells))
    assert (ratio.step, ratio.partial, ratio.slowdown.median) == (3, True, 10)


def test_each_engine_keeps_its_best_thread_count():
    records = [
        made_up(side=side, threads=threads, seconds=side * cost)
        for side in (4, 6)
        for threads, cost in ((1, 3), (2, 1), (4, 2))
    ]
    assert [cell.threads for cell in at_best_threads(make_cells(records))] == [2, 2]
    assert "Best thread count" in runbench.report(records).decode()


def test_a_size_that_ran_only_at_another_thread_count_is_still_drawn():
    records = [made_up(side=3), made_up(side=4), made_up(side=5, threads=2)]
    legend = runbench.figure("scaling", records).legends[0]
    assert legend.get_texts()[0].get_text() == "monoprop, 1 thread (2 at 5×5)"


def test_one_repeat_asked_for_in_two_ways_counts_once():
    (cell,) = make_cells([made_up(id="default threads"), made_up(id="one thread", seconds=2)])
    assert len(cell.records) == 1


def test_an_engine_that_mostly_ran_out_of_memory_is_not_the_quickest():
    starved = [made_up(status="out_of_memory", steps=1, repeat=repeat) for repeat in (1, 2)]
    records = [made_up(), *starved, made_up("ppvm", seconds=5), made_up("qiskit", seconds=9)]
    assert "ppvm is quickest" in runbench.report(records).decode()


def test_a_timeout_with_no_step_in_common_bounds_the_speed_up():
    cells = make_cells([made_up(seconds=2), made_up("propaq", status="timeout", steps=0)])
    (ratio,) = ratios(cells, quickest(cells))
    assert (ratio.step, ratio.slowdown.median) == (None, 150)


def test_series_go_by_the_stored_pin_and_not_by_an_at_sign_in_a_path():
    records = [made_up(engine_spec="a@b/toy.py"), made_up(engine_spec="a@c/toy.py", repeat=1)]
    assert len(make_cells(records)) == 1
    cells = make_cells([made_up(engine_pin="old"), made_up(engine_pin="new")])
    assert [cell.series.name for cell in cells] == ["monoprop, new", "monoprop, old"]


def test_a_dagger_in_a_label_is_not_taken_for_the_mark_of_a_fault():
    summary = json.loads(runbench.report([made_up(label="U †", caveats=["it is odd"])], "json"))
    assert summary["checks"] == ["monoprop, U †: it is odd."]
