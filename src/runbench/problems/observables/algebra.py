"""Products of strings and of sums."""

from __future__ import annotations

import math
from collections.abc import Sequence

from runbench.limits import MAX_OBSERVABLE_TERMS
from runbench.problems.observables.fermions import changes_occupation
from runbench.problems.observables.refusals import Unreadable, check_term_count
from runbench.problems.observables.strings import String

Sum = Sequence[tuple[String, complex]]  # strings with their coefficients; equal strings are not yet merged

_THIRD_LETTER = {"XY": "Z", "YZ": "X", "ZX": "Y", "YX": "Z", "ZY": "X", "XZ": "Y"}
_CYCLIC = ("XY", "YZ", "ZX")
_MOST_FACTORS = 20 * MAX_OBSERVABLE_TERMS  # written out by all products together: some seconds of work


class Expansion:
    """Multiplies sums out, and refuses before the work if the result would be too large."""

    def __init__(self) -> None:
        self._factors = 0

    def product(self, coefficient: complex, sums: Sequence[Sum]) -> Sum:
        count = expanded_count(sums)
        if len(sums) > 1 and any(changes_occupation(letters) for terms in sums for (_, letters), _ in terms):
            raise Unreadable("put all the operators of a fermionic product in one bracket, as in [0^ 1 2^ 2]")
        if count > 1:
            longest = sum(max(len(sites) for (sites, _), _ in terms) for terms in sums)
            self._factors += count * (longest + len(sums))
        if self._factors > _MOST_FACTORS:
            raise Unreadable(f"multiplying it out takes more than the limit of {_MOST_FACTORS:,} factors")
        if len(sums) == 1:
            return [(string, coefficient * weight) for string, weight in sums[0]]
        return _multiply_out(coefficient, sums)


def expanded_count(sums: Sequence[Sum]) -> int:
    """How many terms a product of sums has, which must be within the limit."""
    count = math.prod(map(len, sums))
    check_term_count(count)
    return count


def _multiply_out(coefficient: complex, sums: Sequence[Sum]) -> Sum:
    partial: list[tuple[dict[int, str], complex]] = [({}, coefficient)]
    for terms in sums:
        longer = []
        for letter_at, weight in partial:
            for string, factor in terms:
                # Without the copy where nothing branches, a long product takes linear time.
                branch = letter_at.copy() if len(terms) > 1 else letter_at
                longer.append((branch, weight * factor * _multiply(branch, string)))
        partial = longer
    product = []
    for letter_at, weight in partial:
        sites = tuple(sorted(letter_at))
        product.append(((sites, "".join(map(letter_at.__getitem__, sites))), weight))
    return product


def _multiply(letter_at: dict[int, str], string: String) -> complex:
    """Multiply `letter_at` from the right in place, and return the phase: XY = iZ, XX = 1 and NN = N."""
    phase: complex = 1
    for site, right in zip(*string, strict=True):
        left = letter_at.get(site)
        if left is None or left == "N":
            letter_at[site] = right
        elif left == right:
            del letter_at[site]
        else:
            letter_at[site] = _THIRD_LETTER[left + right]
            phase *= 1j if left + right in _CYCLIC else -1j
    return phase
