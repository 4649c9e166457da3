"""The table of columns. One row gives a column's heading, value, format and traits, and every format reads it."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cache, partial
from typing import Any, Generic, TypeVar

from runbench import units
from runbench.analysis.cells import Cell, Spread, median_of
from runbench.analysis.titles import size_name, task_name
from runbench.records.schema import Record
from runbench.reports import entries
from runbench.reports.entries import Ending, Entry, Number, Phrase, Prose, memory, seconds, spelled, times
from runbench.reports.unconverged import MEANING, is_unconverged, kept_norm
from runbench.verdict.leaderboard import Score
from runbench.verdict.ranking import Outcome
from runbench.work.truncation import Setting

Source = TypeVar("Source")


def _digits(form: str, mark: str = "") -> Callable[[float], Entry]:
    return partial(entries.number, form=form, mark=mark)


_WHOLE = _digits("d")


@dataclass(frozen=True, eq=False)
class Column(Generic[Source]):
    """All that any format knows of a column. One with no `value` is filled by the code that makes its table."""

    name: str
    value: Callable[[Source], Value] | None = None
    form: Callable[[float], Entry] = _WHOLE
    _: KW_ONLY
    key: str = ""  # in JSON
    data: Callable[[Source], object] | None = None  # its value in JSON, where that is not the one in tables
    detail: str = ""  # ends the heading, and is never broken across lines
    note: str = ""  # on how to read it
    note_leads: bool = False  # its note comes before those of other columns
    names_row: bool = False  # together with the columns before it
    is_parameter: bool = False  # so a paper heads it with a symbol
    is_ending: bool = False  # it says how a run ended
    is_usual: bool = False  # shown by default when engines are columns
    is_kept: bool = False  # whichever columns are chosen, since the others mislead without it
    is_idle_on_one_thread: bool = False
    for_diagnosis: bool = False  # a paper has it only on request
    wraps: bool = False  # on a narrow screen
    leaves_screen: int = 0  # its turn to give way on a narrow screen; 0 is never
    leaves_page: int = 0  # the same on a narrow page
    in_title: Callable[[Any], str | None] | None = None  # the words for an entry that every row has

    @property
    def heading(self) -> str:
        return f"{self.name}, {self.detail}" if self.detail else self.name

    def entry(self, value: Value) -> Entry:
        """Format an amount, or the median of repeats. Anything else is an entry already."""
        if isinstance(value, Spread):
            return self.form(value.median)
        return self.form(value) if isinstance(value, int | float) else value


Value = Entry | Spread | float
Row = dict[Column[Any] | str, Value]  # a string heads a column that has no traits


def row_of(source: Source, columns: Iterable[Column[Source]]) -> Row:
    return {column: column.value(source) if column.value else None for column in columns}


def as_data(source: Source, columns: Iterable[Column[Source]]) -> dict[str, object]:
    """Return the values of the columns that have a JSON key."""
    data = {}
    for column in columns:
        if column.key and (read := column.data or column.value):
            value = read(source)
            data[column.key] = value._asdict() if isinstance(value, Spread) else value
    return data


def ending(cell: Cell) -> Ending:
    """Say how a cell ended: how many repeats finished if some did not, or how far an unfinished cell got."""
    words = cell.status.replace("_", " ")
    finished = len(cell.finished_records)
    if cell.complete and finished < len(cell.records):
        words += f" in {finished} of {len(cell.records)}"
    elif cell.progress and cell.progress.share_of_gates:
        words += f" after {units.percent(cell.progress.share_of_gates)} of step {cell.progress.step}"
    elif not cell.complete and cell.last_step:
        words += f" after step {cell.last_step}"
    return Ending(words, finished=cell.status == "ok", partly=0 < finished < len(cell.records))


def terms_shown(cell: Cell) -> int | None:
    """Return the terms at the last finished step or, with no such step, when the run was last seen."""
    return cell.progress.terms if cell.progress and not cell.last_step else cell.terms


def _size(cell: Cell) -> Number:
    return Number(size_name(cell.record), cell.record.num_qubits, is_formula=len(cell.record.shape) == 2)


def _operation(cell: Cell) -> Prose | None:
    name = task_name(cell.record)
    return Prose(name) if name else None


def _process_peak(cell: Cell) -> Entry:
    if not cell.record.operation:
        return None
    exact = all(record.process_memory_exact for record in cell.records if record.steps)
    return memory(median_of(cell.process_memory), exact)


def _counted(noun: str) -> Callable[[Number], str]:
    return lambda count: units.plural(int(count.amount), noun)


# fmt: off
OfCell = Column[Cell]
SIZE = OfCell("Size", _size, in_title=lambda size: f"size {size}")
CIRCUIT = OfCell("Circuit", lambda cell: cell.record.circuit if cell.record.ladder else None)
OPERATION = OfCell("Operation", _operation, in_title=str)
PROBLEM = OfCell("Problem", wraps=True)
CAUSE = OfCell("Cause")

# The table of runs, and `results` in JSON. A row has a name only if other code refers to it.
RESULTS = [
    ENGINE := OfCell("Engine", lambda cell: cell.series, key="series", data=lambda cell: cell.series.name,
                     names_row=True),
    THREADS := OfCell("Threads", lambda cell: cell.threads, names_row=True, leaves_screen=7,
                      in_title=_counted("thread")),
    TIME := OfCell("Time", lambda cell: cell.time, seconds, key="time_s", is_usual=True),
    SPREAD := OfCell("Spread", lambda cell: entries.spread(cell.time)),
    RATIO := OfCell("Ratio", form=times, key="ratio", for_diagnosis=True, leaves_screen=6),
    PER_CORE := OfCell("Per core", form=times, key="per_core_ratio", for_diagnosis=True, leaves_screen=1,
                       is_idle_on_one_thread=True),
    BUSY := OfCell("Busy", lambda cell: cell.busy_cores, _digits(".1f"), key="busy_cores", for_diagnosis=True,
                   leaves_screen=4, is_idle_on_one_thread=True),
    MEMORY := OfCell("Memory", lambda cell: memory(median_of(cell.memory), cell.memory_exact),
                     key="peak_rss_bytes", data=lambda cell: cell.memory),
    OfCell("Baseline", lambda cell: median_of(cell.baseline_memory), memory, key="baseline_rss_bytes",
           for_diagnosis=True, leaves_screen=5),
    OfCell("Process peak", _process_peak, leaves_screen=2),
    DEVICE := OfCell("Device", lambda cell: median_of(cell.device_memory), memory, key="peak_device_bytes"),
    TERMS := OfCell("Terms", terms_shown, _digits(",.0f"), key="terms", data=lambda cell: cell.terms, leaves_page=3),
    # Engines are looked at more or less often, so a peak is only a lower bound.
    PEAK_TERMS := OfCell("Peak terms", lambda cell: cell.peak_terms, _digits(",", "≥"), key="peak_terms",
                         for_diagnosis=True),
    VALUE := OfCell("Value", lambda cell: cell.value, _digits(".8g"), key="value", leaves_screen=3, leaves_page=2),
    OfCell("Kept norm", key="kept_norm", data=kept_norm),
    UNCONVERGED := OfCell("Unconverged", key="unconverged", data=is_unconverged, is_usual=True,
                          is_kept=True, note=f"An unconverged run {MEANING}, so its value may be far off."),
    REFERENCE := OfCell("Reference"),
    ERROR := OfCell("Error", key="error", is_usual=True),
    STATUS := OfCell("Status", ending, key="status", data=lambda cell: cell.status, is_ending=True,
                     in_title=lambda entry: "all ok" if entries.succeeded(entry) else None),
]

# The tables of races and of their references have these too.
REPEATS = OfCell("Repeats", lambda cell: len(cell.finished_records), key="repeats", leaves_page=1,
                 in_title=_counted("repeat"))
SLACK = OfCell("Slack", form=times, key="slack", for_diagnosis=True)
RESULT = OfCell("Result", is_ending=True)
RUNS = OfCell("Runs", for_diagnosis=True)

# A leaderboard, and each of its `engines` in JSON.
OfScore = Column[Score]
_MEANS = (
    "Time and memory are geometric means of an engine's ratio to the best on each problem, over those that it solved. "
    "Means over different problems compare only roughly."
)
SCORES = [
    OfScore("Engine", lambda score: score.entrant, key="series", data=lambda score: score.entrant.name, names_row=True),
    SOLVED := OfScore("Solved", lambda score: score.outcomes[Outcome.SOLVED], key="solved", is_kept=True),
    WINS := OfScore("Wins", lambda score: score.wins, key="wins"),
    OfScore("Unsure", lambda score: score.unsure, key="unsure",
            note="A lead is unsure if it is too close to call, or a search has not ended."),
    OfScore("Time", lambda score: score.time, times, key="time_ratio", note=_MEANS, note_leads=True),
    OfScore("Memory", lambda score: score.memory, times, key="memory_ratio", note=_MEANS, note_leads=True),
    OfScore("Cannot run", lambda score: score.outcomes[Outcome.CANNOT_RUN], key="cannot_run"),
    UNFINISHED := OfScore("Did not finish", lambda score: score.outcomes[Outcome.UNFINISHED], key="unfinished",
                          is_kept=True),
    OfScore("Open", lambda score: score.outcomes[Outcome.OPEN], key="open",
            note="A problem is open if the engine was not entered or its search has not ended. That is in no mean, "
            "so such an engine's figures are provisional."),
    TIME_WITH_UNFINISHED := OfScore(
        "Time with unfinished", lambda score: score.time_with_unfinished, times, key="time_ratio_with_unfinished",
        note="Time with unfinished also counts what it did not finish, at the time limit or more.", note_leads=True),
]
# fmt: on


@cache
def named(name: str, detail: str = "", is_parameter: bool = False) -> Column[Any]:
    """Return the one column of this name that has no traits. It is never one of those above, whatever its name."""
    return Column(name, detail=detail, is_parameter=is_parameter)


def engine_column(name: str, threads: float | None, row: Row) -> Column[Any]:
    """Return a column for an engine's figures that the row does not have yet."""
    column = named(name, units.plural(int(threads), "thread") if threads else "")
    return engine_column(f"{column.heading} ", None, row) if column in row else column


def setting_entry(setting: Setting) -> Entry:
    return Phrase((f"{setting.noun} ", spelled(setting.number, setting.value))) if setting.value else str(setting)


def setting_column(setting: Setting, beside: Iterable[Setting]) -> Row:
    """Head a setting by its name, unless the table holds several kinds."""
    if any(other.name != setting.name for other in beside):
        return {"Setting": setting_entry(setting)}
    return {setting.noun.capitalize(): None if setting.value is None else spelled(setting.number, setting.value)}


def place_columns(record: Record) -> Row:
    """Say where a record lies in its sweep. A long name is in lower case, so that it never looks like one of ours."""
    row: Row = {}
    for axis in record.sweep_axes:
        name = axis.name if len(axis.name) < len(SIZE.name) else axis.name.lower()
        column = named(name, is_parameter=True)
        words, value = axis.number_in(record), axis.value_in(record)
        entry = Number(words, sys.float_info.max) if math.isinf(value) else spelled(words, value)
        row[f"{name} ({axis.field})" if column in row else column] = entry
    return row
