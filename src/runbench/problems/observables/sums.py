"""The one grammar of written sums: ours, OpenFermion's, PennyLane's and Cirq's.

A sum is terms joined by +, - or a new line. A term is a product of numbers, strings and sums in parentheses.
The last rules here keep a coefficient that stands after or above its string from being read as a constant.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NoReturn

from runbench.limits import MAX_OBSERVABLE_TERMS, MAX_QUBITS
from runbench.problems.observables.algebra import Sum, expanded_count, read_bracket
from runbench.problems.observables.observable import Reading
from runbench.problems.observables.parts import IDENTITY, Unreadable, check_term_count, coefficient
from runbench.problems.observables.tokens import TOKEN, Gap, library_string, names_cirq_qubit

_DEEPEST = 100  # parentheses
_MOST_TOKENS = 2 * MAX_QUBITS  # in one term
_LINE_WITH_TERM = re.compile(r"\w[^\n]*")
_LINE_END = re.compile(r"[^\S\n]*+(?:\n|\Z)")
_THREE_DECIMALS = re.compile(r"\.\d{3}j?\)?\*[IXYZ]")
_ROUNDED = (
    "Cirq prints a PauliSum with three decimals and leaves out smaller terms; cirq.to_json or repr of it is exact"
)
FIX = "put a coefficient first, as in '-0.5*Z0 Z1', and a true constant before all terms, as in '-0.5 + Z0 Z1'"


def read_sum(text: str, reading: Reading) -> None:
    if text.count("\n") >= MAX_OBSERVABLE_TERMS:  # too many lines are refused without parsing them
        check_term_count(sum(1 for _ in _LINE_WITH_TERM.finditer(text)))
    parser = _Parser(text, reading)
    for term in parser.read_terms(depth=0):
        reading.line = term.line
        for string, weight in parser.expand(term):
            reading.add(string, weight)
    if parser.met_cirq_qubit and _THREE_DECIMALS.search(text):
        reading.warning = _ROUNDED


class _Parser:
    """Reads the tokens of one text, once, from left to right."""

    def __init__(self, text: str, reading: Reading) -> None:
        self.met_cirq_qubit = False
        self._text = text
        self._reading = reading
        self._tokens: Iterator[re.Match[str]] = TOKEN.finditer(text)
        self._gap = cache(Gap.parse)
        self._line = 1
        self._term_count = 0
        self._met_parentheses = False
        reading.line = 1

    def read_terms(self, depth: int) -> list[WrittenTerm]:
        """The terms up to the closing parenthesis, or to the end of the text at depth 0."""
        terms: list[WrittenTerm] = []
        tokens_in_term = 0
        for match in self._tokens:
            kind = match.lastgroup or "other"
            gap = self._gap(match["gap"])
            if kind == "end" or kind == "close":
                self._check_ending(match, gap, depth, terms)
                break
            if gap.newlines:
                self._line += gap.newlines
                self._reading.line = self._line
            if not terms or self._starts_term(match, gap, terms[-1], depth):
                self._term_count += 1
                check_term_count(self._term_count)
                terms.append(WrittenTerm(self._line, gap, not terms or gap.newlines > 0, gap.sign, []))
                tokens_in_term = 0
            else:
                terms[-1].coefficient *= gap.sign
                terms[-1].has_star |= gap.multiplies
                tokens_in_term += 1
                if tokens_in_term > _MOST_TOKENS:
                    raise Unreadable(f"a term has more than the limit of {_MOST_TOKENS:,} factors")
            self._multiply(terms[-1], kind, match, gap, depth)
        check_constants(terms, self._reading)
        if self._met_parentheses:
            check_term_count(sum(expanded_count(term.factors) for term in terms))
        return terms

    def expand(self, term: WrittenTerm) -> Sum:
        if not term.factors:
            return [(IDENTITY, term.coefficient)]
        if len(term.factors) == 1 and len(term.factors[0]) == 1:
            string, weight = term.factors[0][0]
            return [(string, term.coefficient * weight)]
        return self._reading.expansion.product(term.coefficient, term.factors)

    def _starts_term(self, match: re.Match[str], gap: Gap, current: WrittenTerm, depth: int) -> bool:
        """A sign or a new line starts a term, except for the number that ends a line such as "ZZI -0.5"."""
        if gap.star_starts_line:
            if current.gap.operators == gap.operators == "*" and match.lastgroup == "sparse" and not depth:
                return True  # a list with bullets
            raise Unreadable("a line that starts with * may add or multiply; move the * to the end of the line above")
        if gap.multiplies:
            return False
        if gap.newlines:
            if depth and not gap.separates:
                raise Unreadable("lines within parentheses may add or multiply; start this one with + or @")
            return True
        if gap.attached and gap.spaced and current.dense and not current.has_number:
            label_leads = current.starts_line and not current.gap.operators
            is_number = match.lastgroup in ("real", "complex")
            return not (label_leads and is_number and _LINE_END.match(self._text, match.end()))
        return gap.separates

    def _multiply(self, term: WrittenTerm, kind: str, match: re.Match[str], gap: Gap, depth: int) -> None:
        token = match[kind]
        strings = self._reading.strings
        if kind == "weighted":
            _scale(term, float(match["number"]), gap)
            term.has_star |= match["star"] is not None
            kind, token = "sparse", match["string"]
        elif kind == "real" or kind == "complex":
            _scale(term, coefficient(token), gap)
            return
        elif kind == "other" or kind == "loose_complex":
            self._refuse(match)
        if term.factors and (term.dense or kind == "dense"):
            raise Unreadable("a dense label or a lone I cannot multiply another string; put + or - between terms")
        if kind == "sparse":
            term.factors.append(((strings.sparse(token), 1.0),))
        elif kind == "dense":
            term.factors.append(((strings.dense(token), 1.0),))
            term.dense = True
        elif kind == "fermions":
            term.factors.append(read_bracket(token, strings))
        elif kind == "open":
            term.factors.append(self._read_parentheses(depth + 1))
        else:
            term.factors.append(((library_string(kind, token, strings), 1.0),))
            self.met_cirq_qubit |= kind == "call" and names_cirq_qubit(token)

    def _read_parentheses(self, depth: int) -> Sum:
        if depth > _DEEPEST:
            raise Unreadable(f"parentheses are nested deeper than the limit of {_DEEPEST}")
        self._met_parentheses = True
        terms = self.read_terms(depth)
        if len(terms) == 1 and not terms[0].is_constant:
            self._term_count -= 1  # parentheses round one product add no term
        inner = [pair for term in terms for pair in self.expand(term)]
        # In (0.5 + 0.1*I), the I may be SymPy's imaginary unit, and (- 0.5) would slip past the rules for constants.
        if all(term.is_constant or term.dense for term in terms) and all(string == IDENTITY for string, _ in inner):
            raise Unreadable("these parentheses hold no operator; write a coefficient as in 0.5 or (0.5+0j)")
        return inner

    def _check_ending(self, match: re.Match[str], gap: Gap, depth: int, terms: list[WrittenTerm]) -> None:
        if gap.operators:
            raise Unreadable(f"nothing follows {gap.operators!r}; remove it, or add what was cut off")
        if match.lastgroup == "end" and depth:
            raise Unreadable("a parenthesis is not closed; add it, and whatever else was cut off")
        self._line += gap.newlines
        self._reading.line = self._line
        if match.lastgroup == "close" and not (depth and terms):
            self._refuse(match)

    def _refuse(self, match: re.Match[str]) -> NoReturn:
        start = match.end("gap")
        rest = self._text[start : start + 30].partition("\n")[0]
        if match.lastgroup == "loose_complex":
            raise Unreadable(f"{rest!r} may be one term or two; put a complex coefficient in parentheses")
        if rest.startswith(("...", "…")):
            raise Unreadable("'...' stands for terms that were left out; give them all")
        raise Unreadable(f"cannot read {rest!r}; write terms as in '0.7*X1 Y5 - 0.4*Y6'")


def _scale(term: WrittenTerm, number: complex, gap: Gap) -> None:
    """Without a *, a number may only lead its term or follow a dense label."""
    if not term.factors and not term.has_number:
        term.number_first = True
    elif not gap.multiplies and (term.has_number or not term.dense):
        raise Unreadable(f"no operator joins a number to what stands before it; {FIX}")
    term.coefficient *= number
    term.has_number = True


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
