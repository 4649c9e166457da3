"""The sentences of a report: the answer, and the methods paragraph."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from runbench import units
from runbench.analysis.accuracy import Assessment, lead
from runbench.analysis.cells import Cell, at_best_threads, by_series
from runbench.analysis.checks import same_value
from runbench.analysis.grouping import ladder_key, problem_key, work_key
from runbench.analysis.titles import describe, size_name
from runbench.groups import group
from runbench.records.schema import LIMITS


def answers(cells: Sequence[Cell], assessments: Sequence[Assessment]) -> list[str]:
    """Who is quickest, by how much, and at what accuracy."""
    found = [
        f"On {describe(each.cells[0].record, atol=False)}: {each.verdict()}"
        + (f" {each.basis()}" if each.truth.uncertainty < each.target else "")
        for each in assessments
    ]
    assessed = {problem_key(each.cells[0].record) for each in assessments}
    for tried in group(cells, lambda cell: ladder_key(cell.record)).values():
        sound = [cell for cell in at_best_threads(tried) if not cell.series.fault and cell.terms != 0]
        ladder = [cell for cell in sound if cell.complete and cell.time]
        if all(problem_key(cell.record) in assessed for cell in ladder):
            continue
        races = [race for race in group(ladder, lambda cell: cell.record.size).values() if len(race) > 1]
        if not races:
            continue
        race = sorted(races[-1], key=lambda cell: cell.seconds)
        best, second = race[:2]
        sentence = (
            f"On {describe(best.record)}: {best.series.name} is quickest, "
            f"in {units.duration(best.seconds)}; {lead(best, second)}."
        )
        if best.value is not None and second.value is not None:
            gap = (
                "agree to seven digits"
                if same_value(best.value, second.value)
                else f"differ by {abs(best.value - second.value):.1e}"
            )
            sentence += f" Their values {gap}."
        largest = ladder[-1].record
        stopped = [c for c in sound if c.record.size == largest.size and c.status in (*LIMITS, "skipped")]
        if stopped and largest.num_qubits > best.record.num_qubits:
            sentence += f" At {size_name(largest)}, {ladder[-1].series.name} alone finished within the limits."
        found.append(sentence)
    return found


def _listing(items: Iterable[str]) -> str:
    *rest, last = list(dict.fromkeys(items)) or [""]
    return f"{', '.join(rest)} and {last}" if rest else last


def caveats(cells: Sequence[Cell]) -> list[str]:
    """What the records say against themselves."""
    said = [
        (caveat, cell.series.name.removesuffix(" †")) for cell in cells for r in cell.records for caveat in r.caveats
    ]
    return [
        f"{_listing(name for _, name in pairs)}: {caveat}."
        for caveat, pairs in group(said, lambda pair: pair[0]).items()
    ]


def methods(cells: Sequence[Cell]) -> str:
    measured = [cell for cell in cells if cell.last_step]
    own = [cell for cell in measured if cell.record.runbench_version]
    imported = [cell.series.name.removesuffix(" †") for cell in measured if not cell.record.runbench_version]
    sentences = _own_methods(own) if own else []
    if imported:
        sentences.append(
            f"Results for {_listing(imported)} were imported from another harness, which ran each point once."
        )
    return " ".join(sentences) or "No point finished a step."


def _own_methods(cells: list[Cell]) -> list[str]:
    records = [record for cell in cells for record in cell.records if record.steps]
    machines = [
        f"{m.key}"
        + (f", {units.memory(m.memory_bytes)} of memory" if m.memory_bytes else "")
        + (f" ({m.system})" if m.system else "")
        for m in {record.machine.key: record.machine for record in records}.values()
    ]
    engines = []
    for members in by_series(cells):
        series = members[0].series
        counts = sorted({cell.threads or 1 for cell in members})
        threads = f"{_listing(map(str, counts))} thread{'' if counts == [1] else 's'}"
        version = members[0].record.engine_version or ""
        engines.append(f"{series.name}{'' if version in series.name else f' {version}'} ({threads})")
    rules = [
        f"{_listing(cell.series.name for cell in members)}: {rule}"
        for rule, members in group(cells, lambda cell: cell.record.rule).items()
    ]
    fewest, most = (pick(len(cell.records) for cell in cells) for pick in (min, max))
    repeats = f"{most} times" if fewest == most else f"{fewest} to {most} times"
    jobs = max(record.machine.jobs for record in records)
    sharing = "one at a time" if jobs == 1 else f"up to {jobs} side by side on separate cores"
    versions = _listing(record.runbench_version or "" for record in records)
    races = group(records, work_key).values()
    together = all(len({record.run_id for record in race}) == 1 for race in races)
    order = ", with the engines interleaved" if together else ", not all in one interleaved run"
    exact = sum(record.memory_exact for record in records)
    sentences = [
        f"Measurements were made with runbench {versions} on {'; and on '.join(machines)}.",
        f"The engines were {_listing(engines)}.",
        f"They truncate after each gate as follows. {'. '.join(rules)}.",
        all(record.gate == "passed" for record in records)
        and "Before it was timed, each engine reproduced an exact result with truncation off.",
        f"Each point ran in its own process, {sharing}.",
        "Time is the wall time of propagating and reading the expectation value, summed over steps; "
        "import, set-up and just-in-time compilation are excluded.",
        any(record.operation for record in records)
        and "Each operation was timed alone, after the work that it presupposes.",
        exact
        and "Memory is the kernel's resident high-water mark (VmHWM), reset before each step, "
        "and includes the interpreter and the engine's imports.",
        exact < len(records)
        and f"For {units.plural(len(records) - exact, 'point')} "
        "resident memory was sampled from outside, which can miss peaks.",
        any(record.gpu for record in records) and "Device memory is the GPU allocator's high-water mark.",
        "Each point was run once."
        if most == 1
        else f"Points were run {repeats}{order}; figures are medians, "
        "and spreads span the smallest to the largest repeat.",
    ]
    return [sentence for sentence in sentences if isinstance(sentence, str)]
