"""Leaderboards and profiles, from records whose right scores can be worked out in one's head."""

import json

import pytest

import runbench
from helpers import MIB, made_up
from runbench.records.schema import Machine, Reference, Request, Scales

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


def scores(records):
    (board,) = json.loads(runbench.report(records, "json"))["leaderboards"]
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


def test_what_the_budget_cut_short_or_nobody_entered_is_open_and_makes_a_win_unsure():
    board = scores([ran("monoprop", 2), ran("monoprop", 3), failed("ppvm", 2, "stopped")])
    assert (board["ppvm"]["open"], board["ppvm"]["time_ratio_with_unfinished"]) == (2, None)
    assert (board["monoprop"]["wins"], board["monoprop"]["ties"]) == (1, 1)


def test_a_close_call_is_a_tie_for_both():
    board = scores(
        [ran(engine, side, seconds) for side in (2, 3) for engine, seconds in (("ppvm", 1), ("qiskit", 1.05))]
    )
    assert [(score["wins"], score["ties"]) for score in board.values()] == [(0, 2), (0, 2)]


def test_a_quick_run_that_misses_the_target_solves_nothing():
    board = scores([ran("ppvm", side) for side in (2, 3)] + [ran("qiskit", side, 0.01, value=0.6) for side in (2, 3)])
    assert (board["qiskit"]["solved"], board["qiskit"]["unfinished"], board["ppvm"]["wins"]) == (0, 2, 2)


@pytest.mark.parametrize(("thresholds", "outcome"), [((1e-5, 1e-6, 1e-7), "unfinished"), ((1e-5, 1e-6), "open")])
def test_misses_count_against_an_engine_only_once_they_have_levelled_off(thresholds, outcome):
    scales = Scales(observable_norm=1, gentlest_turn=1, unseen_effect=0)
    misses = [made_up("qiskit", 2, 0.01, value=0.6, atol=atol, scales=scales, **ASKED) for atol in thresholds]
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
    assert report.index("Leaderboard") < report.index("reaches an error") < report.index("Time to an error")


def test_the_profile_rises_at_each_ratio_and_ends_at_the_share_solved():
    time, _ = runbench.figure("profile", SUITE).axes
    qiskit, ppvm, monoprop = ([(round(x, 6), round(3 * y)) for x, y in line.get_xydata()] for line in time.lines)
    assert (monoprop[:-1], ppvm[:-1], qiskit[:-1]) == ([(1, 2), (4, 3)], [(1, 0), (8, 2)], [(1, 1)])
    assert [curve[-1][1] for curve in (monoprop, ppvm, qiskit)] == [3, 2, 1]


def test_a_ladder_has_a_profile_that_says_it_is_at_equal_threshold():
    records = [made_up(engine, side, seconds) for side in (2, 3) for engine, seconds in (("ppvm", 1), ("qiskit", 3))]
    figure = runbench.figure("profile", records)
    assert "at equal threshold" in figure.get_suptitle()
    assert figure.axes[0].lines[0].get_xydata()[1].tolist() == pytest.approx([3, 1])
    assert "profile" not in runbench.figures("all", records)
