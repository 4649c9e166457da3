"""A leaderboard, and the time of each engine on each of its problems."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from runbench import units
from runbench.analysis.contests import Contest, Outcome
from runbench.analysis.leaderboard import Leaderboard, Score
from runbench.analysis.series import Series
from runbench.analysis.titles import describe
from runbench.records.schema import FAULTS, LIMITS
from runbench.reports import table as entries
from runbench.reports.table import Entry, Number, Row, Table

_MEANS = (
    "Time and memory are geometric means of an engine's ratio to the best on each problem, over those that it solved. "
    "Means over different problems compare only roughly."
)
_NOTES = {
    "Time": _MEANS,
    "Memory": _MEANS,
    "Time with unfinished": "Time with unfinished also counts what it did not finish, at the time limit or more.",
    "Unsure": "A lead is unsure if it is too close to call, or a search has not ended.",
    "Open": "A problem is open if the engine was not entered or its search has not ended. That is in no mean, "
    "so such an engine's figures are provisional.",
}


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
    if walkovers := sum(contest.is_walkover and bool(contest.solutions) for contest in board.contests):
        notes.append(f"In no mean and no win, since only one engine ran: {units.plural(walkovers, 'problem')}.")
    if undecided:
        notes.append(f"Left out as undecided: {units.plural(undecided, 'problem')}.")
    threads = _thread_counts(board)
    rows = [_score_row(score, board) | {"Thread counts": threads.get(score.entrant)} for score in board.scores]
    table = Table.of(f"Leaderboard of {subject_of(board)}{where}", rows, _NOTES | {"": " ".join(notes)})
    return replace(table, lists="scores")


def _score_row(score: Score, board: Leaderboard) -> Row:
    def count(outcome: Outcome) -> Entry:
        is_seen = any(other.outcomes[outcome] for other in board.scores)
        return entries.number(score.outcomes[outcome], "d") if is_seen else None

    has_unfinished = count(Outcome.UNFINISHED) is not None
    return {
        "Engine": score.entrant.name,
        "Solved": entries.number(score.outcomes[Outcome.SOLVED], "d"),
        "Wins": entries.number(score.wins, "d"),
        "Unsure": entries.number(score.unsure, "d") if any(other.unsure for other in board.scores) else None,
        "Time": entries.times(score.time),
        "Memory": entries.times(score.memory),
        "Cannot run": count(Outcome.CANNOT_RUN),
        "Did not finish": count(Outcome.UNFINISHED),
        "Open": count(Outcome.OPEN),
        "Time with unfinished": entries.times(score.time_with_unfinished) if has_unfinished else None,
    }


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
        row: Row = {"Problem": describe(contest.record, atol=contest.target is None)}
        row["Target"] = entries.threshold(contest.target)
        for score in board.scores:
            row[entries.free_heading(score.entrant.name, row)] = _time(contest, score.entrant)
        rows.append(row)
    return Table.of(
        f"Time on each problem{where}", rows, {"": "An asterisk marks a win."}, keys=2 if board.is_at_equal_error else 1
    )


def _time(contest: Contest, entrant: Series) -> Entry:
    entry = contest.entry(entrant)
    if entry.outcome is Outcome.SOLVED and entry.cell:
        mark = "*" if contest.winner == entrant else ""
        return Number(mark + units.duration(entry.cell.seconds), entry.cell.seconds)
    if entry.outcome is Outcome.UNFINISHED and entry.cell:
        status = entry.cell.status
        return status.replace("_", " ") if status in (*LIMITS, *FAULTS, "skipped") else "not reached"
    return entry.outcome.value
