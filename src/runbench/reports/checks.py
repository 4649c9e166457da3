"""Cross-checks: what a careful referee would ask about these records."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from runbench.analysis.cells import Cell
from runbench.analysis.gathering import by_work
from runbench.analysis.grouping import problem_key, table_key
from runbench.groups import group
from runbench.reports.mentions import first_few, size_and_place, study_title, where
from runbench.reports.timing_checks import measurement_caveats, timing_checks
from runbench.reports.unconverged import MEANING, is_unconverged, share_kept
from runbench.text import Remark
from runbench.verdict.evidence import same_value
from runbench.work.declaration import Role
from runbench.work.fields import identifying
from runbench.work.keys import Key, tightness, work_key
from runbench.work.truncation import propagates_by_threshold
from runbench.work.wording import KEPT_NUMBERING, dropped_qubits

_OPERATION_SETTINGS = [field.name for field in identifying(Role.OPERATION) if field.name != "operation"]


def cross_checks(cells: Sequence[Cell], with_known_error: Container[Cell] = ()) -> list[Remark]:
    """Each doubt once: those about the results first, then those about the timing."""
    finished = [cell for cell in cells if cell.complete]
    messages = [
        *_lost_everything(finished),
        *_unconverged([cell for cell in finished if cell not in with_known_error]),
        *_repeats_disagree(cells),
        *_engines_disagree(finished),
        *_term_counts_differ(finished),
        *_operations_disagree(finished),
        *timing_checks(finished),
        *map(Remark, measurement_caveats(cells)),
        *_dropped_qubits(cells),
    ]
    return list(dict.fromkeys(messages))


def _dropped_qubits(cells: Sequence[Cell]) -> Iterator[Remark]:
    for cell in cells:
        if cell.record.register_qubits:
            yield Remark(dropped_qubits(cell.record), KEPT_NUMBERING)


def _is_below_threshold(cell: Cell) -> bool:
    return cell.value is not None and abs(cell.value) < (cell.record.atol or 0)


def _repeats_disagree(cells: Sequence[Cell]) -> Iterator[Remark]:
    """An engine gives the same values every time, unless it samples or has a fault."""
    places = []
    for cell in cells:
        values = [cell.at(step, "value") for step in cell.step_numbers] if cell.value_range else []
        if not all(same_value(value.low, value.high) for value in values if value):
            places.append(f"{where(cell)}, {cell.setting} (by {cell.value_range:.1e})")
    if places:
        yield Remark(
            f"Repeats of one point disagree in value: {first_few(places)}. The error is that of the worst repeat.",
            "Unless the engine samples at random, it or its driver has a fault.",
        )


def _lost_everything(cells: list[Cell]) -> Iterator[Remark]:
    """A run that has truncated everything away is quick for no good reason. `accuracy` shows its error instead."""
    places = [where(cell) for cell in cells if _is_below_threshold(cell) and not cell.record.request]
    if places:
        yield Remark(
            f"The final value is below the threshold for {first_few(places)}. Unless the true value is that small, "
            "truncation has removed everything and the time means nothing.",
            "Lower --atol.",
        )


def _unconverged(cells: list[Cell]) -> Iterator[Remark]:
    """Name the runs that lost much of their norm. A search tries such settings on purpose, so it is left out."""
    lossy = [cell for cell in cells if is_unconverged(cell) and not cell.record.request]
    if places := [f"{where(cell)}, {cell.setting} (kept {share_kept(cell)})" for cell in lossy]:
        yield Remark(
            f"Unconverged runs {MEANING}, so their values may be far off: {first_few(places)}.",
            "Truncate less, or measure the error with `runbench accuracy`.",
        )


def _with_comparable_values(cells: list[Cell]) -> list[Cell]:
    """Paring changes the value on purpose, and across methods equal settings mean nothing."""
    comparable = [cell for cell in cells if propagates_by_threshold(cell.record)]
    return [cell for cell in comparable if cell.value is not None and not cell.record.pare]


def _study_by_any_operation(cell: Cell) -> Key:
    """All operations give the same value, if their settings, such as the picture, are the same."""
    settings = tuple(getattr(cell.record, name) or None for name in _OPERATION_SETTINGS)
    return table_key(cell.record), settings


def _final_value(cell: Cell) -> float:
    return cell.value or 0.0


class _Extremes(NamedTuple):
    """The cells with the lowest and the highest final value."""

    lowest: Cell
    highest: Cell

    @property
    def agree(self) -> bool:
        return same_value(_final_value(self.lowest), _final_value(self.highest))

    @property
    def gap(self) -> float:
        return _final_value(self.highest) - _final_value(self.lowest)

    def __str__(self) -> str:
        names = f"{self.lowest.series.name} against {self.highest.series.name}"
        if self.lowest.record.request:  # whose runs are at many thresholds
            names += f", {self.lowest.setting.phrase}"
        return f"{self.gap:.1e} at {size_and_place(self.lowest)} ({names})"


def _engines_disagree(cells: list[Cell]) -> Iterator[Remark]:
    """Times at equal thresholds compare only if the gap is small, so it is stated unless the errors are known."""
    unjudged = [cell for cell in cells if not (cell.record.request and cell.record.reference)]
    for study in group(_with_comparable_values(unjudged), _study_by_any_operation).values():
        gaps = []
        for same_size in group(study, lambda cell: cell.record.size).values():
            by_place = group(same_size, lambda cell: problem_key(cell.record)).values()
            if extremes := list(filter(None, map(_extremes_at_tightest_shared_threshold, by_place))):
                gaps.append(max(extremes, key=lambda each: each.gap))
        if not gaps:
            continue
        message = f"Largest disagreement in final value on {study_title(study[0])}: {'; '.join(map(str, gaps))}."
        if not all(gap.agree for gap in gaps) and not all(cell.record.request for cell in study):
            yield Remark(
                f"{message} Equal thresholds are not equal accuracy.", "Rank engines with `runbench accuracy`."
            )
        else:
            yield Remark(message)


def _extremes_at_tightest_shared_threshold(cells: list[Cell]) -> _Extremes | None:
    """Engines should agree best at the tightest threshold that two of them ran."""
    by_tightness = group(cells, lambda cell: tightness(cell.record))
    for level in sorted(by_tightness, reverse=True):
        rivals = sorted({cell.series: cell for cell in by_tightness[level]}.values(), key=_final_value)
        if len(rivals) > 1:
            return _Extremes(rivals[0], rivals[-1])
    return None


def _term_counts_differ(cells: list[Cell]) -> Iterator[Remark]:
    """Engines that declare one truncation rule should keep the same terms on the same work."""
    declared = [cell for cell in cells if cell.terms and cell.record.rule_declared]
    mismatches = []
    for rivals in by_work(declared):
        for same_rule in group(rivals, lambda cell: cell.record.rule).values():
            fewest = min(same_rule, key=lambda cell: cell.terms or 0)
            most = max(same_rule, key=lambda cell: cell.terms or 0)
            if fewest.terms != most.terms:
                mismatches.append(f"{where(most)} has {most.terms:,} and {fewest.series.name} {fewest.terms:,}")
    if mismatches:
        yield Remark(
            f"Term counts differ between engines that claim the same rule: {first_few(mismatches)}. "
            "Clifford angles leave dead terms in some engines; otherwise they are doing different work.",
            "Run `runbench verify`.",
        )


def _run_by_any_operation(cell: Cell) -> Key:
    return _study_by_any_operation(cell), work_key(cell.record, any_operation=True), cell.series


def _operations_disagree(cells: list[Cell]) -> Iterator[Remark]:
    """Each operation of an engine should give the value that its own propagation gives."""
    operations = [cell for cell in _with_comparable_values(cells) if cell.record.operation]
    mismatches = []
    for peers in group(operations, _run_by_any_operation).values():
        values = {cell.record.operation: _final_value(cell) for cell in peers}
        expected = values.get("propagate")
        if expected is None:
            continue
        for operation, value in values.items():
            if not same_value(value, expected):
                mismatches.append(
                    f"{where(peers[0])} gives {value:.10g} by {operation} and {expected:.10g} by propagate"
                )
    if mismatches:
        yield Remark(
            f"Operations disagree: {first_few(mismatches)}. A threshold may cut a graph differently.",
            "Check with --atol 0.",
        )
