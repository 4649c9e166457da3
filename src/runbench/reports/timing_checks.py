"""Doubts about how runs were measured, as opposed to their values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.grouping import by_study, ladder_key, table_key
from runbench.analysis.series import FAULT_MARK, OTHER_PROBLEM_MARK
from runbench.analysis.titles import describe, size_name
from runbench.groups import group
from runbench.reports.mentions import first_few, study_title, where
from runbench.text import Remark
from runbench.verdict.leads import least_share_of_a_core, was_starved

_PLATEAU = 1.001  # term counts within this factor have not grown
_SERIAL_BUSY_CORES = 1.15
_LOADED_CORES = 0.3
_NOISY_RANGE = 0.2  # of the median
_SHORTEST_JUDGED_S = 0.25  # below this, ticks and scheduling blur both busy cores and spread


def timing_checks(finished: list[Cell]) -> list[Remark]:
    return [
        *_serial_engines(finished),
        *_idle_threads(finished),
        *_plateaus(finished),
        *_starved(finished),
        *_loaded_machine(finished),
        *_noisy_timings(finished),
    ]


def _serial_engines(cells: list[Cell]) -> Iterator[Remark]:
    """An engine that cannot use threads competes on fewer cores than were asked for."""
    names = []
    for cell in cells:
        given_several = (cell.record.threads_requested or 1) > 1
        if given_several and cell.record.threaded is False and not cell.series.gpu:
            names.append(cell.series.name)
    if names:
        yield Remark(
            f"Serial, though given several threads: {first_few(names)}. Such runs are recorded as one thread.",
            "Compare per core too.",
        )


def _idle_threads(cells: list[Cell]) -> Iterator[Remark]:
    """A threaded run that kept about one core per rank busy was not really threaded."""
    places = []
    for cell in cells:
        if cell.series.gpu or (cell.threads or 1) <= 1 or cell.seconds <= _SHORTEST_JUDGED_S:
            continue
        if cell.busy_cores and cell.busy_cores < _SERIAL_BUSY_CORES * cell.record.ranks:
            places.append(f"{where(cell)} kept {cell.busy_cores:.1f} of {cell.threads} busy")
    if places:
        yield Remark(
            f"Ran serially despite several threads: {first_few(places)}.",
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
    places = [f"{where(cell)} (Busy {least_share_of_a_core(cell):.2f})" for cell in cells if was_starved(cell)]
    if places:
        yield Remark(
            f"Starved of CPU, so that its time is too long: {first_few(places)}.",
            "Raise --repeats, or run again on a quiet machine, to a new --output.",
        )


def _loaded_machine(cells: list[Cell]) -> Iterator[Remark]:
    """Other work on the same cores during any one repeat casts doubt on the cell."""
    places = []
    for cell in cells:
        other_cores = max(record.machine.other_busy_cores or 0 for record in cell.records)
        if other_cores > _LOADED_CORES:
            places.append(f"{where(cell)} ({other_cores:.1f} cores)")
    if places:
        yield Remark(
            f"The machine was loaded with other work during {first_few(places)}.",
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
            places.append(f"{where(cell)} ({time_range / cell.time.median:.0%})")
    if places:
        yield Remark(
            f"Noisy timings, by the range of the repeats: {first_few(places)}.",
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
        yield f"Memory was sampled, not exact, for {first_few(sampled)}; peaks may be missed."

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
            yield f"Times from different machines do not compare. On {study_title(study[0])}, machine {listing}."
