"""One self-contained page that works offline."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from runbench.plots.drawing import draw
from runbench.plots.finished import FigureOptions, FinishedFigure
from runbench.records.schema import Record
from runbench.reports.document import Document
from runbench.reports.entries import amount_of, text


class _EmbeddedFigure(NamedTuple):
    """A figure as the page's template takes it."""

    title: str
    caption: str
    svg: str  # in Base64


def _embedded(figure: FinishedFigure) -> _EmbeddedFigure:
    image = io.BytesIO()
    figure.write_image(image, "svg")
    return _EmbeddedFigure(figure.title, figure.caption, base64.b64encode(image.getvalue()).decode())


def render(document: Document, records: Sequence[Record], target_error: float | None) -> str:
    options = FigureOptions(target_error=target_error)
    figures = [] if document.layout.fragment else list(map(_embedded, draw("all", records, options)))
    environment = Environment(loader=PackageLoader("runbench.export"), autoescape=True, undefined=StrictUndefined)
    environment.filters["text"] = text
    environment.tests["measured"] = lambda entry: amount_of(entry) is not None
    template = "fragment.html" if document.layout.fragment else "report.html"
    return environment.get_template(template).render(document=document, figures=figures)
