"""The methods paragraph and the caveats, written from the records."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.gathering import by_series_across_studies
from runbench.groups import group
from runbench.records.schema import Machine, Record
from runbench.work.keys import work_key


def listing(items: Iterable[str]) -> str:
    """Such as "a, b and c", with each item once."""
    distinct = list(dict.fromkeys(items))
    if len(distinct) < 2:
        return "".join(distinct)
    return f"{', '.join(distinct[:-1])} and {distinct[-1]}"


def caveats(cells: Sequence[Cell]) -> list[str]:
    """Each caveat that the records carry, once, with the series that it applies to."""
    names_by_caveat = defaultdict(list)
    for cell in cells:
        for record in cell.records:
            for caveat in record.caveats:
                names_by_caveat[caveat].append(cell.series.plain_name)
    return [f"{listing(names)}: {caveat}." for caveat, names in names_by_caveat.items()]


def methods(cells: Sequence[Cell]) -> str:
    """runbench's method is claimed only for what runbench measured."""
    measured = [cell for cell in cells if cell.last_step]
    if not measured:
        return "No point finished a step."
    own = [cell for cell in measured if cell.record.runbench_version]
    imported = [cell.series.plain_name for cell in measured if not cell.record.runbench_version]

    sentences = list(_own_methods(own)) if own else []
    if imported:
        sentences.append(
            f"Results for {listing(imported)} were imported from another harness, which ran each point once."
        )
    return " ".join(sentences)


def _own_methods(cells: list[Cell]) -> Iterator[str]:
    records = [record for cell in cells for record in cell.records if record.steps]
    yield _setting(records)
    yield f"The engines were {listing(map(_engine, by_series_across_studies(cells)))}."
    yield _truncation_rules(cells)
    if all(record.gate == "passed" for record in records):
        yield "Before it was timed, each engine reproduced an exact result with truncation off."
    if moved := [cell for cell in cells if cell.record.cliffords == "moved"]:
        longest = units.duration(max(cell.record.cliffords_s or 0 for cell in moved))
        yield (
            f"For {listing(cell.series.name for cell in moved)}, Clifford gates were moved out of the circuit "
            f"exactly, which took at most {longest} and is not included in the times."
        )
    yield from _measuring(records)
    yield _repeats(cells, records)


def _setting(records: list[Record]) -> str:
    versions = listing(record.runbench_version or "" for record in records)
    machines = {record.machine.key: record.machine for record in records}
    places = "; and on ".join(map(_machine, machines.values()))
    return f"Measurements were made with runbench {versions} on {places}."


def _machine(machine: Machine) -> str:
    words = machine.key
    if machine.memory_bytes:
        words += f", {units.memory(machine.memory_bytes)} of memory"
    if machine.system:
        words += f" ({machine.system})"
    return words


def _engine(cells: list[Cell]) -> str:
    """One series with its version and thread counts."""
    name = cells[0].series.name
    version = cells[0].record.engine_version or ""
    if version not in name:  # a label, too, may spell it out already
        name += f" {version}"
    counts = sorted({cell.threads or 1 for cell in cells})
    noun = "thread" if counts == [1] else "threads"
    return f"{name} ({listing(map(str, counts))} {noun})"


def _truncation_rules(cells: list[Cell]) -> str:
    rules = []
    for rule, members in group(cells, lambda cell: cell.record.rule).items():
        names = listing(cell.series.name for cell in members)
        rules.append(f"{names}: {rule}")
    return f"They truncate as follows. {'. '.join(rules)}."


def _measuring(records: list[Record]) -> Iterator[str]:
    """Say how the points were kept apart, and how their time and memory were measured."""
    jobs = max(record.machine.jobs for record in records)
    sharing = "one at a time" if jobs == 1 else f"up to {jobs} side by side on separate cores"
    yield f"Each point ran in its own process, {sharing}."
    yield (
        "Time is the wall time of propagating and reading the expectation value, summed over steps; "
        "import, set-up and just-in-time compilation are excluded."
    )
    if any(record.operation for record in records):
        yield "Each operation was timed alone, after the work that it presupposes."
    sampled = sum(not record.memory_exact for record in records)
    if sampled < len(records):
        yield (
            "Memory is the kernel's resident high-water mark (VmHWM), reset before each step, "
            "and includes the interpreter and the engine's imports."
        )
    if sampled:
        yield f"For {units.plural(sampled, 'point')} resident memory was sampled from outside, which can miss peaks."
    if any(record.gpu for record in records):
        yield "Device memory is the GPU allocator's high-water mark."


def _repeats(cells: list[Cell], records: list[Record]) -> str:
    counts = [len(cell.records) for cell in cells]
    fewest, most = min(counts), max(counts)
    if most == 1:
        return "Each point was run once."
    if fewest == 1 and any(record.request for record in records):
        return (
            f"The runs that decide a ranking were repeated in turns, up to {most} times, and the others run once; "
            "figures are medians, and spreads span the smallest to the largest repeat."
        )
    times = f"{most} times" if fewest == most else f"{fewest} to {most} times"
    order = "with the engines interleaved" if _interleaved(records) else "not all in one interleaved run"
    return (
        f"Points were run {times}, {order}; figures are medians, and spreads span the smallest to the largest repeat."
    )


def _interleaved(records: list[Record]) -> bool:
    """Claimed only if one invocation made all the records of each piece of work."""
    return all(len({record.run_id for record in rivals}) == 1 for rivals in group(records, work_key).values())
