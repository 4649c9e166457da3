"""Chooses the writer for a report's format."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.analysis.cells import competing, make_cells
from runbench.errors import BadOption, unknown
from runbench.records.schema import Record
from runbench.reports import bmf, data, latex, markdown, terminal
from runbench.reports.document import make_document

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


def render(records: Sequence[Record], form: str, target_error: float | None = None, width: int | None = None) -> bytes:
    if form not in FORMATS:
        raise BadOption("format", unknown("format", form, FORMATS))
    if form == "parquet":
        return data.as_parquet(records)
    if form == "csv":
        return data.as_csv(records).encode()
    if form == "bmf":
        return bmf.as_bmf(competing(make_cells(records))).encode()
    document = make_document(records, target_error)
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
