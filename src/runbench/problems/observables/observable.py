"""An observable that has been read and checked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, combinations
from operator import attrgetter

from runbench.problems.observables.strings import String, spell
from runbench_drivers.problem import Term, majorana_phase


@dataclass(frozen=True)
class Observable:
    """A real sum of Pauli strings, or of products of occupation numbers."""

    text: str  # the one spelling, which stored ids hash: it must never change
    sites: frozenset[int]
    _family: str = field(repr=False)
    _products: tuple[Term, ...] = field(repr=False, compare=False)

    @classmethod
    def from_sum(cls, coefficients: Mapping[String, float], family: str) -> Observable:
        """Order the terms by their sites and then by their letters, so that equal sums are spelled alike."""
        products = [Term(letters, sites, coefficient) for (sites, letters), coefficient in coefficients.items()]
        products.sort(key=attrgetter("letters"))
        products.sort(key=attrgetter("sites"))  # two stable sorts are quicker than one on nested tuples
        text = " ".join([_spell_term(*product) for product in products]).removeprefix("+ ")
        touched = frozenset(chain.from_iterable(sites for sites, _ in coefficients))
        return cls(text, touched, family, tuple(products))

    def terms(self) -> list[Term]:
        """The Pauli or Majorana strings that an engine is given."""
        if self._family == "pauli":
            return list(self._products)
        return _majorana_strings(self._products)


def _spell_term(letters: str, sites: tuple[int, ...], coefficient: float) -> str:
    sign = "-" if coefficient < 0 else "+"
    size = abs(coefficient)
    if not sites:
        return f"{sign} {size!r}"
    if size == 1:
        return f"{sign} {spell(sites, letters)}"
    return f"{sign} {size!r}*{spell(sites, letters)}"


def _majorana_strings(products: tuple[Term, ...]) -> list[Term]:
    """Each occupation number is (1 + i g g') / 2, where g and g' are its mode's Majorana operators."""
    strings: dict[tuple[int, ...], float] = defaultdict(float)
    for _, modes, coefficient in products:
        for count in range(len(modes) + 1):
            sign = (1j**count / majorana_phase(2 * count)).real
            for paired in combinations(modes, count):
                sites = tuple(site for mode in paired for site in (2 * mode, 2 * mode + 1))
                strings[sites] += sign * coefficient / 2 ** len(modes)
    return [Term("", sites, coefficient) for sites, coefficient in strings.items() if coefficient]
