"""How each engine fared on each of several problems. A leaderboard and a performance profile are made of these."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from runbench.analysis.accuracy import Assessment
from runbench.analysis.cells import Cell, by_work
from runbench.analysis.dead_ends import is_dead_end
from runbench.analysis.leads import close_rivals
from runbench.analysis.machines import by_machine
from runbench.analysis.races import Race, races
from runbench.analysis.series import Series, name_series, series_key
from runbench.analysis.spread import median_of
from runbench.analysis.threads import at_best_threads
from runbench.groups import group
from runbench.records.schema import FAULTS, LIMITS, Record
from runbench.work.truncation import propagates_by_threshold


class Outcome(Enum):
    """What became of one engine on one problem."""

    SOLVED = "solved"
    CANNOT_RUN = "cannot run"  # it lacks an ability
    UNFINISHED = "did not finish"  # it hit a limit, failed, or converged to a wrong value
    OPEN = "open"  # it was not entered, or its search has not come to an end


@dataclass(frozen=True)
class Entry:
    """One engine on one problem. The cell is its credited run, or else the one that says why it has none."""

    outcome: Outcome
    cell: Cell | None = None


@dataclass(frozen=True)
class Contest:
    """One problem on one machine. `target` is None where engines met at one threshold, and not at one error."""

    record: Record
    target: float | None
    machine: str
    entries: dict[Series, Entry]
    is_provisional: bool = False

    def entry(self, entrant: Series) -> Entry:
        return self.entries.get(entrant, Entry(Outcome.OPEN))

    @cached_property
    def is_walkover(self) -> bool:
        """An engine that had no rival has solved the problem, but has neither won nor shown how quick it is."""
        return sum(entry.outcome is not Outcome.CANNOT_RUN for entry in self.entries.values()) < 2

    @cached_property
    def leaders(self) -> list[Series]:
        """The quickest, and those that it has no clear lead over."""
        if self.is_walkover or not self.solutions:
            return []
        best = min(self.solutions.values(), key=lambda cell: cell.seconds)
        leading = {best, *close_rivals(best, self.solutions.values())}
        return [entrant for entrant, cell in self.solutions.items() if cell in leading]

    @property
    def winner(self) -> Series | None:
        return self.leaders[0] if len(self.leaders) == 1 and not self.is_provisional else None

    @cached_property
    def solutions(self) -> dict[Series, Cell]:
        solved = {entrant: entry for entrant, entry in self.entries.items() if entry.outcome is Outcome.SOLVED}
        return {entrant: entry.cell for entrant, entry in solved.items() if entry.cell}

    @cached_property
    def least_seconds(self) -> float | None:
        return min((cell.seconds for cell in self.solutions.values()), default=None)

    @cached_property
    def time_ratios(self) -> dict[Series, float]:
        return _over_least({entrant: cell.seconds for entrant, cell in self.solutions.items()})

    @cached_property
    def memory_ratios(self) -> dict[Series, float]:
        return _over_least({entrant: median_of(cell.working_set) for entrant, cell in self.solutions.items()})


def _over_least(costs: dict[Series, float | None]) -> dict[Series, float]:
    known = {entrant: cost for entrant, cost in costs.items() if cost}
    least = min(known.values(), default=1.0)
    return {entrant: cost / least for entrant, cost in known.items()}


def _enters(cell: Cell) -> bool:
    """Not if its series may not win. Nor if it was not installed, which says nothing of the engine."""
    return cell.series.may_win and cell.status != "unavailable"


class _Entrants:
    """An engine enters with all its variants under one name, but once for each build and each edit of its driver."""

    def __init__(self, cells: Iterable[Cell]) -> None:
        eligible = {cell.series.key: cell for cell in cells if _enters(cell)}
        records = {key: cell.record for key, cell in eligible.items()}
        if len({cell.series.entrant for cell in eligible.values()}) > 1:  # else the variants are the rivals
            by_variant = group(records.values(), lambda record: (record.engine, record.variant)).values()
            edited = {own[0].engine for own in by_variant if len({record.driver_hash for record in own}) > 1}
            for key, record in records.items():
                driver_hash = record.driver_hash if record.engine in edited else None
                records[key] = record.model_copy(update={"variant": None, "driver_hash": driver_hash})
        named = name_series(records.values())
        self._by_key = {key: named[series_key(record)] for key, record in records.items()}

    def of(self, cell: Cell) -> Series:
        return self._by_key[cell.series.key]

    def with_their_cells(self, cells: Iterable[Cell]) -> dict[Series, list[Cell]]:
        return group(filter(_enters, cells), self.of)


def contests_at_equal_error(assessed: Sequence[Assessment]) -> list[Contest]:
    """A problem whose reference is in doubt is no contest."""
    decided = [assessment for assessment in assessed if assessment.is_race and assessment.decidable]
    entrants = _Entrants(cell for assessment in decided for cell in assessment.cells)
    return [_at_equal_error(race, entrants) for assessment in decided for race in races(assessment)]


def _at_equal_error(race: Race, entrants: _Entrants) -> Contest:
    assessment = race.assessment
    credited = set(assessment.cheapest.values())
    entries = {}
    for entrant, cells in entrants.with_their_cells(race.cells).items():
        entries[entrant] = _solved(cell for cell in cells if cell in credited) or _without_solution(cells, assessment)
    return Contest(assessment.record, assessment.target, race.machine, entries, race.is_provisional)


def contests_at_equal_threshold(cells: Sequence[Cell]) -> list[Contest]:
    """Only propagation can meet so. A run that has lost every term has solved nothing."""
    comparable = at_best_threads([cell for cell in cells if propagates_by_threshold(cell.record)])
    entrants = _Entrants(comparable)
    contests = []
    for rivals in by_work(comparable):
        for machine, members in by_machine(rivals).items():
            contests.append(_at_equal_threshold(members, machine, entrants))
    return contests


def _at_equal_threshold(cells: list[Cell], machine: str, entrants: _Entrants) -> Contest:
    entries = {}
    for entrant, own in entrants.with_their_cells(cells).items():
        finished = [cell for cell in own if cell.complete and cell.time and cell.may_win]
        entries[entrant] = _solved(finished) or _without_solution(own)
    return Contest(cells[0].record, None, machine, entries)


def _solved(solutions: Iterable[Cell]) -> Entry | None:
    quickest = min(solutions, key=lambda cell: (cell.seconds, cell.series), default=None)
    return Entry(Outcome.SOLVED, quickest) if quickest else None


def _without_solution(cells: list[Cell], assessment: Assessment | None = None) -> Entry:
    """Only what an engine did itself counts against it. A run that the budget or a signal ended leaves it open."""
    tried = [cell for cell in cells if cell.status != "unsupported"]
    if not tried:
        return Entry(Outcome.CANNOT_RUN, cells[0])
    tried.sort(key=lambda cell: cell.setting.tightness)
    if failed := [cell for cell in tried if cell.status in (*LIMITS, *FAULTS)]:
        return Entry(Outcome.UNFINISHED, failed[0])
    if assessment is None:  # where a point is skipped only because an easier one hit a limit
        return Entry(Outcome.OPEN if tried[-1].status == "interrupted" else Outcome.UNFINISHED, tried[-1])
    is_final = all(is_dead_end(assessment, family) for family in {assessment.family_of[cell] for cell in tried})
    return Entry(Outcome.UNFINISHED if is_final else Outcome.OPEN, tried[-1])
