"""Leaderboards and profiles, from records whose right scores can be worked out in one's head."""

import json

import pytest

import runbench
from helpers import MIB, made_up
from runbench.records.schema import Machine, Reference, Request

ASKED = {
    "command": "accuracy",
    "request": Request(asked_utc="2027", target_errors=[1e-3]),
    "reference": Reference(kind="exact", values=dict.fromkeys(range(1, 5), 0.5)),
    "timeout_s": 64,
}


def ran(engine, side, seconds=1.0, **fields):
    """With no truncation to search, so that a lead is sure."""
    return made_up(engine, side, seconds, **ASKED | {"atol": None, "truncated_by": None} | fields)


def failed(engine, side, status):
    return ran(engine, side, status=status, steps=0)


def twice(records):
    """No place rests on one run."""
    return [*records, *(record.model_copy(update={"repeat": 1}) for record in records)]


def scores(records):
    (board,) = json.loads(runbench.report(twice(records), "json"))["leaderboards"]
    return {score.pop("series"): score for score in board["engines"]}


SUITE = [
    *(ran("monoprop", side, 1, memory=200 * MIB) for side in (2, 3, 4)),
    ran("ppvm", 2, 2),
    ran("ppvm", 3, 8),
    failed("ppvm", 4, "unsupported"),
    ran("qiskit", 2, 0.25, memory=400 * MIB),
    failed("qiskit", 3, "timeout"),
    failed("qiskit", 4, "crashed"),
]


def test_means_are_geometric_and_of_ratios_to_the_best_on_each_problem():
    board = scores(SUITE)
    assert [(name, score["solved"], score["wins"]) for name, score in board.items()] == [
        ("monoprop", 3, 2), ("ppvm", 2, 0), ("qiskit", 1, 1),
    ]  # fmt: skip
    assert [score["time_ratio"] for score in board.values()] == pytest.approx([4 ** (1 / 3), 8, 1])
    assert [score["memory_ratio"] for score in board.values()] == pytest.approx([4 ** (1 / 3), 1, 4])


def test_failing_costs_the_time_limit_and_lacking_an_ability_costs_nothing():
    board = scores(SUITE)
    assert (board["ppvm"]["cannot_run"], board["ppvm"]["time_ratio_with_unfinished"]) == (1, pytest.approx(8))
    assert (board["qiskit"]["unfinished"], board["qiskit"]["time_ratio_with_unfinished"]) == (2, pytest.approx(16))


def test_failing_never_improves_a_mean_however_low_the_limit():
    slow = [ran("qiskit", 2, 100), failed("qiskit", 3, "timeout")]
    board = scores([ran("ppvm", 2, 1), ran("ppvm", 3, 32), *slow])
    assert board["qiskit"]["time_ratio_with_unfinished"] == pytest.approx(100)


def test_a_problem_that_no_rival_can_run_is_solved_but_neither_won_nor_averaged():
    board = scores([ran("ppvm", 2, 4), ran("ppvm", 3), ran("qiskit", 2), failed("qiskit", 3, "unsupported")])
    assert [board["ppvm"][key] for key in ("solved", "wins", "time_ratio")] == [2, 0, pytest.approx(4)]


def test_an_edited_driver_does_not_keep_the_best_of_its_versions():
    edits = [
        ran("mine", side, seconds, driver_hash=edit)
        for edit, side, seconds in (("aaa", 2, 1), ("aaa", 3, 9), ("bbb", 2, 9), ("bbb", 3, 1))
    ]
    board = scores([*edits, ran("ppvm", 2, 4), ran("ppvm", 3, 4)])
    ratios = {name: score["time_ratio"] for name, score in board.items()}
    assert ratios == pytest.approx({"mine, driver aaa": 3, "mine, driver bbb": 3, "ppvm": 4})


@pytest.mark.parametrize(("tighter", "wins"), [(7e-6, 1), (2e-6, 2)])
def test_a_pass_at_one_step_is_a_win_only_once_a_much_tighter_run_passes_too(tighter, wins):
    asked = ASKED | {"reference": Reference(kind="given", values={4: 0.5}), "value": 0.5001}
    searched = [made_up("ppvm", 2, 1, atol=atol, **asked) for atol in (1e-5, tighter)]
    rival = ran("qiskit", 2, 9, reference=asked["reference"])
    assert scores([*searched, rival, ran("ppvm", 3), ran("qiskit", 3, 9)])["ppvm"]["wins"] == wins


def test_chosen_columns_keep_how_many_were_solved():
    assert "| Engine | Time | Solved | Did not finish |" in runbench.report(SUITE, "md", columns="time").decode()


def test_what_the_budget_cut_short_or_nobody_entered_is_open_and_makes_a_win_unsure():
    board = scores([ran("monoprop", 2), ran("monoprop", 3), failed("ppvm", 2, "stopped")])
    assert (board["ppvm"]["open"], board["ppvm"]["time_ratio_with_unfinished"]) == (2, None)
    assert (board["monoprop"]["wins"], board["monoprop"]["unsure"]) == (0, 1)


def test_an_engine_that_was_not_installed_is_not_on_the_board():
    assert "juliapp" not in scores([*SUITE, failed("juliapp", 2, "unavailable")])


def test_a_close_call_is_unsure_for_both():
    board = scores(
        [ran(engine, side, seconds) for side in (2, 3) for engine, seconds in (("ppvm", 1), ("qiskit", 1.05))]
    )
    assert [(score["wins"], score["unsure"]) for score in board.values()] == [(0, 2), (0, 2)]


