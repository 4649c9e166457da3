"""Cross-checks: what a careful referee would ask about these records."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.gathering import by_work
from runbench.analysis.grouping import by_study, ladder_key, problem_key, table_key
from runbench.analysis.series import FAULT_MARK, OTHER_PROBLEM_MARK
from runbench.analysis.titles import describe, place_name, size_name
from runbench.groups import group
from runbench.reports.unconverged import MEANING, is_unconverged, share_kept
from runbench.text import Remark
from runbench.verdict.evidence import same_value
from runbench.verdict.leads import least_share_of_a_core, was_starved
from runbench.work.declaration import Role
from runbench.work.fields import identifying
from runbench.work.keys import Key, tightness, work_key
from runbench.work.truncation import propagates_by_threshold
from runbench.work.wording import KEPT_NUMBERING, dropped_qubits

_PLATEAU = 1.001  # term counts within this factor have not grown
_SERIAL_BUSY_CORES = 1.15
_LOADED_CORES = 0.3
_NOISY_RANGE = 0.2  # of the median
_SHORTEST_JUDGED_S = 0.25  # below this, ticks and scheduling blur both busy cores and spread
_MOST_NAMED = 3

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
        *_serial_engines(finished),
        *_idle_threads(finished),
        *_plateaus(finished),
        *_starved(finished),
        *_loaded_machine(finished),
        *_noisy_timings(finished),
        *map(Remark, measurement_caveats(cells)),
        *_dropped_qubits(cells),
    ]
    return list(dict.fromkeys(messages))


def _dropped_qubits(cells: Sequence[Cell]) -> Iterator[Remark]:
    for cell in cells:
        if cell.record.register_qubits:
            yield Remark(dropped_qubits(cell.record), KEPT_NUMBERING)


def _first_few(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    listing = "; ".join(distinct[:_MOST_NAMED])
    if len(distinct) > _MOST_NAMED:
        listing += f"; and {len(distinct) - _MOST_NAMED} more"
    return listing


def _where(cell: Cell) -> str:
    return f"{cell.series.name} at {_size_and_place(cell)}"


def _size_and_place(cell: Cell) -> str:
    return ", ".join(filter(None, (f"size {size_name(cell.record)}", place_name(cell.record))))


def _study_title(cell: Cell) -> str:
    return describe(cell.record, size=False, atol=False, task=False, along=cell.record.sweep_axes)


def _is_below_threshold(cell: Cell) -> bool:
    return cell.value is not None and abs(cell.value) < (cell.record.atol or 0)


def _repeats_disagree(cells: Sequence[Cell]) -> Iterator[Remark]:
    """An engine gives the same values every time, unless it samples or has a fault."""
    places = []
    for cell in cells:
        values = [cell.at(step, "value") for step in cell.step_numbers] if cell.value_range else []
        if not all(same_value(value.low, value.high) for value in values if value):
            places.append(f"{_where(cell)}, {cell.setting} (by {cell.value_range:.1e})")
    if places:
        yield Remark(
            f"Repeats of one point disagree in value: {_first_few(places)}. The error is that of the worst repeat.",
            "Unless the engine samples at random, it or its driver has a fault.",
        )


def _lost_everything(cells: list[Cell]) -> Iterator[Remark]:
    """A run that has truncated everything away is quick for no good reason. `accuracy` shows its error instead."""
    places = [_where(cell) for cell in cells if _is_below_threshold(cell) and not cell.record.request]
    if places:
        yield Remark(
            f"The final value is below the threshold for {_first_few(places)}. Unless the true value is that small, "
            "truncation has removed everything and the time means nothing.",
            "Lower --atol.",
        )


def _unconverged(cells: list[Cell]) -> Iterator[Remark]:
    """Name the runs that lost much of their norm. A search tries such settings on purpose, so it is left out."""
    lossy = [cell for cell in cells if is_unconverged(cell) and not cell.record.request]
    if places := [f"{_where(cell)}, {cell.setting} (kept {share_kept(cell)})" for cell in lossy]:
        yield Remark(
            f"Unconverged runs {MEANING}, so their values may be far off: {_first_few(places)}.",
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
        return f"{self.gap:.1e} at {_size_and_place(self.lowest)} ({names})"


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
        message = f"Largest disagreement in final value on {_study_title(study[0])}: {'; '.join(map(str, gaps))}."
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
                mismatches.append(f"{_where(most)} has {most.terms:,} and {fewest.series.name} {fewest.terms:,}")
    if mismatches:
        yield Remark(
            f"Term counts differ between engines that claim the same rule: {_first_few(mismatches)}. "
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
                    f"{_where(peers[0])} gives {value:.10g} by {operation} and {expected:.10g} by propagate"
                )
    if mismatches:
        yield Remark(
            f"Operations disagree: {_first_few(mismatches)}. A threshold may cut a graph differently.",
            "Check with --atol 0.",
        )


def _serial_engines(cells: list[Cell]) -> Iterator[Remark]:
    """An engine that cannot use threads competes on fewer cores than were asked for."""
    names = []
    for cell in cells:
        given_several = (cell.record.threads_requested or 1) > 1
        if given_several and cell.record.threaded is False and not cell.series.gpu:
            names.append(cell.series.name)
    if names:
        yield Remark(
            f"Serial, though given several threads: {_first_few(names)}. Such runs are recorded as one thread.",
            "Compare per core too.",
        )


def _idle_threads(cells: list[Cell]) -> Iterator[Remark]:
    """A threaded run that kept about one core per rank busy was not really threaded."""
    places = []
    for cell in cells:
        if cell.series.gpu or (cell.threads or 1) <= 1 or cell.seconds <= _SHORTEST_JUDGED_S:
            continue
        if cell.busy_cores and cell.busy_cores < _SERIAL_BUSY_CORES * cell.record.ranks:
            places.append(f"{_where(cell)} kept {cell.busy_cores:.1f} of {cell.threads} busy")
    if places:
        yield Remark(
            f"Ran serially despite several threads: {_first_few(places)}.",
            "Check the affinity mask, or quote one thread.",
        )


def _plateaus(cells: list[Cell]) -> Iterator[Remark]:
    """Once the light cone fits inside the system, a larger size is no harder. One series is enough to show it."""
    told = set()  # one value of a sweep is enough too
    for ladder in group(cells, lambda cell: ladder_key(cell.record)).values():
        if ladder[0].record.sweep_axes and table_key(ladder[0].record) in told:
            continue
        for members in group(ladder, lambda cell: cell.series).values():
            start = _plateau_start(members)
            if start:
                told.add(table_key(start.record))
                yield Remark(
                    f"The term count has stopped growing with size from {size_name(start.record)} on "
                    f"({describe(start.record, size=False)}): larger sizes only add idle qubits.",
                    "Raise --steps to measure a harder problem.",
                )
                break


def _plateau_start(cells: list[Cell]) -> Cell | None:
    """The smallest size from which the term count stays level all the way to the largest."""
    one_per_size = {cell.record.num_qubits: cell for cell in cells if cell.terms}
    rungs = list(one_per_size.values())
    start = None
    for index in reversed(range(len(rungs) - 1)):
        terms, next_terms = rungs[index].terms or 0, rungs[index + 1].terms or 0
        if not terms / _PLATEAU < next_terms < terms * _PLATEAU:
            break
        start = rungs[index]
    return start


def _starved(cells: list[Cell]) -> Iterator[Remark]:
    """The CPU clock is exact, so this shows in a run of any length."""
    places = [f"{_where(cell)} (Busy {least_share_of_a_core(cell):.2f})" for cell in cells if was_starved(cell)]
    if places:
        yield Remark(
            f"Starved of CPU, so that its time is too long: {_first_few(places)}.",
            "Raise --repeats, or run again on a quiet machine, to a new --output.",
        )


def _loaded_machine(cells: list[Cell]) -> Iterator[Remark]:
    """Other work on the same cores during any one repeat casts doubt on the cell."""
    places = []
    for cell in cells:
        other_cores = max(record.machine.other_busy_cores or 0 for record in cell.records)
        if other_cores > _LOADED_CORES:
            places.append(f"{_where(cell)} ({other_cores:.1f} cores)")
    if places:
        yield Remark(
            f"The machine was loaded with other work during {_first_few(places)}.",
            "Run again on a quiet machine, to a new --output.",
        )


def _noisy_timings(cells: list[Cell]) -> Iterator[Remark]:
    """Repeats that lie far apart make a poor median."""
    places = []
    for cell in cells:
        if cell.time is None or cell.time.median <= _SHORTEST_JUDGED_S:
            continue
        time_range = cell.time.high - cell.time.low
        if time_range > _NOISY_RANGE * cell.time.median:
            places.append(f"{_where(cell)} ({time_range / cell.time.median:.0%})")
    if places:
        yield Remark(
            f"Noisy timings, by the range of the repeats: {_first_few(places)}.",
            "Raise --repeats, or use a quieter machine.",
        )


def measurement_caveats(cells: Sequence[Cell], faults: bool = True, other_problems: bool = True) -> Iterator[str]:
    """How the measuring itself limits a comparison. Figures carry these too. The flags explain the two marks."""
    measured = [cell for cell in cells if cell.last_step]
    for series in sorted({cell.series for cell in measured if faults and cell.series.fault}):
        yield f"{FAULT_MARK} {series.plain_name} has a known driver fault: {series.fault}."
    for series in sorted({cell.series for cell in measured if other_problems and cell.series.other_problem}):
        yield f"{OTHER_PROBLEM_MARK} {series.plain_name} solves a different problem: {series.other_problem}."

    jobs = max((cell.record.machine.jobs for cell in measured), default=1)
    if jobs > 1:
        yield f"Up to {units.plural(jobs, 'point')} shared the machine, which can slow them."

    sampled = [cell.series.name for cell in measured if not cell.memory_exact]
    if sampled:
        yield f"Memory was sampled, not exact, for {_first_few(sampled)}; peaks may be missed."

    on_gpu = [cell.series.gpu for cell in measured]
    if any(on_gpu) and not all(on_gpu):
        yield "GPU engines ran on different hardware from the rest."

    gpus = {cell.record.machine.gpu for cell in measured if cell.series.gpu}
    if len(gpus) > 1:
        listing = "; ".join(sorted(gpu or "an unknown GPU" for gpu in gpus))
        yield f"Times from different GPUs do not compare. These come from: {listing}."

    yield from _mixed_machines(cells)


def _mixed_machines(cells: Sequence[Cell]) -> Iterator[str]:
    """Spells out the machine numbers in the names of a study's series."""
    for study in by_study(cells, lambda cell: cell.record):
        machines = sorted({cell.record.machine.key for cell in study if not cell.series.gpu})
        if len(machines) > 1:
            listing = "; ".join(f"{number} is {key}" for number, key in enumerate(machines, start=1))
            yield f"Times from different machines do not compare. On {_study_title(study[0])}, machine {listing}."
