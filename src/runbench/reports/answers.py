"""The sentences that open a report: who is quickest, by how much, and at what accuracy."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from runbench import units
from runbench.analysis.accuracy import Assessment, known_errors
from runbench.analysis.cells import Cell, by_work
from runbench.analysis.curves import same_value
from runbench.analysis.grouping import across_methods, ladder_key, one_size_key, problem_key, table_key
from runbench.analysis.leads import Lead, close_rivals
from runbench.analysis.machines import by_machine
from runbench.analysis.threads import at_best_threads
from runbench.analysis.titles import describe, size_name
from runbench.groups import group
from runbench.records.schema import LIMITS
from runbench.reports.accuracy_answer import outcome, verdict
from runbench.reports.methods_apart import error_words, mixes_methods, quickest_of_each_method
from runbench.reports.prose import listing
from runbench.reports.sweep_answer import outcomes_along_sweep, references_along_sweep
from runbench.text import Remark
from runbench.work.keys import Key, operation_key, swept_truncation_key
from runbench.work.truncation import propagates_by_threshold


def answers(cells: Sequence[Cell], assessments: Sequence[Assessment]) -> list[Remark]:
    """Answers at equal error come first, since equal thresholds are not equal accuracy. None spans two machines."""
    races = [assessment for assessment in assessments if assessment.is_race]
    sentences = []
    for alike in group(races, lambda race: (one_size_key(race.record), race.target)).values():
        sentences.append(_at_equal_error(alike[0]) if len(alike) == 1 else _along_sweep_at_equal_error(alike))
    raced = {problem_key(assessment.record).question for assessment in races}
    errors = known_errors(assessments)
    for ladders in group(_ladders(cells, raced), _Ladder.sweep).values():
        last, where = ladders[-1]
        sentences += _at_equal_threshold(last, where) if len(ladders) == 1 else _along_sweep_at_equal_threshold(ladders)
        sentences += _across_methods(last, errors, where)
    return list(dict.fromkeys(sentences))


class _Ladder(NamedTuple):
    """The same work at any size, on one machine."""

    cells: list[Cell]
    where: str

    def sweep(self) -> Hashable:
        """Shared by the ladders at each value of one sweep."""
        record = self.cells[0].record
        return table_key(record), operation_key(record), swept_truncation_key(record), self.where


def _ladders(cells: Sequence[Cell], raced: Set[Key]) -> Iterator[_Ladder]:
    """Those that have a problem with no answer at equal error."""
    for ladder in across_methods(cells, ladder_key, lambda cell: cell.record).values():
        finished = [cell for cell in ladder if cell.complete]
        if all(problem_key(cell.record).question in raced for cell in finished or ladder):
            continue
        machines = by_machine([cell for cell in at_best_threads(ladder) if cell.may_win])
        for machine, members in machines.items():
            yield _Ladder(members, f", on {machine}" if len(machines) > 1 else "")


def _along_sweep_at_equal_error(races: Sequence[Assessment]) -> Remark:
    record = races[0].record
    outcomes = outcomes_along_sweep([(race.record, outcome(race)) for race in races])
    subject = describe(record, atol=False, along=record.sweep_axes)
    target = units.threshold(races[0].target)
    return Remark(f"On {subject}, to an error of {target}: {outcomes}.{references_along_sweep(races)}")


def _along_sweep_at_equal_threshold(ladders: Sequence[_Ladder]) -> Iterator[Remark]:
    """At the largest size that two series finished at any value."""
    contests = [rivals for ladder in ladders for rivals in _contests(ladder.cells)]
    if not contests:
        return
    largest = max((rivals[0].record for rivals in contests), key=lambda record: record.num_qubits)
    outcomes = []
    for ladder in ladders:
        if cells := [cell for cell in ladder.cells if cell.record.size == largest.size]:
            outcomes.append((cells[0].record, _outcome_at_equal_threshold(cells)))
    subject = describe(largest, along=largest.sweep_axes)
    among = _among([cell for ladder in ladders for cell in ladder.cells])
    yield Remark(f"On {subject}{ladders[0].where}{among}: {outcomes_along_sweep(outcomes)}.")


def _outcome_at_equal_threshold(cells: list[Cell]) -> str:
    """Of one value of a sweep, at one size."""
    contests = _contests(cells)
    if not contests:
        return "fewer than two engines finished"
    best, *others = contests[-1]
    return "it is too close to call" if close_rivals(best, others) else f"{best.series.name} is quickest"


def _among(cells: Sequence[Cell]) -> str:
    """Another method may be quicker than any of those that are ranked."""
    return ", among the engines that have a threshold" if mixes_methods(cells) else ""


def _contests(cells: list[Cell]) -> list[list[Cell]]:
    """For each size that two series finished by threshold: those, quickest first."""
    finished = [cell for cell in cells if propagates_by_threshold(cell.record) and cell.complete and cell.time]
    return [sorted(rivals, key=lambda cell: cell.seconds) for rivals in by_work(finished) if len(rivals) > 1]


def _at_equal_error(assessment: Assessment) -> Remark:
    fact, advice = verdict(assessment)
    basis = f" {assessment.basis()}" if assessment.decidable else ""
    return Remark(f"On {describe(assessment.record, atol=False)}: {fact}{basis}", advice)


def _at_equal_threshold(cells: list[Cell], where: str) -> Iterator[Remark]:
    """The winner at the largest size that two series finished."""
    eligible = [cell for cell in cells if propagates_by_threshold(cell.record)]
    contested = _contests(cells)
    if not contested:
        return
    best, *others = contested[-1]
    ranking, advice = _ranking(best, others)
    sentence = f"On {describe(best.record)}{where}{_among(cells)}: {ranking}{_agreement(best, others[0])}"
    largest = [cell for cell in eligible if cell.complete and cell.time][-1]
    if largest.record.num_qubits > best.record.num_qubits and _others_hit_limits(largest, eligible):
        sentence += f" At {size_name(largest.record)}, {largest.series.name} alone finished within the limits."
    yield Remark(sentence, advice)


def _ranking(best: Cell, others: list[Cell]) -> Remark:
    close = close_rivals(best, others)
    if not close:
        lead = Lead(best, others[0])
        return Remark(f"{best.series.name} is quickest, in {units.duration(best.seconds)}; {lead.words()}.")
    times = listing(f"{cell.series.name} in {units.duration(cell.seconds)}" for cell in (best, *close))
    lead = Lead(best, close[0])
    advice = "--repeats 5 may settle it." if lead.repeats < 5 else ""
    return Remark(f"It is too close to call, within the noise: {times}{lead.starvation()}.", advice)


def _agreement(one: Cell, other: Cell) -> str:
    if one.value is None or other.value is None:
        return ""
    if not same_value(one.value, other.value):
        return f" Their values differ by {abs(one.value - other.value):.1e}."
    if one.record.atol == 0 and one.record.cutoff is None:
        return " Neither truncates, and they give the same value."
    cause = ", as engines of one truncation rule do" if one.record.rule == other.record.rule else ""
    return f" They give the same value{cause}, which says nothing of its error."


def _others_hit_limits(finisher: Cell, cells: list[Cell]) -> bool:
    """To finish alone counts only if another series was stopped at that size, and not merely left out."""
    same_size = [cell for cell in cells if cell.record.size == finisher.record.size]
    return any(cell.status in (*LIMITS, "skipped") for cell in same_size)


def _across_methods(cells: list[Cell], errors: Mapping[Cell, float], where: str) -> Iterator[Remark]:
    """At the largest size that two methods finished. It ranks nothing."""
    finished = [cell for cell in cells if cell.complete and cell.time]
    mixed = list(filter(mixes_methods, group(finished, lambda cell: problem_key(cell.record).question).values()))
    if mixed:
        times = {cell: units.duration(cell.seconds) for cell in quickest_of_each_method(mixed[-1])}
        runs = "; ".join(
            f"{cell.series.name} takes {times[cell]} {cell.setting.phrase}, {error_words(cell, errors)}"
            for cell in times
        )
        subject = describe(mixed[-1][0].record, atol=False)
        fact = f"Across methods on {subject}{where}: {runs}. Their times compare only at equal error."
        yield Remark(fact, "`runbench accuracy` finds that.")
