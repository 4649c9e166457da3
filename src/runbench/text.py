"""Text on its way to a reader or a record: printable, and free of credentials."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

STANDARD_OUTPUT = Path("-")
_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASS|_PW|_PAT$|CRED|KEY|AUTH|COOKIE|JWT|PROXY|URL|URI$|DSN", re.IGNORECASE)
_URL_LOGIN = re.compile(r"(?<=://)[^/\s@]+(?=@)")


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


def without_secrets(text: str) -> str:
    """An engine may print its environment, and records get published."""
    for name, value in sorted(os.environ.items(), key=lambda pair: -len(pair[1])):
        if len(value) >= 6 and _SECRET_NAME.search(name):
            text = text.replace(value, f"<{name}>")
        elif value and name in text:
            text = re.sub(rf"\b({re.escape(name)}\W{{1,5}}){re.escape(value)}", r"\1<hidden>", text)
    return _URL_LOGIN.sub("<hidden>", text).encode(errors="replace").decode()
