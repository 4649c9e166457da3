"""A comparison as a table, Markdown or JSON."""

from __future__ import annotations

import json
from dataclasses import asdict

from runbench.analysis.comparison import FIGURES, Comparison
from runbench.analysis.regression import Estimate
from runbench.reports import markdown, terminal
from runbench.reports.table import Entry, Number, Table


def _ratio(found: Estimate | None) -> Entry:
    if found is None:
        return None
    interval = f" ({found.low:.3g} to {found.high:.3g})" if found.low and found.high else ""
    return Number(f"{found.ratio:.3f}{interval}", found.ratio)


def _table(comparison: Comparison) -> Table:
    rows = []
    for cell in comparison.cells:
        time = cell.figures.get("time")
        rows.append(
            {"Cell": cell.cell}
            | {figure.capitalize(): _ratio(cell.figures.get(figure)) for figure in FIGURES}
            | {"Repeats": f"{time.repeats}{' paired' if time.paired else ''}" if time else None}
            | {"Verdict": f"{cell.verdict}: {cell.detail}" if cell.detail else cell.verdict}
        )
    limit = "strict rule" if comparison.strict else f"limit {comparison.max_ratio:g}"
    return Table.of(f"Candidate over baseline: median ratio and its interval ({limit})", rows)


def render(comparison: Comparison, form: str, width: int | None) -> str:
    if form == "json":
        return json.dumps({"verdict": comparison.verdict} | asdict(comparison)) + "\n"
    if form == "md":
        return markdown.page(f"**Verdict: {comparison.verdict}**", markdown.table(_table(comparison)))
    return f"{terminal.table(_table(comparison), width)}\n\nVerdict: {comparison.verdict}\n"
