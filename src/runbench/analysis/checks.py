"""Cross-checks: what a careful referee would ask about these records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.grouping import ladder_key, study_key, work_key
from runbench.analysis.titles import describe, size_name
from runbench.groups import group

_PLATEAU = 1.001
_SERIAL_BUSY_CORES = 1.15
_LOADED_CORES = 0.3
_NOISY_RANGE = 0.2
_SHORTEST_JUDGED_S = 0.25  # below this, ticks and scheduling blur both busy cores and spread
_MOST_NAMED = 3


def same_value(one: float, other: float) -> bool:
    return abs(one - other) <= 1e-9 + 1e-7 * max(abs(one), abs(other))


def cross_checks(cells: Sequence[Cell]) -> list[str]:
    finished = [cell for cell in cells if cell.complete]
    checks = (_emptied, _disagreement, _rule_mismatch, _energy_mismatch, _idle_threads, _plateau, _noise)
    return list(dict.fromkeys([*(found for check in checks for found in check(finished)), *conditions_of(cells)]))


def _some(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    return "; ".join(names[:_MOST_NAMED]) + (f"; and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")


def _where(cell: Cell) -> str:
    return f"{cell.series.name} at size {size_name(cell.record)}"


def _disagreement(cells: list[Cell]) -> Iterator[str]:
    comparable = [cell for cell in cells if cell.value is not None and not cell.record.pare]
    for study in group(comparable, lambda cell: (study_key(cell.record), cell.record.picture)).values():
        extremes = []
        for size in group(study, lambda cell: cell.record.size).values():
            races = group(size, lambda cell: cell.record.atol or 0).items()
            if contested := {atol: race for atol, race in races if len({cell.series for cell in race}) > 1}:
                race = sorted(contested[min(contested)], key=lambda cell: cell.value or 0)
                extremes.append((race[0], race[-1], (race[-1].value or 0) - (race[0].value or 0)))
        if all(same_value(low.value or 0, high.value or 0) for low, high, _ in extremes):
            advice = ""
        else:
            advice = " Equal thresholds are not equal accuracy: rank engines with `runbench accuracy`."
        gaps = [
            f"{gap:.1e} at size {size_name(low.record)} ({low.series.name} against {high.series.name})"
            for low, high, gap in extremes
        ]
        if gaps:
            subject = describe(study[0].record, size=False, atol=False, task=False)
            yield f"Largest disagreement in final value on {subject}: {'; '.join(gaps)}.{advice}"


def _emptied(cells: list[Cell]) -> Iterator[str]:
    if emptied := [_where(cell) for cell in cells if cell.lost_everything]:
        yield (
            f"The final value is below the threshold for {_some(emptied)}. Unless the true value is that small, "
            "truncation has removed everything and the time means nothing: lower --atol."
        )


def _rule_mismatch(cells: list[Cell]) -> Iterator[str]:
    ruled = [cell for cell in cells if cell.terms and not (cell.record.rule or "undeclared").startswith("undeclared")]
    found = []
    for peers in group(ruled, lambda cell: (work_key(cell.record), cell.record.rule)).values():
        fewest, most = min(peers, key=lambda cell: cell.terms or 0), max(peers, key=lambda cell: cell.terms or 0)
        if fewest.terms != most.terms:
            found.append(f"{_where(most)} has {most.terms:,} and {fewest.series.name} {fewest.terms:,}")
    if found:
        yield (
            f"Term counts differ between engines that claim the same rule: {_some(found)}. Clifford angles leave "
            "dead terms in some engines; otherwise they are doing different work, so run `runbench verify`."
        )


def _energy_mismatch(cells: list[Cell]) -> Iterator[str]:
    timed = [cell for cell in cells if cell.record.operation and not cell.record.pare and cell.value is not None]
    found = []
    for peers in group(
        timed, lambda c: (study_key(c.record), c.record.size, c.record.atol, c.record.picture, c.series)
    ).values():
        values = {cell.record.operation: cell.value or 0.0 for cell in peers}
        if "propagate" in values:
            found += [
                f"{_where(peers[0])} gives {value:.10g} by {operation} and {values['propagate']:.10g} by propagate"
                for operation, value in values.items()
                if not same_value(value, values["propagate"])
            ]
    if found:
        yield f"Operations disagree: {_some(found)}. A threshold may cut a graph differently; check with --atol 0."


def _idle_threads(cells: list[Cell]) -> Iterator[str]:
    asked = [cell for cell in cells if cell.record.threaded is False and (cell.record.threads_requested or 1) > 1]
    if names := [cell.series.name for cell in asked if not cell.series.gpu]:
        yield (
            f"Serial, though given several threads: {_some(names)}. "
            "Such runs are recorded as one thread; compare per core too."
        )
    idle = [
        f"{_where(cell)} kept {cell.busy_cores:.1f} of {cell.threads} busy"
        for cell in cells
        if (cell.threads or 1) > 1 and cell.busy_cores and cell.seconds > _SHORTEST_JUDGED_S
        if cell.busy_cores < _SERIAL_BUSY_CORES * cell.record.ranks and not cell.series.gpu
    ]
    if idle:
        yield f"Ran serially despite several threads: {_some(idle)}. Check the affinity mask, or quote one thread."


def _plateau(cells: list[Cell]) -> Iterator[str]:
    for ladder in group(cells, lambda cell: ladder_key(cell.record)).values():
        for members in group(ladder, lambda cell: cell.series).values():
            rungs = list({cell.record.num_qubits: cell for cell in members if cell.terms}.values())
            flat = [(a.terms or 0) / _PLATEAU < (b.terms or 0) < (a.terms or 0) * _PLATEAU for a, b in pairwise(rungs)]
            if flat and flat[-1]:
                start = rungs[max((index + 1 for index, still in enumerate(flat) if not still), default=0)]
                yield (
                    f"The term count has stopped growing with size from {size_name(start.record)} on "
                    f"({describe(start.record, size=False)}): larger sizes only add idle qubits. "
                    "Raise --steps to measure a harder problem."
                )
                break


def _noise(cells: list[Cell]) -> Iterator[str]:
    loaded = [
        f"{_where(cell)} ({others:.1f} cores)"
        for cell in cells
        if (others := max(record.machine.other_busy_cores or 0 for record in cell.records)) > _LOADED_CORES
    ]
    if loaded:
        yield (
            f"The machine was loaded with other work during {_some(loaded)}. "
            "Run again on a quiet machine, to a new --output."
        )
    noisy = [
        f"{_where(cell)} ({(time.high - time.low) / time.median:.0%})"
        for cell in cells
        if (time := cell.time)
        and time.median > _SHORTEST_JUDGED_S
        and time.high - time.low > _NOISY_RANGE * time.median
    ]
    if noisy:
        yield f"Noisy timings, by the range of the repeats: {_some(noisy)}. Raise --repeats, or use a quieter machine."


def conditions_of(cells: Sequence[Cell]) -> Iterator[str]:
    """How the measuring itself limits a comparison. Figures carry these too."""
    measured = [cell for cell in cells if cell.last_step]
    for series in sorted({cell.series for cell in measured if cell.series.fault}):
        yield f"† {series.name.removesuffix(' †')} has a known driver fault: {series.fault}."
    if jobs := max((cell.record.machine.jobs for cell in measured), default=1) - 1:
        yield f"Up to {units.plural(jobs + 1, 'point')} shared the machine (--jobs), which can slow them."
    if sampled := [cell.series.name for cell in measured if not cell.memory_exact]:
        yield f"Memory was sampled, not exact, for {_some(sampled)}; peaks may be missed."
    if any(cell.series.gpu for cell in measured) and not all(cell.series.gpu for cell in measured):
        yield "GPU engines ran on different hardware from the rest."
    for study in group(cells, lambda cell: study_key(cell.record)).values():
        if len(machines := sorted({cell.record.machine.key for cell in study if not cell.series.gpu})) > 1:
            listing = "; ".join(f"{number} is {key}" for number, key in enumerate(machines, start=1))
            subject = describe(study[0].record, size=False, atol=False, task=False)
            yield f"Times from different machines do not compare. On {subject}, machine {listing}."
