"""Chooses the writer for a report's format."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence

from runbench.analysis.gathering import competing, make_cells
from runbench.errors import BadOption, unknown
from runbench.records.schema import Record
from runbench.reports import bmf, data, latex, markdown, terminal
from runbench.reports.document import Document, make_document
from runbench.reports.entries import amount_of, text
from runbench.reports.layout import Layout

FORMATS = ("table", "md", "latex", "html", "json", "csv", "parquet", "bmf")
BY_SUFFIX = {".txt": "table", ".tex": "latex"}
BY_SUFFIX |= {f".{form}": form for form in FORMATS if form not in BY_SUFFIX.values()}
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
        return _html(document, records, target_error).encode()
    if form == "table":
        return terminal.render(document, width).encode()
    if form == "md":
        return markdown.render(document).encode()
    if form == "latex":
        return latex.render(document).encode()
    return data.as_json(document).encode()


def _html(document: Document, records: Sequence[Record], target_error: float | None) -> str:
    """Write one self-contained page that works offline. Only this format waits for Matplotlib to load."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    from runbench.plots.drawing import draw
    from runbench.plots.finished import FigureOptions

    environment = Environment(loader=PackageLoader("runbench.export"), autoescape=True, undefined=StrictUndefined)
    environment.filters["text"] = text
    environment.tests["measured"] = lambda entry: amount_of(entry) is not None
    if document.layout.fragment:
        return environment.get_template("fragment.html").render(document=document)
    figures = []
    for figure in draw("all", records, FigureOptions(target_error=target_error)):
        image = io.BytesIO()
        figure.write_image(image, "svg")
        figures.append(
            {"title": figure.title, "caption": figure.caption, "svg": base64.b64encode(image.getvalue()).decode()}
        )
    return environment.get_template("report.html").render(document=document, figures=figures)
