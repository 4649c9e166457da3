"""The rules that keep a coefficient which stands after or above its string from being read as a constant."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import NoReturn

from runbench.problems.observables.algebra import Sum
from runbench.problems.observables.reading import Reading
from runbench.problems.observables.refusals import Unreadable
from runbench.problems.observables.tokens import Gap

FIX = "put a coefficient first, as in '-0.5*Z0 Z1', and a true constant before all terms, as in '-0.5 + Z0 Z1'"


@dataclass(slots=True)
class WrittenTerm:
    """One term of a sum, with what the rules need to know of how it was written."""

    line: int
    gap: Gap  # before it
    starts_line: bool
    coefficient: complex
    factors: list[Sum]  # strings, each as a sum of one, and sums in parentheses
    has_number: bool = False
    number_first: bool = False
    has_star: bool = False
    dense: bool = False

    @property
    def is_constant(self) -> bool:
        return not self.factors

    @property
    def is_bare(self) -> bool:
        """Whether it is a string with no coefficient before it."""
        return bool(self.factors) and not self.number_first


def check_constants(terms: list[WrittenTerm], reading: Reading) -> None:
    """Refuse a sum whose constants may have been meant as coefficients."""
    if all(term.factors for term in terms):
        return
    _check_attached_signs(terms, reading)
    _check_repeated_constants(terms, reading)
    _check_lone_numbers(terms, reading)


def _check_attached_signs(terms: list[WrittenTerm], reading: Reading) -> None:
    """In "Z0 Z1 -0.5", and in a row of such pairs, the sign belongs to the number and adds nothing."""
    awaits_coefficient = False
    for term in terms:
        signed_number = term.number_first and term.gap.attached and not term.starts_line
        if awaits_coefficient and signed_number and term.is_constant:
            _refuse(term, "a signed number follows a string, and may be its coefficient or a constant", reading)
        continues_row = awaits_coefficient and signed_number and not term.has_star
        awaits_coefficient = term.is_bare or continues_row


def _check_repeated_constants(terms: list[WrittenTerm], reading: Reading) -> None:
    """A sum needs one constant at most, so several that each follow a string look like a column of coefficients."""
    suspects = []
    for before, term in pairwise(terms):
        if before.is_constant or not term.is_constant:
            continue
        after_row_number = not before.has_star and term.gap.attached and not term.starts_line  # 1 Z0 Z1 -0.5
        if before.is_bare or after_row_number:
            suspects.append(term)
    if len(suspects) > 1:
        _refuse(suspects[0], "several numbers each follow a string, and may be coefficients or constants", reading)


def _check_lone_numbers(terms: list[WrittenTerm], reading: Reading) -> None:
    """Lone numbers that alternate with bare strings, or are as many as they, look like their coefficients."""
    shapes = "".join(map(_line_shape, terms, [*terms[1:], None]))
    if "n" not in shapes or "s" not in shapes:
        return
    alternate = "nn" not in shapes and "ss" not in shapes
    as_many = shapes.count("n") == shapes.count("s")
    if shapes.count("ns") > 1 or ("-" not in shapes and (alternate or as_many)):
        cause = "numbers and bare strings stand on lines of their own, so a number may be a coefficient or a constant"
        _refuse(terms[shapes.index("n")], cause, reading)


def _line_shape(term: WrittenTerm, following: WrittenTerm | None) -> str:
    """The letter n for a number alone on its line, s for a bare string alone on its line, and - for the rest."""
    alone = term.starts_line and (following is None or following.starts_line)
    plainly_added = term.gap.separates and not term.gap.attached
    if not alone or plainly_added:
        return "-"
    if term.is_constant:
        return "n"
    return "-" if term.has_number else "s"


def _refuse(term: WrittenTerm, cause: str, reading: Reading) -> NoReturn:
    reading.line = term.line
    raise Unreadable(f"{cause}; {FIX}")
