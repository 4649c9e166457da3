"""The sentences that open a report: who is quickest, by how much, and at what accuracy."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.gathering import at_best_threads, by_machine
from runbench.analysis.grouping import across_methods, ladder_key, problem_key
from runbench.analysis.titles import describe, place_name, size_name
from runbench.groups import group
from runbench.records.schema import TOO_HARD, Record
from runbench.reports.accuracy_answer import lead_in_words, outcome, starvation, verdict
from runbench.reports.accuracy_tables import error_words, mixes_methods
from runbench.reports.prose import listing
from runbench.text import Remark
from runbench.verdict import policy
from runbench.verdict.errors import has_no_terms_left
from runbench.verdict.evidence import same_value
from runbench.verdict.questions import Question, by_sweep, known_errors
from runbench.verdict.ranking import Ranking, rank_at_equal_setting
from runbench.work.axes import place_on
from runbench.work.keys import Key, work_key
from runbench.work.truncation import propagates_by_threshold

_MOST_RANGES = 6


def answers(cells: Sequence[Cell], asked: Sequence[Question]) -> list[Remark]:
    """Answers at equal error come first, since equal thresholds are not equal accuracy. None spans two machines."""
    races = [question for question in asked if question.is_race]
    sentences = [_at_equal_error(own[0]) if len(own) == 1 else _sweep_at_equal_error(own) for own in by_sweep(races)]
    raced = {problem_key(question.record).problem for question in races}
    errors = known_errors(asked)
    for ladders in group(_ladders(cells, raced), _Ladder.sweep).values():
        sentences += _at_equal_threshold(ladders[0]) if len(ladders) == 1 else _sweep_at_equal_threshold(ladders)
        sentences += _across_methods(ladders[-1], errors)
    return list(dict.fromkeys(sentences))


def _at_equal_error(question: Question) -> Remark:
    fact, advice = verdict(question)
    return Remark(f"On {describe(question.record, atol=False)}: {fact}", advice)


def _sweep_at_equal_error(races: Sequence[Question]) -> Remark:
    record, target = races[0].record, units.threshold(races[0].target)
    outcomes = _along_sweep([(race.record, outcome(race)) for race in races])
    kinds = group([race.reference for race in races if race.reference.values], lambda reference: reference.source)
    references = []
    for kind, own in kinds.items():
        uncertainty = max(each.uncertainty for each in own)
        doubt = f" to within {uncertainty:.1e}" if own[0].is_sure and uncertainty else ""
        count = f" at {units.plural(len(own), 'value')}" if len(kinds) > 1 else ""
        references.append(f"{kind}{doubt}{count}")
    sentence = f"On {describe(record, atol=False, along=record.sweep_axes)}, to an error of {target}: {outcomes}."
    return Remark(f"{sentence} The references are {listing(references)}." if references else sentence)


class _Ladder(NamedTuple):
    """The same work at any size, on one machine, with the ranking of each size that two series finished."""

    cells: list[Cell]
    rankings: list[Ranking]
    where: str

    def sweep(self) -> Hashable:
        """Return what the ladders at each value of one sweep share."""
        record = self.cells[0].record
        return work_key(record, any_size=True, along=record.sweep_axes), self.where

    @property
    def among(self) -> str:
        """Another method may be quicker than any of those that are ranked."""
        return f"{self.where}, among the engines that have a threshold" if mixes_methods(self.cells) else self.where


def _ladders(cells: Sequence[Cell], raced: Set[Key]) -> Iterator[_Ladder]:
    """Yield those that have a problem with no answer at equal error."""
    for ladder in across_methods(cells, ladder_key, lambda cell: cell.record).values():
        finished = [cell for cell in ladder if cell.complete]
        if all(problem_key(cell.record).problem in raced for cell in finished or ladder):
            continue
        eligible = [cell for cell in at_best_threads(ladder) if cell.series.may_win and not has_no_terms_left(cell)]
        machines = by_machine(eligible)
        for machine, own in machines.items():
            rankings = rank_at_equal_setting([cell for cell in own if propagates_by_threshold(cell.record)])
            yield _Ladder(
                own, [each for each in rankings if each.leads], f", on {machine}" if len(machines) > 1 else ""
            )


def _sweep_at_equal_threshold(ladders: Sequence[_Ladder]) -> Iterator[Remark]:
    """Give the outcomes at the largest size that two series finished at any value."""
    ranked = [ranking.order[0].record for ladder in ladders for ranking in ladder.rankings]
    if not ranked:
        return
    largest = max(ranked, key=lambda record: record.num_qubits)
    outcomes = []
    for ladder in ladders:
        words = "fewer than two engines finished"
        for ranking in ladder.rankings:
            if ranking.order[0].record.size == largest.size:
                words = f"{ranking.winner.series.name} is quickest" if ranking.winner else "it is too close to call"
        outcomes += [(cell.record, words) for cell in ladder.cells if cell.record.size == largest.size][:1]
    among = max((ladder.among for ladder in ladders), key=len)
    yield Remark(f"On {describe(largest, along=largest.sweep_axes)}{among}: {_along_sweep(outcomes)}.")


def _at_equal_threshold(ladder: _Ladder) -> Iterator[Remark]:
    """Give the winner at the largest size that two series finished."""
    if not ladder.rankings:
        return
    ranking = ladder.rankings[-1]
    lead, advice = ranking.leads[0], ""
    if best := ranking.winner:
        words = f"{best.series.name} is quickest, in {units.duration(best.seconds)}; {lead_in_words(lead)}."
    else:
        times = listing(f"{cell.series.name} in {units.duration(cell.seconds)}" for cell in ranking.leaders)
        words = f"It is too close to call, within the noise: {times}{starvation(ranking.leaders)}."
        advice = f"--repeats {policy.MOST_REPEATS} may settle it." if lead.repeats < policy.MOST_REPEATS else ""
    sentence = f"On {describe(lead.best.record)}{ladder.among}: {words}{_agreement(lead.best, lead.rival)}"
    eligible = [cell for cell in ladder.cells if propagates_by_threshold(cell.record)]
    largest = [cell for cell in eligible if cell.complete and cell.time][-1]
    # To finish alone counts only if another series was stopped at that size, and not merely left out.
    has_outlasted = any(cell.status in TOO_HARD for cell in eligible if cell.record.size == largest.record.size)
    if largest.record.num_qubits > lead.best.record.num_qubits and has_outlasted:
        sentence += f" At {size_name(largest.record)}, {largest.series.name} alone finished within the limits."
    yield Remark(sentence, advice)


def _agreement(one: Cell, other: Cell) -> str:
    if one.value is None or other.value is None:
        return ""
    if not same_value(one.value, other.value):
        return f" Their values differ by {abs(one.value - other.value):.1e}."
    if one.record.atol == 0 and one.record.cutoff is None:
        return " Neither truncates, and they give the same value."
    cause = ", as engines of one truncation rule do" if one.record.rule == other.record.rule else ""
    return f" They give the same value{cause}, which says nothing of its error."


def _across_methods(ladder: _Ladder, errors: Mapping[Cell, float]) -> Iterator[Remark]:
    """Set the quickest engine by threshold beside each other method, at the largest size that both finished."""
    finished = [cell for cell in ladder.cells if cell.complete and cell.time]
    mixed = list(filter(mixes_methods, group(finished, lambda cell: problem_key(cell.record).problem).values()))
    if not mixed:
        return
    by_threshold = [cell for cell in mixed[-1] if propagates_by_threshold(cell.record)]
    shown = [ranking.order[0] for ranking in rank_at_equal_setting(by_threshold)]
    shown += [cell for cell in mixed[-1] if cell not in by_threshold]
    runs = "; ".join(
        f"{cell.series.name} takes {units.duration(cell.seconds)} {cell.setting.phrase}, {error_words(cell, errors)}"
        for cell in shown
    )
    subject = describe(shown[0].record, atol=False)
    fact = f"Across methods on {subject}{ladder.where}: {runs}. Their times compare only at equal error."
    yield Remark(fact, "`runbench accuracy` finds that.")


def _along_sweep(outcomes: Sequence[tuple[Record, str]]) -> str:
    """Say what the outcome is at which values. Each record stands for one, and like neighbours make a range."""
    axes = outcomes[0][0].sweep_axes
    in_order = sorted(outcomes, key=lambda each: place_on(axes, each[0]))
    ranges: dict[str, list[list[Record]]] = {}
    for (words, _), alike in groupby(in_order, lambda each: (each[1], place_on(axes[:-1], each[0]))):
        ranges.setdefault(words, []).append([record for record, _ in alike])
    if len(ranges) == 1 < len(outcomes):
        return f"{next(iter(ranges))} at each of the {len(outcomes):,} values"
    return "; ".join(f"{words} at {_listed(own)}" for words, own in ranges.items())


def _listed(ranges: list[list[Record]]) -> str:
    named = []
    for first, *rest in ranges[:_MOST_RANGES]:
        named.append(place_name(first) + (f" to {first.sweep_axes[-1].number_in(rest[-1])}" if rest else ""))
    if others := sum(map(len, ranges[_MOST_RANGES:])):
        named.append(f"{others:,} more")
    return " and at ".join(named) if len(ranges[0][0].sweep_axes) > 1 else ", ".join(named)
