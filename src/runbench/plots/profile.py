"""A performance profile: the share of problems that each engine solves within a factor of the best."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from runbench.analysis.cells import Cell
from runbench.analysis.gathering import by_machine, competing, make_cells
from runbench.analysis.series import Series
from runbench.garbage import collector_paused
from runbench.plots.axes import log_axis
from runbench.plots.canvas import Canvas
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.plots.style import look
from runbench.records.questions import asks_for_race
from runbench.records.schema import Record
from runbench.reports.leaderboard_tables import leaderboard_tables, subject_of
from runbench.reports.prose import listing
from runbench.verdict.leaderboard import Leaderboard, leaderboards_at_equal_error, leaderboards_at_equal_threshold
from runbench.verdict.questions import questions
from runbench.verdict.ranking import Outcome

_AXIS_LABELS = {"time": "Time over the quickest engine's", "memory": "Peak memory over the leanest engine's"}
_ROOM_AFTER_LAST = 0.22  # of the axis, in which each curve shows how many it solved in all
_MOST_MARKERS = 15


class Profile(NamedTuple):
    """What one figure shows: the contests of one machine."""

    board: Leaderboard
    cells: list[Cell]
    undecided: int


@collector_paused()
def profiles(records: Sequence[Record], options: FigureOptions, only_of_suites: bool) -> list[Profile]:
    """Problems are taken at equal error if any was raced so, and else at equal threshold."""
    if only_of_suites and not any(map(asks_for_race, records)):
        return []
    every_cell = make_cells(records)
    races = [each for each in questions(every_cell, options.target_error) if each.is_race]
    cells = [cell for race in races for cell in race.runs] or competing(every_cell)
    boards = leaderboards_at_equal_error(races) if races else leaderboards_at_equal_threshold(cells)
    on_machine = by_machine(list(dict.fromkeys(cells)))
    undecided = sum(not race.reference.is_sure for race in races)
    wanted = [board for board in boards if board.is_of_several_problems or not only_of_suites]
    return [Profile(board, on_machine.get(board.machine, []), undecided) for board in wanted]


def draw_profile(profile: Profile, options: FigureOptions) -> FinishedFigure:
    board, cells, undecided = profile
    canvas = Canvas(list(_AXIS_LABELS), f"Performance profile of {subject_of(board)}", options, shares_x=False)
    for name, axes in canvas.panels.items():
        if name == "time":
            _draw_curves(axes, [score.entrant for score in board.scores], [each.time_ratios for each in board.contests])
        else:
            _draw_curves(axes, _with_known_memory(canvas, board), [each.memory_ratios for each in board.contests])
        log_axis(axes, _AXIS_LABELS[name], "x")
    for score in board.scores:
        unable = score.outcomes[Outcome.CANNOT_RUN]
        canvas.explain_series(score.entrant, score.entrant.name + (f" (cannot run {unable})" if unable else ""))
    if not board.is_at_equal_error:
        canvas.notes.append("Engines are compared at equal thresholds, which is not at equal accuracy.")
    if any(score.outcomes[Outcome.OPEN] for score in board.scores):
        canvas.notes.append(
            "Where an engine was not entered or its search has not ended, the problem counts as not solved."
        )
    if excluded := listing(cell.series.plain_name for cell in cells if not cell.series.may_win):
        canvas.notes.append(f"Left out for a known fault or a different problem: {excluded}.")
        cells = [cell for cell in cells if cell.series.may_win]
    caption = (
        "The share of the problems that each engine solves within a factor of the best engine's time or peak memory "
        "on the same problem. A curve ends at the share that its engine solved at all; its last marker only names it."
    )
    return canvas.finish("profile", caption, leaderboard_tables([board], undecided), cells, at_equal_settings=False)


def _draw_curves(axes: Axes, entrants: list[Series], by_contest: list[dict[Series, float]]) -> None:
    """Curves share their levels and hide each other, so each has a last marker at a place of its own."""
    largest = max([2.0, *(ratio for ratios in by_contest for ratio in ratios.values())])
    end = largest ** (1 + _ROOM_AFTER_LAST)
    for place, entrant in reversed(list(enumerate(entrants, start=1))):
        own = sorted(ratios[entrant] for ratios in by_contest if entrant in ratios)
        solved_within = {1.0: 0} | {ratio: count for count, ratio in enumerate(own, start=1)}
        rises = [index for index, count in enumerate(solved_within.values()) if count]
        marked = [*rises[:: 1 + len(rises) // _MOST_MARKERS], len(solved_within)]
        last_marker = largest ** (1 + _ROOM_AFTER_LAST * place / (len(entrants) + 1))
        solved_within |= {last_marker: len(own), end: len(own)}
        shares = [count / len(by_contest) for count in solved_within.values()]
        axes.step(list(solved_within), shares, where="post", markevery=marked, **look(entrant))
    axes.set(xscale="log", xlim=(end**-0.03, end), ylim=(-0.03, 1.04), ylabel="Problems solved")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _with_known_memory(canvas: Canvas, board: Leaderboard) -> list[Series]:
    """A curve would show an unknown figure as a problem that was not solved."""
    unknown = {each for contest in board.contests for each in contest.solutions if each not in contest.memory_ratios}
    if unknown:
        canvas.notes.append(f"The memory of {listing(each.name for each in sorted(unknown))} is not known.")
    return [score.entrant for score in board.scores if score.entrant not in unknown]
