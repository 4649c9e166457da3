"""A comparison as a table, Markdown or JSON."""

from __future__ import annotations

import json
from dataclasses import asdict

from runbench.regression.comparison import METRICS, CellVerdict, Comparison
from runbench.regression.statistics import Estimate
from runbench.reports import markdown, terminal
from runbench.reports.columns import Row
from runbench.reports.entries import Entry, Phrase
from runbench.reports.table import Table


def _ratio(estimate: Estimate | None) -> Entry:
    if estimate is None:
        return None
    words = f"{estimate.ratio:.3f}"
    if estimate.low and estimate.high:
        words += f" ({estimate.low:.3g} to {estimate.high:.3g})"
    return Phrase((words,), estimate.ratio)


def _row(cell: CellVerdict) -> Row:
    row: Row = {"Cell": cell.cell}
    for metric in METRICS:
        row[metric.name.capitalize()] = _ratio(cell.figures.get(metric.name))
    row["Repeats"] = None
    if time := cell.figures.get("time"):
        row["Repeats"] = f"{time.repeats} paired" if time.paired else str(time.repeats)
    row["Verdict"] = f"{cell.verdict}: {cell.detail}" if cell.detail else cell.verdict
    return row


def render(comparison: Comparison, form: str, width: int | None) -> str:
    if form == "json":
        return json.dumps({"verdict": comparison.verdict} | asdict(comparison)) + "\n"
    limit = "strict rule" if comparison.strict else f"limit {comparison.max_ratio:g}"
    table = Table.of(f"Candidate over baseline: median ratio and its interval ({limit})", map(_row, comparison.cells))
    if form == "md":
        return markdown.page(f"**Verdict: {comparison.verdict}**", markdown.table(table))
    return f"Verdict: {comparison.verdict}\n\n{terminal.table(table, width)}\n"
