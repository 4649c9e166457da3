"""Text on its way to a terminal."""

from pathlib import Path

STANDARD_OUTPUT = Path("-")


def printable(words: str) -> str:
    """One line, free of the control characters that steer a terminal or break a table."""
    if words.isprintable():
        return words
    return "".join(c if c.isprintable() or c == "\N{NO-BREAK SPACE}" else " " for c in words)
