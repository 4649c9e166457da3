"""Text on its way to a reader."""

from pathlib import Path
from typing import NamedTuple

STANDARD_OUTPUT = Path("-")


def printable(words: str) -> str:
    """One line, free of the control characters that steer a terminal or break a table."""
    if words.isprintable():
        return words
    return "".join(c if c.isprintable() or c == "\N{NO-BREAK SPACE}" else " " for c in words)


class Remark(NamedTuple):
    """What the records show, and what the user might do about it. A paper has use only for the first."""

    fact: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.fact} {self.advice}".rstrip()
