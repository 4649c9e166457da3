import json

import pytest

import runbench
from helpers import cli, lines, made_up, run
from runbench.analysis.accuracy import assessments
from runbench.analysis.cells import make_cells
from runbench.analysis.checks import cross_checks
from runbench.analysis.speedup import quickest, ratios
from runbench.analysis.threads import at_best_threads
from runbench.exact import state_vector
from runbench.records.schema import Machine, Reference

TRUTH = Reference(kind="exact", values=dict.fromkeys(range(1, 5), 0.5))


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


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (
            [made_up(), made_up("ppvm", value=0.503), made_up("qiskit", value=0.501)],
            "3.0e-03 at size 6×6 (monoprop against ppvm)",
        ),
        ([made_up(rule="r"), made_up("ppvm", rule="r", terms=770)], "claim the same rule"),
        ([made_up(threads=8)], "kept 1.0 of 8 busy"),
        ([made_up(threaded=False, threads_requested=56)], "Serial, though given several threads"),
        (
            [made_up(side=side, terms=terms) for side, terms in ((6, 9000), (8, 10_000), (10, 10_001), (12, 10_001))],
            "from 8×8 on",
        ),
        ([made_up(), made_up(seconds=2, repeat=1)], "Noisy timings"),
        ([made_up(machine=Machine(other_busy_cores=1.5))], "loaded with other work"),
        ([made_up(memory_exact=False)], "sampled, not exact"),
        ([made_up(operation="propagate"), made_up(operation="energy", value=0.6)], "Operations disagree"),
        ([made_up(), made_up("ppvm", machine=Machine(key="other"))], "different machines"),
    ],
)
def test_a_cross_check_says_what_it_saw(records, message):
    assert message in " ".join(cross_checks(make_cells(records)))


def test_a_sound_ladder_raises_no_check():
    assert cross_checks(make_cells([made_up(side=side, terms=100 * side) for side in (4, 6, 8)])) == []


def sweep(engine, errors, cost=1, **fields):
    return [
        made_up(engine, atol=10.0**-power, seconds=cost * power, value=[0.5, 0.5 + error, 0.5, 0.5], **fields)
        for power, error in enumerate(errors, start=2)
    ]


def test_a_lucky_loose_threshold_does_not_count():
    records = sweep("monoprop", [1e-4, 5e-3, 5e-4, 1e-5], reference=TRUTH) + sweep("ppvm", [1e-2, 9e-4, 1e-4], cost=1.1)
    (found,) = assessments(make_cells(records), 1e-3)
    assert [(cell.series.name, cell.record.atol) for cell in found.ranking()] == [("ppvm", 1e-3), ("monoprop", 1e-4)]


def test_error_is_taken_only_over_steps_that_every_engine_reports():
    one_call = made_up("propaq", reference=TRUTH, command="accuracy")
    one_call.steps = one_call.steps[-1:]
    (found,) = assessments(make_cells([*sweep("monoprop", [0.1, 0.1]), one_call]))
    assert (found.steps, set(found.errors.values())) == ([4], {0})


def test_inside_an_estimates_uncertainty_no_error_is_claimed_and_no_winner_named():
    cells = make_cells(sweep("monoprop", [3e-2, 2e-3, 0]) + sweep("ppvm", [2e-2, 1e-3, 4e-4]))
    (found,) = assessments(cells, 1e-3)
    assert (found.truth.kind, found.truth.uncertainty) == ("estimated", pytest.approx(2e-3))
    assert [cell.record.atol for cell in found.errors if found.resolved(cell)] == [1e-2, 1e-2]
    assert (found.ranking(), found.verdict()[:9]) == ([], "No winner")
    assert assessments(cells, 1e-2)[0].ranking()


def test_accuracy_finds_the_exact_reference_stores_it_and_names_a_winner(monkeypatch):
    flags = ("--sizes", 4, "--steps", 8, "--engines", "monoprop", "qiskit", "--threads", 1, "-o", "out.jsonl")
    (summary,) = json.loads(cli("accuracy", *flags, "--atol", "1e-2,1e-4,1e-6", "--json").stdout)["accuracy"]
    assert (summary["reference"], summary["steps"]) == ("exact", list(range(1, 9)))
    assert summary["winner"] in summary["cheapest"]
    assert lines()[0]["reference"]["values"]["8"] == pytest.approx(0.9219294056477539, abs=1e-12)

    monkeypatch.setattr(state_vector, "exact_values", None)
    point = {"command": "accuracy", "engines": "monoprop", "sizes": 4, "steps": 8, "atol": 1e-3}
    (cached,) = run(**point)
    (given,) = run(reference=0.92, **point)
    assert (cached.reference.kind, given.attempt) == ("exact", cached.attempt)
    assert assessments(make_cells(runbench.load("out.jsonl")))[0].truth.values == {8: 0.92}


