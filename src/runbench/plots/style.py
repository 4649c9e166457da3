"""An engine has one colour and one marker everywhere. The colours are Okabe and Ito's, then Tol's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from runbench.analysis.series import Series
from runbench.errors import BadOption
from runbench.text import printable

# A colour and a marker.
_ENGINES = {
    "monoprop": ("#0072B2", "o"),
    "ppvm": ("#E69F00", "s"),
    "qiskit": ("#CC79A7", "^"),
    "juliapp": ("#009E73", "D"),
    "juliamp": ("#882255", "p"),
    "cupauliprop": ("#D55E00", "X"),
    "paulistrings": ("#56B4E9", "v"),
    "propaq": ("#000000", "P"),
    "fastfermion": ("#8C510A", "H"),
    "statevector": ("#5E3C99", "*"),
    "mps": ("#44AA99", "<"),
    "peps": ("#B2182B", ">"),
    "mpo": ("#999933", "h"),
}
# For engines that are not built in, as the user's own is: strong colours, and shapes that no built-in one has.
_OTHER_COLOURS = (
    "#E6194B", "#3CB400", "#911EB4", "#F000C8", "#1F1FFF", "#FF5A00",
    "#8FA000", "#00A5B8", "#006400", "#000080", "#C000FF", "#FF4F81",
)  # fmt: skip
_OTHER_MARKERS = ((4, 1, 0), "d", (6, 1, 0), (3, 1, 0), (4, 1, 45), (8, 1, 0), (3, 1, 60), (5, 0, 36))
_OTHERS_EMPHASIS = {"linewidth": 1.8, "markersize": 6.5, "zorder": 2.5}
_HIGHLIGHTED = {"linewidth": 2.4, "zorder": 4}
_HOLLOW = {"linestyle": "none", "fillstyle": "full", "markersize": 6, "zorder": 3}
_FADED = 0.45
# The series of one engine differ in their line, and in the part of their marker that is filled.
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


def _symbol(series: Series) -> tuple[str, object]:
    if series.outside_slot is None:
        return _ENGINES[series.engine]
    slot = series.outside_slot
    return (_OTHER_COLOURS[slot % len(_OTHER_COLOURS)], _OTHER_MARKERS[slot % len(_OTHER_MARKERS)])


def colour(series: Series) -> str:
    return _symbol(series)[0]


def tint(series: Series) -> dict[str, Any]:
    """For whatever else belongs to a series. The label is how `highlight` finds it."""
    return {"color": colour(series), "label": series.key}


def look(series: Series) -> dict[str, Any]:
    """Matplotlib's keywords for a series' line."""
    _, marker = _symbol(series)
    line, fill = _SIBLINGS[series.sibling % len(_SIBLINGS)]
    return {
        **tint(series),
        **({} if series.outside_slot is None else _OTHERS_EMPHASIS),
        "marker": marker,
        "linestyle": "-." if series.gpu and not series.sibling else line,
        "fillstyle": fill,
        "markerfacecoloralt": "white",
    }


def hollow(series: Series, face: str = "white") -> dict[str, Any]:
    return look(series) | _HOLLOW | {"markerfacecolor": face}


def highlight(artists: Iterable[Artist], chosen: Set[str], others: Set[str]) -> None:
    """Brings the series with the chosen keys to the front, and fades the others."""
    for artist in artists:
        if artist.get_label() in others:
            artist.set_alpha(_FADED * (artist.get_alpha() or 1))
        elif artist.get_label() in chosen and isinstance(artist, Line2D):
            artist.set(**_HIGHLIGHTED)


def literal(words: str) -> str:
    """Keeps Matplotlib from reading a formula into it."""
    return printable(words).replace("$", r"\$")
