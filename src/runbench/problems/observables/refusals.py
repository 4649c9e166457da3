"""How the readers refuse input."""

from __future__ import annotations

import reprlib

from runbench.limits import MAX_OBSERVABLE_TERMS


class Unreadable(Exception):
    """A cause and its fix, to which `read_observable` adds the file and the line."""

    def __init__(self, problem: str, option: str = "observable") -> None:
        super().__init__(problem)
        self.option = option


def check_term_count(count: int) -> None:
    if count > MAX_OBSERVABLE_TERMS:
        raise Unreadable(f"it has more than the limit of {MAX_OBSERVABLE_TERMS:,} terms")


def shown(value: object) -> str:
    """A piece of the input, short enough for a message."""
    brief = reprlib.Repr()
    brief.maxstring = 44
    brief.maxlevel = 2
    try:
        return brief.repr(value)
    except ValueError:  # Python will not print an integer of thousands of digits
        return "a huge number"
