"""An engine has one colour and one marker everywhere. The colours are Okabe and Ito's, then Tol's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from runbench.analysis.series import Series
from runbench.errors import BadOption
from runbench.text import printable


class _Symbol(NamedTuple):
    """What tells an engine from the others."""

    colour: str
    marker: object  # as Matplotlib takes it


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
# For engines that are not built in, as the user's own is: strong colours, and shapes that no built-in one has.
_OTHER_COLOURS = (
    "#E6194B", "#3CB400", "#911EB4", "#F000C8", "#1F1FFF", "#FF5A00",
    "#8FA000", "#00A5B8", "#006400", "#000080", "#C000FF", "#FF4F81",
)  # fmt: skip
_OTHER_MARKERS = ((4, 1, 0), "d", (6, 1, 0), (3, 1, 0), (4, 1, 45), (8, 1, 0), (3, 1, 60), (5, 0, 36))
_OTHERS_EMPHASIS = {"linewidth": 1.8, "markersize": 6.5, "zorder": 2.5}
_HIGHLIGHTED = {"linewidth": 2.4, "zorder": 4}
_FADED = 0.45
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


def _symbol(series: Series) -> _Symbol:
    if series.outside_slot is None:
        return _ENGINES[series.engine]
    slot = series.outside_slot
    return _Symbol(_OTHER_COLOURS[slot % len(_OTHER_COLOURS)], _OTHER_MARKERS[slot % len(_OTHER_MARKERS)])


def colour(series: Series) -> str:
    return _symbol(series).colour


def tint(series: Series) -> dict[str, Any]:
    """For whatever else belongs to a series. The label is how `highlight` finds it."""
    return {"color": colour(series), "label": series.key}


def look(series: Series) -> dict[str, Any]:
    """Matplotlib's keywords for a series' line."""
    symbol = _symbol(series)
    stroke = _SIBLINGS[series.sibling % len(_SIBLINGS)]
    return {
        **tint(series),
        **({} if series.outside_slot is None else _OTHERS_EMPHASIS),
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
