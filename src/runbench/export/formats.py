"""Chooses the writer for a report's format."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.analysis.cells import competing
from runbench.analysis.gathering import make_cells
from runbench.errors import BadOption, unknown
from runbench.records.schema import Record
from runbench.reports import bmf, data, latex, markdown, terminal
from runbench.reports.document import make_document
from runbench.reports.layout import Layout

FORMATS = ("table", "md", "latex", "html", "json", "csv", "parquet", "bmf")
BY_SUFFIX = {
    ".txt": "table",
    ".tex": "latex",
    ".md": "md",
    ".html": "html",
    ".json": "json",
    ".csv": "csv",
    ".parquet": "parquet",
    ".bmf": "bmf",
}
_WITH_TABLES = ("table", "md", "latex", "html")
_TAKEN_BY = {"columns": (*_WITH_TABLES, "csv", "parquet"), "engines_as_columns": _WITH_TABLES, "fragment": _WITH_TABLES}


def render(
    records: Sequence[Record], form: str, target_error: float | None, width: int | None, layout: Layout
) -> bytes:
    if form not in FORMATS:
        raise BadOption("format", unknown("format", form, FORMATS))
    for option, forms in _TAKEN_BY.items():
        if getattr(layout, option) and form not in forms:
            raise BadOption(option, f"it is for the formats {', '.join(forms)}, and not for {form}")
    if form == "parquet":
        return data.as_parquet(records, layout.columns)
    if form == "csv":
        return data.as_csv(records, layout.columns).encode()
    if form == "bmf":
        return bmf.as_bmf(competing(make_cells(records))).encode()
    document = make_document(records, target_error, layout)
    if form == "html":
        from runbench.export import html  # here, since it loads Matplotlib

        return html.render(document, records, target_error).encode()
    if form == "table":
        return terminal.render(document, width).encode()
    if form == "md":
        return markdown.render(document).encode()
    if form == "latex":
        return latex.render(document).encode()
    return data.as_json(document).encode()
