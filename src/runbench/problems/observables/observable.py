"""An observable: the sum that a reader builds, the checks that it must pass, and its one spelling."""

from __future__ import annotations

import cmath
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from runbench.limits import MAX_OBSERVABLE_TERMS
from runbench.problems.observables.algebra import (
    MOST_MODES,
    Expansion,
    adjoint,
    changes_occupation,
    majorana_strings,
    spell_bracket,
)
from runbench.problems.observables.parts import Register, String, Strings, Unreadable, check_term_count, shown, spell
from runbench_drivers.problem import Term

_ROUNDING_OF_OWN = 1e-9  # an imaginary part is rounding below this share of its own real part,
_ROUNDING_OF_LARGEST = 1e-12  # or below this share of the largest, whose cancellations it may be left from


class _Product(NamedTuple):
    """Only one that creates or annihilates can have a complex coefficient."""

    letters: str
    sites: tuple[int, ...]
    coefficient: complex


@dataclass(frozen=True)
class Observable:
    """A Hermitian sum of Pauli strings, or of products of fermionic operators."""

    text: str  # the one spelling, which stored ids hash: it must never change
    sites: frozenset[int]
    _family: str = field(repr=False)
    _products: tuple[_Product, ...] = field(repr=False, compare=False)

    @classmethod
    def from_sum(cls, coefficients: Mapping[String, complex], family: str) -> Observable:
        """Order the terms by their sites and then by their letters, so that equal sums are spelled alike."""
        products = [_Product(letters, sites, coefficient) for (sites, letters), coefficient in coefficients.items()]
        products.sort(key=attrgetter("letters"))
        products.sort(key=attrgetter("sites"))  # two stable sorts are quicker than one on nested tuples
        text = " ".join([_spell_term(*product) for product in products]).removeprefix("+ ")
        touched = frozenset(chain.from_iterable(sites for sites, _ in coefficients))
        return cls(text, touched, family, tuple(products))

    @property
    def term_count(self) -> int:
        """As it is written, which for fermions is fewer than an engine is given."""
        return len(self._products)

    def terms(self) -> list[Term]:
        """The Pauli or Majorana strings that an engine is given."""
        if self._family == "pauli":
            return [Term(letters, sites, coefficient.real) for letters, sites, coefficient in self._products]
        strings: dict[tuple[int, ...], float] = defaultdict(float)
        for letters, modes, coefficient in self._products:
            for sites, weight in majorana_strings(modes, letters):
                strings[sites] += (coefficient * weight).real  # the imaginary parts cancel with the adjoint's
        return [Term("", sites, coefficient) for sites, coefficient in strings.items() if coefficient]


def _spell_term(letters: str, sites: tuple[int, ...], coefficient: complex) -> str:
    string = spell_bracket(sites, letters) if changes_occupation(letters) else spell(sites, letters)
    if coefficient.imag:
        return f"+ ({coefficient.real + 0.0!r}{coefficient.imag:+}j)*{string}"
    sign = "-" if coefficient.real < 0 else "+"
    size = abs(coefficient.real)
    if not sites:
        return f"{sign} {size!r}"
    if size == 1:
        return f"{sign} {string}"
    return f"{sign} {size!r}*{string}"


class Reading:
    """One observable on its way in: the terms so far, and the place that a refusal would name."""

    def __init__(self, register: Register, qubit_order: str | None) -> None:
        self.register = register
        self.strings = Strings(register, qubit_order)
        self.expansion = Expansion()
        self.line: int | None = None
        self.entry: int | None = None  # of a list or a dict, from 1
        self.warning: str | None = None  # given only if the observable is accepted
        self._count = 0
        self._sum: dict[String, complex] = {}
        self._imaginary_at: dict[String, tuple[int | None, int | None]] = {}
        self._needing_adjoint_at: dict[String, tuple[int | None, int | None]] = {}

    def add(self, string: String, coefficient: complex) -> None:
        self._count += 1
        check_term_count(self._count)
        total = self._sum.get(string, 0.0) + coefficient
        if not cmath.isfinite(total):
            raise Unreadable("a coefficient is not a finite number")
        self._sum[string] = total
        is_fermionic = self.register.family == "majorana"
        if is_fermionic and changes_occupation(string[1]):
            self._needing_adjoint_at[string] = self.line, self.entry
        elif coefficient.imag:
            self._imaginary_at[string] = self.line, self.entry
        if is_fermionic and len(string[0]) > MOST_MODES:
            raise Unreadable(f"a term may multiply at most {MOST_MODES} occupation numbers")

    def finish(self) -> Observable:
        self._check_hermitian()
        kept: dict[String, complex] = {string: total.real for string, total in self._sum.items() if total.real}
        for string in self._needing_adjoint_at:
            kept.pop(string, None)
            if coefficient := self._mean_with_adjoint(string):
                kept[string] = coefficient
        self.line = self.entry = None
        if not any(sites for sites, _ in kept):
            raise Unreadable("it is empty or a constant, so there is nothing to propagate")
        if self.register.family == "majorana" and sum(2 ** len(modes) for modes, _ in kept) > MAX_OBSERVABLE_TERMS:
            raise Unreadable(f"it expands to more than the limit of {MAX_OBSERVABLE_TERMS:,} Majorana strings")
        return Observable.from_sum(kept, self.register.family)

    def _mean_with_adjoint(self, string: String) -> complex:
        """The two must agree but for rounding. With their mean, the operator is Hermitian exactly."""
        other, sign = adjoint(string)
        own, mirrored = self._sum[string], sign * self._sum.get(other, 0.0).conjugate()
        if abs(own - mirrored) > max(_ROUNDING_OF_OWN * abs(own), _ROUNDING_OF_LARGEST * self._largest):
            self.line, self.entry = self._needing_adjoint_at[string]
            raise Unreadable(
                f"{spell_bracket(*string)} lacks its adjoint, or that has another coefficient, so the operator is not "
                "Hermitian; add its hermitian_conjugated, as in '[0^ 1] + [1^ 0]'"
            )
        return (own + mirrored) / 2 if other in self._sum else 0.0

    @cached_property
    def _largest(self) -> float:
        """Of the coefficients, once all have been added."""
        return max((abs(total) for (sites, _), total in self._sum.items() if sites), default=0.0)

    def _check_hermitian(self) -> None:
        """Once equal strings are summed, no imaginary part may be left beyond rounding."""
        for string, place in self._imaginary_at.items():
            total = self._sum[string]
            if abs(total.imag) > max(_ROUNDING_OF_OWN * abs(total.real), _ROUNDING_OF_LARGEST * self._largest):
                self.line, self.entry = place
                raise Unreadable(
                    f"{shown(spell(*string) or 'I')} has the coefficient {total}, so the operator is not Hermitian; "
                    "give real coefficients"
                )
