"""Multiplies strings, sums of strings, and creation and annihilation operators.

A fermionic product is held with its modes ascending and one letter on each: C creates, A annihilates, and N is C
times A.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby, product

from runbench.limits import MAX_OBSERVABLE_TERMS
from runbench.problems.observables.parts import String, Strings, Unreadable, check_term_count, shown
from runbench_drivers.problem import majorana_phase

Sum = Sequence[tuple[String, complex]]  # strings with their coefficients; equal strings are not yet merged

_THIRD_LETTER = {"XY": "Z", "YZ": "X", "ZX": "Y", "YX": "Z", "ZY": "X", "XZ": "Y"}
_CYCLIC = ("XY", "YZ", "ZX")
_MOST_FACTORS = 20 * MAX_OBSERVABLE_TERMS  # written out by all products together: some seconds of work
MOST_MODES = 12  # in one product, which is 2^k Majorana strings
FERMIONIC = (
    "a FermionOperator is not supported on qubits; map it first, as with openfermion.jordan_wigner, "
    "or use it with a Majorana model such as hubbard"
)

Ladder = tuple[int, bool]  # a mode, and whether the operator creates

_WRITTEN = re.compile(r"(\d{1,9})(\^?)")
# Each letter in its mode's Majorana operators 0 and 1, as bare products.
_IN_MAJORANAS: dict[str, list[tuple[tuple[int, ...], complex]]] = {
    "A": [((0,), 0.5), ((1,), 0.5j)],
    "C": [((0,), 0.5), ((1,), -0.5j)],
    "N": [((), 0.5), ((0, 1), 0.5j)],
}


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


def read_bracket(token: str, strings: Strings) -> list[tuple[String, complex]]:
    """From OpenFermion's spelling, such as [3^ 1]."""
    if strings.register.family != "majorana":
        raise Unreadable(FERMIONIC)
    matches = [_WRITTEN.fullmatch(word) for word in token[1:-1].split()]
    if not all(matches):
        raise Unreadable(f"cannot read {shown(token)}; write modes, each with ^ if it is created, as in [3^ 1]")
    return in_mode_order([(int(match[1]), bool(match[2])) for match in matches if match], strings)


def in_mode_order(operators: Sequence[Ladder], strings: Strings) -> list[tuple[String, complex]]:
    """The product as a sum of ordered ones. Operators on different modes anticommute."""
    if len(operators) > 4 * MOST_MODES or len({mode for mode, _ in operators}) > MOST_MODES:
        raise Unreadable(f"a term may act on at most {MOST_MODES} modes, with at most {4 * MOST_MODES} operators")
    if len(operators) % 2:
        raise Unreadable("a product of an odd number of fermionic operators changes the parity, and is no observable")
    for mode, _ in operators:
        if not 0 <= mode < strings.register.capacity:
            raise Unreadable(
                f"mode {shown(mode)} is outside the register, which has 0 to {strings.register.capacity - 1}"
            )
    swaps = sum(left > right for (left, _), (right, _) in combinations(operators, 2))
    by_mode = groupby(sorted(operators, key=lambda operator: operator[0]), lambda operator: operator[0])
    choices = [[(mode, *each) for each in _reduced([creates for _, creates in own])] for mode, own in by_mode]
    ordered: list[tuple[String, complex]] = []
    for factors in product(*choices):
        sites = tuple(mode for mode, letter, _ in factors if letter)
        letters = "".join(letter for _, letter, _ in factors)
        minuses = swaps + sum(sign < 0 for _, _, sign in factors)
        ordered.append(((sites, letters), (-1.0) ** minuses))
    return ordered


def _reduced(creates: list[bool]) -> list[tuple[str, int]]:
    """One mode's operators as letters with signs. The same one twice in a row gives 0, and A C is 1 - N."""
    if creates[1:] != [not each for each in creates[:-1]]:
        return []
    if len(creates) % 2:
        return [("C" if creates[0] else "A", 1)]
    return [("N", 1)] if creates[0] else [("", 1), ("N", -1)]


def changes_occupation(letters: str) -> bool:
    return "C" in letters or "A" in letters


def adjoint(string: String) -> tuple[String, int]:
    """And the sign that it takes to put its modes in order again."""
    sites, letters = string
    moved = len(letters) - letters.count("N")
    return (sites, letters.translate(str.maketrans("CA", "AC"))), (-1) ** (moved * (moved - 1) // 2)


def spell_bracket(sites: tuple[int, ...], letters: str) -> str:
    forms = {"C": "{0}^", "A": "{0}", "N": "{0}^ {0}"}
    return f"[{' '.join(forms[letter].format(site) for site, letter in zip(sites, letters, strict=True))}]"


def majorana_strings(sites: tuple[int, ...], letters: str) -> Iterator[tuple[tuple[int, ...], complex]]:
    """The product as a sum of Majorana strings, which carry the phase that makes them Hermitian."""
    for factors in product(*map(_IN_MAJORANAS.__getitem__, letters)):
        string: list[int] = []
        coefficient: complex = 1
        for mode, (halves, weight) in zip(sites, factors, strict=True):
            string += [2 * mode + half for half in halves]
            coefficient *= weight
        yield tuple(string), coefficient / majorana_phase(len(string))