def test_a_quick_run_that_misses_the_target_solves_nothing():
    board = scores([ran("ppvm", side) for side in (2, 3)] + [ran("qiskit", side, 0.01, value=0.6) for side in (2, 3)])
    assert (board["qiskit"]["solved"], board["qiskit"]["unfinished"], board["ppvm"]["wins"]) == (0, 2, 2)


@pytest.mark.parametrize(("thresholds", "outcome"), [((1e-5, 0), "unfinished"), ((1e-5, 1e-6, 1e-7), "open")])
def test_misses_count_against_an_engine_only_once_it_has_nothing_left_to_keep(thresholds, outcome):
    misses = [made_up("qiskit", 2, 0.01, value=0.6, atol=atol, **ASKED) for atol in thresholds]
    assert scores([ran("ppvm", 2), ran("ppvm", 3), ran("qiskit", 3), *misses])["qiskit"][outcome] == 1


def test_an_engine_enters_once_in_its_quickest_variant_on_each_problem():
    variants = [
        ran("propaq", side, seconds, variant=variant, id=f"{variant}{side}")
        for variant, side, seconds in (("a", 2, 1), ("a", 3, 9), ("b", 2, 9), ("b", 3, 1))
    ]
    board = scores([*variants, ran("ppvm", 2, 3), ran("ppvm", 3, 3)])
    assert {name: score["time_ratio"] for name, score in board.items()} == pytest.approx({"propaq": 1, "ppvm": 3})


def test_machines_have_boards_of_their_own_and_one_problem_has_none():
    elsewhere = [record.model_copy(update={"machine": Machine(key="other")}) for record in SUITE]
    boards = json.loads(runbench.report(SUITE + elsewhere, "json"))["leaderboards"]
    assert [(board["machine"], board["problems"], len(board["engines"])) for board in boards] == [
        ("other", 3, 3), ("test machine", 3, 3),
    ]  # fmt: skip
    assert json.loads(runbench.report([ran("ppvm", 2), ran("qiskit", 2)], "json"))["leaderboards"] == []


def test_an_undecided_problem_is_left_out_and_said_to_be():
    undecided = [made_up(engine, 9, **ASKED | {"reference": None}) for engine in ("ppvm", "qiskit")]
    report = " ".join(runbench.report(SUITE + undecided).decode().split())
    assert ("Leaderboard of 3 problems" in report, "Left out as undecided: 1 problem." in report) == (True, True)


@pytest.mark.parametrize("form", ["table", "md", "latex", "html"])
def test_a_report_opens_with_the_leaderboard(form):
    report = runbench.report(SUITE, form).decode()
    assert report.index("Leaderboard") < report.index("reaches an error")


def test_the_profile_rises_at_each_ratio_and_ends_at_the_share_solved():
    time, _ = runbench.figure("profile", SUITE).axes
    qiskit, ppvm, monoprop = ([(round(x, 6), round(3 * y)) for x, y in line.get_xydata()] for line in time.lines)
    assert (monoprop[:-2], ppvm[:-2], qiskit[:-2]) == ([(1, 2), (4, 3)], [(1, 0), (8, 2)], [(1, 1)])
    assert [curve[-1][1] for curve in (monoprop, ppvm, qiskit)] == [3, 2, 1]


def test_a_ladder_has_a_profile_that_says_it_is_at_equal_threshold():
    records = [made_up(engine, side, seconds) for side in (2, 3) for engine, seconds in (("ppvm", 1), ("qiskit", 3))]
    figure = runbench.figure("profile", records)
    assert "at equal threshold" in figure.get_suptitle()
    assert figure.axes[0].lines[0].get_xydata()[1].tolist() == pytest.approx([3, 1])
    assert "profile" not in runbench.figures("all", records)


def test_a_time_limit_is_a_ratio_to_the_quickest_time():
    board = scores([ran("ppvm", 2, 4), ran("ppvm", 3, 4), ran("qiskit", 2, 4), failed("qiskit", 3, "timeout")])
    assert board["qiskit"]["time_ratio_with_unfinished"] == pytest.approx((64 / 4) ** 0.5)


def test_a_problem_that_nobody_finished_costs_nobody():
    board = scores([*SUITE, failed("monoprop", 5, "timeout"), failed("ppvm", 5, "timeout")])
    assert board["ppvm"]["time_ratio_with_unfinished"] == pytest.approx(8)


def test_engines_that_solve_as_many_are_in_the_order_of_their_times_and_a_win_is_not_also_unsure():
    board = scores([ran(engine, side, time) for side in (2, 3) for engine, time in (("monoprop", 4), ("qiskit", 1))])
    assert [(name, score["wins"], score["unsure"]) for name, score in board.items()] == [
        ("qiskit", 2, 0), ("monoprop", 0, 0),
    ]  # fmt: skip


def test_an_engine_with_a_known_fault_is_not_on_the_board():
    assert "mine" not in scores([*SUITE, ran("mine", 2, 0.1, fault="it drops terms")])


def test_one_engine_alone_has_no_board():
    assert json.loads(runbench.report(twice([ran("ppvm", 2), ran("ppvm", 3)]), "json"))["leaderboards"] == []


def test_the_variants_of_one_engine_enter_apart_if_no_other_engine_ran():
    board = scores([ran("propaq", side, variant=name, id=f"{name}{side}") for side in (2, 3) for name in ("a", "b")])
    assert sorted(board) == ["propaq:a", "propaq:b"]
