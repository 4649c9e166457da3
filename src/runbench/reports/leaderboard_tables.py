"""A leaderboard, and the time of each engine on each of its problems."""

from __future__ import annotations

from collections.abc import Sequence

from runbench import units
from runbench.analysis.series import Series
from runbench.analysis.titles import describe
from runbench.records.schema import AS_PLANNED
from runbench.reports import columns, entries
from runbench.reports.columns import Row, row_of
from runbench.reports.entries import Entry, Prose
from runbench.reports.table import Table
from runbench.verdict.leaderboard import Contest, Leaderboard
from runbench.verdict.ranking import Outcome


def leaderboard_tables(boards: Sequence[Leaderboard], undecided: int = 0) -> list[Table]:
    """`undecided` counts the problems that are on no board."""
    tables = []
    for board in boards:
        where = f", on {board.machine}" if len(boards) > 1 else ""
        tables += [_scores(board, where, undecided), _times(board, where)]
    return tables


def subject_of(board: Leaderboard) -> str:
    return (
        f"{units.plural(len(board.contests), 'problem')} at equal {'error' if board.is_at_equal_error else 'threshold'}"
    )


def _scores(board: Leaderboard, where: str, undecided: int) -> Table:
    notes = [] if board.is_at_equal_error else ["Equal thresholds are not equal accuracy."]
    if walkovers := sum(not contest.ranking.is_contested and bool(contest.solutions) for contest in board.contests):
        notes.append(f"In no mean and no win, since only one engine ran: {units.plural(walkovers, 'problem')}.")
    if undecided:
        notes.append(
            f"Left out as undecided: {units.plural(undecided, 'problem')}. A provisional reference decides none."
        )
    threads = _thread_counts(board)
    shown = _columns_that_count(board)
    rows = [row_of(score, shown) | {"Thread counts": threads.get(score.entrant)} for score in board.scores]
    return Table.of(f"Leaderboard of {subject_of(board)}{where}", rows, " ".join(notes), lists="scores")


def _columns_that_count(board: Leaderboard) -> list[columns.OfScore]:
    """Leave out a count that is 0 for every engine, unless it counts solutions or wins."""
    rows = [row_of(score, columns.SCORES) for score in board.scores]
    idle = {column for column in columns.SCORES if not any(row[column] for row in rows)}
    if columns.UNFINISHED in idle:
        idle.add(columns.TIME_WITH_UNFINISHED)
    return [column for column in columns.SCORES if column not in idle - {columns.SOLVED, columns.WINS}]


def _thread_counts(board: Leaderboard) -> dict[Series, str]:
    """Empty if every solution had the same."""
    counts: dict[Series, set[int]] = {}
    for contest in board.contests:
        for entrant, cell in contest.solutions.items():
            counts.setdefault(entrant, set()).add(cell.threads or 1)
    if len(set().union(*counts.values())) < 2:
        return {}
    return {entrant: ", ".join(map(str, sorted(own))) for entrant, own in counts.items()}


def _times(board: Leaderboard, where: str) -> Table:
    """Engines are columns, in the order of the board."""
    rows = []
    for contest in board.contests:
        row: Row = {columns.PROBLEM: Prose(describe(contest.record, atol=contest.target is None))}
        row["Target"] = entries.threshold(contest.target)
        for score in board.scores:
            row[columns.engine_column(score.entrant.name, None, row)] = _time(contest, score.entrant)
        rows.append(row)
    return Table.of(
        f"Time on each problem{where}", rows, "An asterisk marks a win.", keys=2 if board.is_at_equal_error else 1
    )


def _time(contest: Contest, entrant: Series) -> Entry:
    outcome = contest.outcome(entrant)
    if outcome is Outcome.SOLVED:
        return entries.seconds(contest.solutions[entrant].seconds, mark="*" if contest.is_won_by(entrant) else "")
    if outcome is Outcome.UNFINISHED:
        status = contest.standings[entrant].run.status
        return "not reached" if status in AS_PLANNED else status.replace("_", " ")
    return str(outcome.value)
