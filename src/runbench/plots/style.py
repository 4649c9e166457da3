"""An engine has one colour and one marker everywhere. The colours are Okabe and Ito's, then Tol's."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style

from runbench.analysis.series import Series
from runbench.errors import BadOption
from runbench.text import printable


class _Symbol(NamedTuple):
    """What tells an engine from the others."""

    colour: str
    marker: str


class _Stroke(NamedTuple):
    """What tells the series of one engine apart."""

    line: object  # a Matplotlib line style
    fill: str


_ENGINES = {
    "monoprop": _Symbol("#0072B2", "o"),
    "ppvm": _Symbol("#E69F00", "s"),
    "qiskit": _Symbol("#CC79A7", "^"),
    "juliapp": _Symbol("#009E73", "D"),
    "juliamp": _Symbol("#882255", "p"),
    "cupauliprop": _Symbol("#D55E00", "X"),
    "paulistrings": _Symbol("#56B4E9", "v"),
    "propaq": _Symbol("#000000", "P"),
    "fastfermion": _Symbol("#8C510A", "H"),
    "statevector": _Symbol("#5E3C99", "*"),
    "mps": _Symbol("#44AA99", "<"),
    "peps": _Symbol("#B2182B", ">"),
}
_OTHER_COLOURS = ("#332288", "#999933", "#117733", "#AA4499", "#777777")
_OTHER_MARKERS = ("<", ">", "h", "d", "*", "8", "H")
_SIBLINGS = (
    _Stroke("-", "full"),
    _Stroke("--", "left"),
    _Stroke((0, (4, 1, 1, 1, 1, 1)), "top"),
    _Stroke((0, (7, 2)), "right"),
    _Stroke((0, (2, 1)), "bottom"),
)

_BASE: dict[str, Any] = {
    "font.size": 8,
    "axes.titlesize": "medium",
    "figure.titlesize": "large",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "grid.color": "#e3e3e3",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "savefig.dpi": 220,
}
# Whatever the user's style says: embedded TrueType, repeatable files, and no TeX run over users' text.
_FIXED: dict[str, Any] = {"pdf.fonttype": 42, "svg.hashsalt": "runbench", "text.usetex": False, "text.parse_math": True}


@contextmanager
def styled(style: str | None) -> Iterator[None]:
    with matplotlib.style.context(["default", _BASE]):
        try:
            matplotlib.style.use([style or {}, _FIXED])
        except (OSError, UnicodeError):
            raise BadOption("style", f"{style!r} is neither a Matplotlib style nor a style file in UTF-8") from None
        yield


def _symbol(engine: str) -> _Symbol:
    """An engine that is not built in goes by a checksum of its name, so that it too looks the same everywhere."""
    if engine in _ENGINES:
        return _ENGINES[engine]
    checksum = zlib.crc32(engine.encode())
    return _Symbol(_OTHER_COLOURS[checksum % len(_OTHER_COLOURS)], _OTHER_MARKERS[checksum % len(_OTHER_MARKERS)])


def colour(series: Series) -> str:
    return _symbol(series.engine).colour


def look(series: Series) -> dict[str, Any]:
    """Matplotlib's keywords for a series' line."""
    symbol = _symbol(series.engine)
    stroke = _SIBLINGS[series.sibling % len(_SIBLINGS)]
    return {
        "color": symbol.colour,
        "marker": symbol.marker,
        "linestyle": "-." if series.gpu and not series.sibling else stroke.line,
        "fillstyle": stroke.fill,
        "markerfacecoloralt": "white",
    }


def hollow(series: Series, face: str = "white") -> dict[str, Any]:
    return look(series) | {
        "linestyle": "none",
        "fillstyle": "full",
        "markerfacecolor": face,
        "markersize": 6,
        "zorder": 3,
    }


def literal(words: str) -> str:
    """Keeps Matplotlib from reading a formula into it."""
    return printable(words).replace("$", r"\$")
