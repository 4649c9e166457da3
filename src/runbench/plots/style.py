"""An engine has one colour and one marker everywhere. The colours are Okabe and Ito's, then Tol's."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style

from runbench.analysis.series import Series
from runbench.errors import BadOption
from runbench.text import printable

_ENGINES = {
    "monoprop": ("#0072B2", "o"),
    "ppvm": ("#E69F00", "s"),
    "qiskit": ("#CC79A7", "^"),
    "juliapp": ("#009E73", "D"),
    "juliamp": ("#882255", "p"),
    "cupauliprop": ("#D55E00", "X"),
    "paulistrings": ("#56B4E9", "v"),
    "propaq": ("#000000", "P"),
}
_OTHER_COLOURS = ("#332288", "#999933", "#117733", "#AA4499", "#777777")
_OTHER_MARKERS = ("<", ">", "h", "d", "*", "8", "H")
_SIBLINGS = (
    ("-", "full"),
    ("--", "left"),
    ((0, (4, 1, 1, 1, 1, 1)), "top"),
    ((0, (7, 2)), "right"),
    ((0, (2, 1)), "bottom"),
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


def look(series: Series) -> dict[str, Any]:
    code = zlib.crc32(series.engine.encode())
    other = _OTHER_COLOURS[code % len(_OTHER_COLOURS)], _OTHER_MARKERS[code % len(_OTHER_MARKERS)]
    colour, marker = _ENGINES.get(series.engine, other)
    line, fill = _SIBLINGS[series.sibling % len(_SIBLINGS)]
    line = "-." if series.gpu and not series.sibling else line
    return {"color": colour, "marker": marker, "linestyle": line, "fillstyle": fill, "markerfacecoloralt": "white"}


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