def test_accuracy_stops_an_engine_at_its_first_limit(toy):
    records = run(command="accuracy", engines=f"{toy}:hang", sizes=2, steps=3, atol="1e-3,1e-2", timeout=0.3)
    assert [(record.atol, record.status) for record in records] == [(1e-2, "timeout"), (1e-3, "skipped")]


def test_runs_that_lost_every_term_agree_on_nothing():
    records = [made_up(engine, atol=x, value=0.0, terms=0) for engine in ("ppvm", "qiskit") for x in (1e-2, 1e-3)]
    summary = json.loads(runbench.report(records, "json"))
    assert (summary["accuracy"][0]["winner"], summary["answers"][0].count("No winner")) == (None, 1)
    assert "removed everything" in summary["checks"][0]


def test_a_one_call_run_from_a_ladder_does_not_narrow_the_steps_of_an_accuracy_sweep():
    one_call = made_up("propaq")
    one_call.steps = one_call.steps[-1:]
    (found,) = assessments(make_cells([*sweep("monoprop", [0.1, 0.1], reference=TRUTH), one_call]))
    assert "steps 1 to 4" in found.basis()


def test_a_size_that_ran_only_at_another_thread_count_is_still_drawn():
    records = [made_up(side=3), made_up(side=4), made_up(side=5, threads=2)]
    legend = runbench.figure("scaling", records).legends[0]
    assert legend.get_texts()[0].get_text() == "monoprop, 1 thread (2 at 5×5)"


def test_one_repeat_asked_for_in_two_ways_counts_once():
    (cell,) = make_cells([made_up(id="default threads"), made_up(id="one thread", seconds=2)])
    assert len(cell.records) == 1


def test_an_engine_that_mostly_ran_out_of_memory_is_not_the_quickest():
    starved = [made_up(status="out_of_memory", steps=1, repeat=repeat) for repeat in (1, 2)]
    records = [made_up(), *starved, made_up("ppvm", seconds=5), made_up("qiskit", seconds=6)]
    assert "ppvm is quickest" in runbench.report(records).decode()


def test_a_timeout_with_no_step_in_common_bounds_the_speed_up():
    cells = make_cells([made_up(seconds=2), made_up("propaq", status="timeout", steps=0)])
    (ratio,) = ratios(cells, quickest(cells))
    assert (ratio.step, ratio.slowdown.median) == (None, 150)


def test_engines_without_terms_raise_no_check_and_can_win():
    records = [made_up(side=side, terms=None, rule="r") for side in (4, 6, 8)]
    records += [made_up("ppvm", side, seconds=2, terms=100 * side, rule="r") for side in (4, 6, 8)]
    (check,) = cross_checks(make_cells(records))
    assert check.startswith("Largest disagreement")
    assert "monoprop is quickest" in runbench.report(records).decode()


@pytest.mark.parametrize("declared", [True, False])
def test_term_counts_are_held_only_to_a_declared_rule_whatever_its_wording(declared):
    rule = {"rule": "undeclared" if declared else "not stated", "rule_declared": declared}
    checks = cross_checks(make_cells([made_up(**rule), made_up("ppvm", terms=770, **rule)]))
    assert ("claim the same rule" in " ".join(checks)) == declared


def test_series_go_by_the_stored_pin_and_not_by_an_at_sign_in_a_path():
    records = [made_up(engine_spec="a@b/toy.py"), made_up(engine_spec="a@c/toy.py", repeat=1)]
    assert len(make_cells(records)) == 1
    cells = make_cells([made_up(engine_pin="old"), made_up(engine_pin="new")])
    assert [cell.series.name for cell in cells] == ["monoprop, new", "monoprop, old"]


def test_a_dagger_in_a_label_is_not_taken_for_the_mark_of_a_fault():
    summary = json.loads(runbench.report([made_up(label="U †", caveats=["it is odd"])], "json"))
    assert summary["checks"] == ["monoprop, U †: it is odd."]
