"""Which panels a figure gets, and what a caption calls them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from runbench.reports.prose import listing

_IN_CAPTION = {"time": "runtime", "memory": "peak memory", "device": "device memory"}


class NoPanels(Exception):
    """The figure has none of the panels that the user chose."""

    def __init__(self, available: Sequence[str]) -> None:
        self.available = list(dict.fromkeys(map(_panel_kind, available)))


def _panel_kind(name: str) -> str:
    """Several of one kind are told apart after a colon."""
    return name.partition(":")[0]


def chosen_panels(usual: Sequence[str], on_request: Sequence[str], wanted: Sequence[str]) -> list[str]:
    chosen = [name for kind in dict.fromkeys(wanted) for name in (*usual, *on_request) if _panel_kind(name) == kind]
    if wanted and not chosen:
        raise NoPanels([*usual, *on_request])
    return chosen or list(usual)


def quantities_of(panels: Iterable[str]) -> str:
    return listing(_IN_CAPTION.get(kind, kind) for kind in map(_panel_kind, panels))
