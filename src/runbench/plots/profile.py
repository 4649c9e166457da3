"""A performance profile: the share of problems that each engine solves within a factor of the best."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import offset_copy

from runbench.analysis.accuracy import assessments
from runbench.analysis.cells import Cell, competing, make_cells
from runbench.analysis.contests import Outcome, contests_at_equal_error, contests_at_equal_threshold
from runbench.analysis.leaderboard import Leaderboard, leaderboards
from runbench.analysis.machines import by_machine
from runbench.analysis.series import Series
from runbench.plots.canvas import Canvas
from runbench.plots.curves import log_axis
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.style import look
from runbench.records.requests import asks_for_race
from runbench.records.schema import Record
from runbench.reports.leaderboard_tables import leaderboard_tables, subject_of

_AXIS_LABELS = {"time": "Time over the quickest engine's", "memory": "Peak memory over the leanest engine's"}
_ROOM_AFTER_LAST = 0.08  # of the axis, in which each curve shows how many it solved in all
_MOST_MARKERS = 15
_WIDEST_GAP_PT = 1.2
_SPREAD_PT = 7.0  # of all curves on one level


class Profile(NamedTuple):
    """What one figure shows: the contests of one machine."""

    board: Leaderboard
    cells: list[Cell]
    undecided: int


def profiles(records: Sequence[Record], options: FigureOptions, only_of_suites: bool) -> list[Profile]:
    """Problems are taken at equal error if any was raced so, and else at equal threshold."""
    if only_of_suites and not any(map(asks_for_race, records)):
        return []
    every_cell = make_cells(records)
    races = [each for each in assessments(every_cell, options.target_error) if each.is_race]
    cells = [cell for race in races for cell in race.cells] or competing(every_cell)
    boards = leaderboards(contests_at_equal_error(races) if races else contests_at_equal_threshold(cells))
    on_machine = by_machine(list(dict.fromkeys(cells)))
    undecided = sum(not race.decidable for race in races)
    wanted = [board for board in boards if board.is_of_several_problems or not only_of_suites]
    return [Profile(board, on_machine.get(board.machine, []), undecided) for board in wanted]


def draw_profile(profile: Profile, options: FigureOptions) -> FinishedFigure:
    board, cells, undecided = profile
    canvas = Canvas(list(_AXIS_LABELS), f"Performance profile of {subject_of(board)}", options, shares_x=False)
    for name, axes in canvas.panels.items():
        by_contest = [contest.time_ratios if name == "time" else contest.memory_ratios for contest in board.contests]
        _draw_curves(axes, [score.entrant for score in board.scores], by_contest)
        log_axis(axes, _AXIS_LABELS[name], "x")
    for score in board.scores:
        unable = score.outcomes[Outcome.CANNOT_RUN]
        canvas.explain_series(score.entrant, score.entrant.name + (f" (cannot run {unable})" if unable else ""))
    if not board.is_at_equal_error:
        canvas.notes.append("Engines are compared at equal thresholds, which is not at equal accuracy.")
    if any(score.outcomes[Outcome.OPEN] for score in board.scores):
        canvas.notes.append("Where an engine was not entered or was cut short, the problem counts as not solved.")
    caption = (
        "The share of the problems that each engine solves within a factor of the best engine's time or peak memory "
        "on the same problem. A curve ends at the share that its engine solved at all. "
        "Curves on one level are drawn slightly apart."
    )
    return canvas.finish("profile", caption, leaderboard_tables([board], undecided), cells, at_equal_settings=False)


def _draw_curves(axes: Axes, entrants: list[Series], by_contest: list[dict[Series, float]]) -> None:
    """Curves share their levels, so each is shifted by a hair on the page, or one would hide the others."""
    largest = max([2.0, *(ratio for ratios in by_contest for ratio in ratios.values())])
    end = largest ** (1 + _ROOM_AFTER_LAST)
    gap_pt = min(_WIDEST_GAP_PT, _SPREAD_PT / len(entrants))
    for place, entrant in enumerate(reversed(entrants)):
        own = sorted(ratios[entrant] for ratios in by_contest if entrant in ratios)
        solved_within = {1.0: 0} | {ratio: count for count, ratio in enumerate(own, start=1)} | {end: len(own)}
        shares = [count / len(by_contest) for count in solved_within.values()]
        rises = [index for index, share in enumerate(shares[:-1]) if share]
        marked = rises[:: 1 + len(rises) // _MOST_MARKERS]
        (line,) = axes.step(list(solved_within), shares, where="post", markevery=marked, **look(entrant))
        shift_pt = gap_pt * (place - (len(entrants) - 1) / 2)
        line.set_transform(offset_copy(axes.transData, axes.get_figure(root=True), y=shift_pt, units="points"))
    axes.set(xscale="log", xlim=(end**-0.03, end), ylim=(-0.04, 1.05), ylabel="Problems solved")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
