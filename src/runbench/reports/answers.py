"""The sentences that open a report: who is quickest, by how much, and at what accuracy."""

from __future__ import annotations

from collections.abc import Sequence

from runbench import units
from runbench.analysis.accuracy import Assessment
from runbench.analysis.cells import Cell, by_work
from runbench.analysis.checks import same_value
from runbench.analysis.grouping import ladder_key, problem_key
from runbench.analysis.speedup import describe_lead
from runbench.analysis.threads import at_best_threads
from runbench.analysis.titles import describe, size_name
from runbench.groups import group
from runbench.records.schema import LIMITS
from runbench.work.keys import Key


def answers(cells: Sequence[Cell], assessments: Sequence[Assessment]) -> list[str]:
    """Answers at equal error come first, since equal thresholds are not equal accuracy."""
    sentences = [_at_equal_error(assessment) for assessment in assessments]
    assessed = {problem_key(assessment.record) for assessment in assessments}
    for ladder in group(cells, lambda cell: ladder_key(cell.record)).values():
        sentence = _at_equal_threshold(ladder, assessed)
        if sentence:
            sentences.append(sentence)
    return sentences


def _at_equal_error(assessment: Assessment) -> str:
    sentence = f"On {describe(assessment.record, atol=False)}: {assessment.verdict()}"
    if assessment.decidable:
        sentence += f" {assessment.basis()}"
    return sentence


def _at_equal_threshold(ladder: list[Cell], assessed: set[Key]) -> str | None:
    """The winner at the largest size that two series finished, unless every size has an answer at equal error."""
    eligible = [cell for cell in at_best_threads(ladder) if _may_win(cell)]
    finished = [cell for cell in eligible if cell.complete and cell.time]
    if all(problem_key(cell.record) in assessed for cell in finished):
        return None
    contested = [rivals for rivals in by_work(finished) if len(rivals) > 1]
    if not contested:
        return None

    best, runner_up, *_ = sorted(contested[-1], key=lambda cell: cell.seconds)
    sentence = (
        f"On {describe(best.record)}: {best.series.name} is quickest, "
        f"in {units.duration(best.seconds)}; {describe_lead(best, runner_up)}."
    )
    sentence += _agreement(best.value, runner_up.value)
    largest = finished[-1]
    if largest.record.num_qubits > best.record.num_qubits and _others_hit_limits(largest, eligible):
        sentence += f" At {size_name(largest.record)}, {largest.series.name} alone finished within the limits."
    return sentence


def _may_win(cell: Cell) -> bool:
    """Not if its series is marked, nor by losing every term. An engine that has no terms has lost none."""
    return cell.series.may_win and cell.terms != 0


def _agreement(value: float | None, other: float | None) -> str:
    if value is None or other is None:
        return ""
    if same_value(value, other):
        return " Their values agree to seven digits."
    return f" Their values differ by {abs(value - other):.1e}."


def _others_hit_limits(finisher: Cell, cells: list[Cell]) -> bool:
    """To finish alone counts only if another series was stopped at that size, and not merely left out."""
    same_size = [cell for cell in cells if cell.record.size == finisher.record.size]
    return any(cell.status in (*LIMITS, "skipped") for cell in same_size)
