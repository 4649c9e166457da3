"""One self-contained page that works offline."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from runbench.plots.drawing import draw
from runbench.plots.finished import FigureOptions
from runbench.records.schema import Record
from runbench.reports.document import Document
from runbench.reports.table import Number, text


def render(document: Document, records: Sequence[Record], target_error: float | None) -> str:
    figures = []
    for sheet in draw("all", records, FigureOptions(target_error=target_error)):
        sheet.write_image(image := io.BytesIO(), "svg")
        figures.append(
            {"title": sheet.title, "caption": sheet.caption, "svg": base64.b64encode(image.getvalue()).decode()}
        )
    environment = Environment(loader=PackageLoader("runbench.export"), autoescape=True, undefined=StrictUndefined)
    environment.filters["text"] = text
    environment.tests["measured"] = lambda entry: isinstance(entry, Number)
    return environment.get_template("report.html").render(document=document, figures=figures)
