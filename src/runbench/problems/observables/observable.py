"""An observable that has been read and checked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from runbench.problems.observables.fermions import changes_occupation, majorana_strings, spell_bracket
from runbench.problems.observables.strings import String, spell
from runbench_drivers.problem import Term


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
