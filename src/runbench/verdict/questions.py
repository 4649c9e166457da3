"""What each command asked about a problem, and which runs take part in the answer."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from runbench.analysis.cells import Cell
from runbench.analysis.gathering import at_best_threads, by_series, competing
from runbench.analysis.grouping import across_methods, problem_key, sweep_key
from runbench.groups import group
from runbench.records.questions import DEFAULT_TARGET_ERROR, Asking, askings_of, asks_for_race, races_without_a_target
from runbench.records.schema import Record
from runbench.verdict.errors import Errors
from runbench.verdict.ranking import Ranking, Status, rank_at_equal_error
from runbench.verdict.reference import Reference, found_reference


@dataclass(frozen=True, eq=False)
class Question:
    """Which engine reaches one target error soonest, on one problem under one cutoff, against one reference."""

    runs: list[Cell]  # those of the commands that asked it
    every_run: list[Cell]  # of the problem, by any command and for any purpose
    reference: Reference
    target: float
    is_race: bool  # False where only the errors are wanted

    @property
    def record(self) -> Record:
        """Any one record, for the fields of the problem."""
        return self.runs[0].record

    @cached_property
    def steps(self) -> list[int]:
        """The steps that errors are the worst over, since a value can cross the reference at any one step by luck.

        These are all that the reference has. Only the last is judged where one-call engines ran outside a search,
        since nothing has then been run to show their earlier steps.
        """
        finished = [run for run in self.runs if run.complete]
        one_call = [run for run in finished if len(run.curve) == 1 and run.record.request is None]
        is_last_only = one_call == finished != [] or any(races_without_a_target(run.record) for run in one_call)
        return sorted(self.reference.values)[-1 if is_last_only else 0 :]

    @cached_property
    def errors(self) -> Errors:
        return Errors(self.every_run, self.reference, self.steps, self.target)

    @cached_property
    def rankings(self) -> list[Ranking]:
        """One for each machine."""
        return rank_at_equal_error(self.runs, self.errors)

    @property
    def status(self) -> Status:
        """Times from different machines are never ranked against each other."""
        return self.rankings[0].status if len(self.rankings) == 1 else "undecided"

    @property
    def shows_errors(self) -> bool:
        """Errors from a provisional reference are given only beside a ranking, which says that it is provisional."""
        return bool(self.reference.values) and (self.reference.is_sure or self.is_race)

    @cached_property
    def credited(self) -> set[Cell]:
        brackets = [standing.bracket for ranking in self.rankings for standing in ranking.standings]
        return {bracket.credited for bracket in brackets if bracket and bracket.credited}

    @cached_property
    def whole_errors(self) -> dict[Cell, float]:
        """The error of each run that is known at every step, with each series at its best number of threads."""
        if not self.shows_errors:
            return {}
        shown = self.credited.union(at_best_threads(self.runs))
        return {run: self.errors.of(run) for run in self.runs if run in shown and self.errors.is_whole(run)}


def questions(cells: Sequence[Cell], target: float | None = None) -> list[Question]:
    """Return every question that was asked of these runs, or whose errors can be told. A `target` replaces theirs."""
    found = []
    for every_run in group(cells, lambda run: problem_key(run.record).problem).values():
        found += _of_one_problem(every_run, target)
    return found


def _of_one_problem(every_run: list[Cell], target: float | None) -> list[Question]:
    """One reference serves every cutoff, since a cutoff changes the error and not the true value."""
    entered = _runs_by_asking(competing(every_run), target)
    was_raced = any(asks_for_race(record) for run in every_run for record in run.records)
    has_ladder = len({(run.setting, run.record.cutoff) for run in competing(every_run)}) > 1
    if not (was_raced or has_ladder or any(asking.given for asking in entered)):
        return []
    found = []
    for asking, runs in entered.items():
        own_target = asking.target or DEFAULT_TARGET_ERROR
        reference = Reference("given", dict(asking.given)) if asking.given else found_reference(every_run, own_target)
        for rivals in across_methods(runs, problem_key, lambda run: run.record).values():
            is_race = asking.is_race or any(races_without_a_target(run.record) for run in rivals)
            is_race = is_race or (not was_raced and _has_choice(rivals))
            found.append(Question(rivals, every_run, reference, own_target, is_race))
    return found


def _runs_by_asking(runs: list[Cell], target: float | None) -> dict[Asking, list[Cell]]:
    """Return the runs of each thing that was asked, the latest command's first. A reused run serves several."""
    entered: dict[Asking, list[Cell]] = {}
    asked_utc: dict[Asking, str] = defaultdict(str)
    for run in runs:
        for asking, when in (each for record in run.records for each in askings_of(record).items()):
            asking = asking._replace(target=target or asking.target)
            asked_utc[asking] = max(asked_utc[asking], when)
            if run not in entered.setdefault(asking, [])[-1:]:
                entered[asking].append(run)
    return {asking: entered[asking] for asking in sorted(sorted(entered), key=asked_utc.__getitem__, reverse=True)}


def _has_choice(runs: list[Cell]) -> bool:
    """Return whether some engine ran at two settings, which makes a race although nobody asked for one."""
    return any(len({run.setting for run in own}) > 1 for own in by_series(runs).values())


def by_sweep(asked: Sequence[Question]) -> list[list[Question]]:
    """Group the questions of one sweep at one target. Two that differ only in their reference stay apart."""
    seen: Counter[Hashable] = Counter()

    def key(question: Question) -> Hashable:
        place = problem_key(question.record), question.target
        seen[place] += 1
        return sweep_key(question.record), question.target, seen[place]

    return list(group(asked, key).values())


def surest_last(asked: Sequence[Question]) -> list[Question]:
    """Order questions so that a run that served several is shown with its error from the surest reference."""
    return sorted(asked, key=lambda question: (-question.reference.uncertainty, question.reference.source == "exact"))


def known_errors(asked: Sequence[Question]) -> dict[Cell, float]:
    """Return the errors that can be quoted: those from a sure reference, and beyond its uncertainty."""
    errors: dict[Cell, float] = {}
    for question in surest_last([each for each in asked if each.reference.is_sure]):
        errors |= {run: error for run, error in question.whole_errors.items() if question.errors.is_resolved(run)}
    return errors
