"""The sum that a reader builds, and the checks that every observable must pass."""

from __future__ import annotations

import cmath

from runbench.limits import MAX_OBSERVABLE_TERMS
from runbench.problems.observables.algebra import Expansion
from runbench.problems.observables.observable import Observable
from runbench.problems.observables.refusals import Unreadable, check_term_count, shown
from runbench.problems.observables.register import Register
from runbench.problems.observables.strings import String, Strings, spell

_MOST_NUMBER_OPERATORS = 12  # a product of k of them is 2^k Majorana strings
_ROUNDING_OF_OWN = 1e-9  # an imaginary part is rounding below this share of its own real part,
_ROUNDING_OF_LARGEST = 1e-12  # or below this share of the largest, whose cancellations it may be left from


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

    def add(self, string: String, coefficient: complex) -> None:
        self._count += 1
        check_term_count(self._count)
        total = self._sum.get(string, 0.0) + coefficient
        if not cmath.isfinite(total):
            raise Unreadable("a coefficient is not a finite number")
        self._sum[string] = total
        if coefficient.imag:
            self._imaginary_at[string] = self.line, self.entry
        if self.register.family == "majorana" and len(string[0]) > _MOST_NUMBER_OPERATORS:
            raise Unreadable(f"a term may multiply at most {_MOST_NUMBER_OPERATORS} occupation numbers")

    def finish(self) -> Observable:
        self._check_hermitian()
        self.line = self.entry = None
        kept = {string: total.real for string, total in self._sum.items() if total.real}
        if not any(sites for sites, _ in kept):
            raise Unreadable("it is empty or a constant, so there is nothing to propagate")
        if self.register.family == "majorana" and sum(2 ** len(modes) for modes, _ in kept) > MAX_OBSERVABLE_TERMS:
            raise Unreadable(f"it expands to more than the limit of {MAX_OBSERVABLE_TERMS:,} Majorana strings")
        return Observable.from_sum(kept, self.register.family)

    def _check_hermitian(self) -> None:
        """Once equal strings are summed, no imaginary part may be left beyond rounding."""
        if not self._imaginary_at:
            return
        largest = max((abs(total.real) for (sites, _), total in self._sum.items() if sites), default=0.0)
        for string, place in self._imaginary_at.items():
            total = self._sum[string]
            if abs(total.imag) > max(_ROUNDING_OF_OWN * abs(total.real), _ROUNDING_OF_LARGEST * largest):
                self.line, self.entry = place
                raise Unreadable(
                    f"{shown(spell(*string) or 'I')} has the coefficient {total}, so the operator is not Hermitian; "
                    "give real coefficients"
                )
