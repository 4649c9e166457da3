"""Errors and warnings that are meant for the user."""

from __future__ import annotations

import difflib
import warnings
from collections.abc import Iterable


class BadInput(ValueError):
    """Something that the user can put right. The message is one sentence; the exit status is 2."""


class BadOption(BadInput):
    """Bad input that belongs to one option, whether it came as a flag or as a key in a file."""

    def __init__(self, option: str, problem: str) -> None:
        super().__init__(f"--{option.replace('_', '-')}: {problem}")
        self.option = option
        self.problem = problem


class FailedMidway(RuntimeError):
    """Something went wrong after work had begun, so the exit status is 1 whatever the cause."""


class RunbenchWarning(UserWarning):
    """Something that the user should know, and that stops nothing."""


def warn(message: str) -> None:
    """Tell the user something that stops nothing."""
    warnings.warn(message, RunbenchWarning, stacklevel=2)


def unknown(kind: str, given: str, known: Iterable[str]) -> str:
    choices = list(known)
    close = difflib.get_close_matches(given.lower(), choices, n=1)
    advice = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices) or 'nothing'}"
    return f"unknown {kind} {given!r}; {advice}"
