"""Reports for programs: JSON, CSV and Parquet."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from runbench.analysis.cells import Cell
from runbench.errors import BadOption
from runbench.records.rows import rows
from runbench.records.schema import Record
from runbench.reports import columns
from runbench.reports.columns import as_data
from runbench.reports.document import Document
from runbench.reports.layout import plain_name, require_columns
from runbench.reports.tables import relative_costs
from runbench.verdict.evidence import Testimony
from runbench.verdict.leaderboard import Leaderboard, Score
from runbench.verdict.questions import Question, known_errors
from runbench.verdict.ranking import Outcome, Ranking
from runbench.work.fields import PROBLEM_FIELDS, values_of

JsonObject = dict[str, object]

_ENGINE_FIELDS = ("engine", "variant", "engine_version", "rule", "fault")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_json(document: Document) -> str:
    report = {
        "leaderboards": list(map(_leaderboard, document.boards)),
        "answers": list(map(str, document.answers)),
        "results": _results(document),
        "accuracy": [_question(question) for question in document.questions if question.is_race],
        "checks": list(map(str, document.caveats)),
        "methods": document.methods,
        "commands": document.commands,
    }
    return json.dumps(report) + "\n"


def _leaderboard(board: Leaderboard) -> JsonObject:
    return {"machine": board.machine, "problems": len(board.contests), "engines": list(map(_score, board.scores))}


def _score(score: Score) -> JsonObject:
    return {"engine": score.entrant.engine, **as_data(score, columns.SCORES)}


def _results(document: Document) -> list[JsonObject]:
    costs = relative_costs(document.cells)
    errors = known_errors(document.questions)
    results = []
    for cell in document.cells:
        result = _cell(cell)
        result[columns.RATIO.key], result[columns.PER_CORE.key] = costs.get(cell, (None, None))
        result[columns.ERROR.key] = errors.get(cell)
        results.append(result)
    return results


def _cell(cell: Cell) -> JsonObject:
    engine = {name: getattr(cell.record, name) for name in _ENGINE_FIELDS}
    return {
        **engine,
        **values_of(cell.record),
        **as_data(cell, [*columns.RESULTS, columns.REPEATS]),
        "machine": cell.record.machine.key,
        "detail": cell.failure.detail if cell.failure else None,
        "last_step": cell.last_step,
        "memory_exact": cell.memory_exact,
        "progress": cell.progress and asdict(cell.progress),
        "cliffords": cell.record.cliffords,
        "other_problem": cell.record.other_problem,
    }


def _question(question: Question) -> JsonObject:
    """There is no ranking across machines, so `ranking` is then empty and `machines` has one for each."""
    reference = question.reference
    machines = list(map(_ranking, question.rankings))
    unranked: JsonObject = {"status": question.status, "ranking": [], "winner": None, "doubts": {}}
    cheapest: dict[str, JsonObject | None] = {}
    for series, outcome, run, bracket in (each for ranking in question.rankings for each in ranking.standings):
        cheapest[series.name] = None
        if outcome is Outcome.SOLVED and bracket:
            error = question.errors.of(run) if question.errors.is_resolved(run) else None
            figures = {columns.ERROR.key: error, columns.SLACK.key: _finite(bracket.slack)}
            cheapest[series.name] = _cell(run) | figures
    ties = [ranking.leaders for ranking in question.rankings if len(ranking.leaders) > 1]
    return {
        **values_of(question.record, PROBLEM_FIELDS),
        "cutoff": question.record.cutoff,
        "reference": reference.kind,
        "source": reference.source,
        "reference_values": dict(reference.values) or None,
        "uncertainty": _finite(reference.uncertainty),
        "evidence": list(map(_evidence, reference.evidence)),
        "decided": reference.is_sure and all(each.status != "provisional" for each in question.rankings),
        "steps": question.steps,
        "target_error": question.target,
        **(machines[0] if len(machines) == 1 else unranked | {"machines": machines}),
        "too_close": [run.series.name for leaders in ties for run in leaders],
        "cheapest": cheapest,
    }


def _ranking(ranking: Ranking) -> JsonObject:
    return {
        "machine": ranking.machine,
        "status": ranking.status,
        "ranking": [run.series.name for run in ranking.order],
        "winner": ranking.winner and ranking.winner.series.name,
        "doubts": {doubt.name.lower(): [series.name for series in own] for doubt, own in ranking.doubts.items()},
    }


def _evidence(testimony: Testimony) -> JsonObject:
    record = testimony.tightest.record
    return {
        **{name: getattr(record, name) for name in ("engine", "variant", "method", "truncates", "truncated_by")},
        "settings": [run.setting.value for run in testimony.runs],
        "drift": _finite(testimony.drift),
        "bound": _finite(testimony.bound),
        "lost_norm": testimony.lost_norm,
        "uncertainty": _finite(testimony.own_error),
        "shortfall": testimony.shortfall.value if testimony.shortfall and testimony.bound == math.inf else None,
    }


def _finite(amount: float) -> float | None:
    return amount if math.isfinite(amount) else None


def _chosen_rows(records: Sequence[Record], names: Sequence[str]) -> list[dict[str, Any]]:
    table = rows(records)
    if not names or not table:
        return table
    require_columns(names, list(table[0]))
    by_name = {plain_name(column): column for column in table[0]}
    chosen = [by_name[plain_name(column)] for column in names]
    return [{column: row[column] for column in chosen} for row in table]


def as_csv(records: Sequence[Record], names: Sequence[str]) -> str:
    table = _chosen_rows(records, names)
    output = io.StringIO()
    writer = csv.writer(output)
    if table:
        writer.writerow(table[0].keys())
    for row in table:
        writer.writerow([_never_a_formula(entry) for entry in row.values()])
    return output.getvalue()


def _never_a_formula(entry: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(entry, str) and entry.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{entry}"
    return entry


def as_parquet(records: Sequence[Record], names: Sequence[str]) -> bytes:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise BadOption("format", "Parquet needs pyarrow; get it with: pip install pyarrow") from None
    output = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(_chosen_rows(records, names)), output)
    return output.getvalue()
