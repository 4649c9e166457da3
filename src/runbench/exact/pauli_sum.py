"""A sum of Pauli strings on packed bits, which holds a bounded number of terms and adds up what it drops."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import cos, sin, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from runbench_drivers.channels import DAMPING, DEPHASING, pauli_loss
from runbench_drivers.problem import Channel, Problem, Rotation, Term, bits

_WORD_BITS = 64
_ROUNDING = 1e-17  # of the largest coefficient; a branch this small is not worth a term
_GROWTH_BETWEEN_MERGES = 1.3  # a string that is held twice does no harm, and merging costs as much as many gates
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with no pattern in its bits

Strings = NDArray[np.uint64]  # indexed by X or Z part, word, and term; Y sets its bit in both parts
Numbers = NDArray[Any]


def words_for(num_qubits: int) -> int:
    return num_qubits // _WORD_BITS + 1


@lru_cache(maxsize=2**14)
def _packed(letters: str, sites: tuple[int, ...], words: int) -> Strings:
    """Return one string, in the shape of a sum of one term."""
    packed = b"".join(part.to_bytes(8 * words, "little") for part in bits(Term(letters, sites, 1.0)))
    return np.frombuffer(packed, dtype="<u8").reshape(2, words, 1)


def _all_packed(terms: Sequence[Term], words: int) -> Strings:
    none = np.empty((2, words, 0), dtype=np.uint64)
    return np.concatenate([none, *(_packed(term.letters, term.sites, words) for term in terms)], axis=2)


def _count(words: Strings) -> Numbers:
    """Count each term's set bits, modulo 256. Only signs and phases are made of such counts."""
    counts: Numbers = np.bitwise_count(words).sum(axis=0, dtype=np.uint8)
    return counts


def _grouped(strings: Strings) -> tuple[Numbers, Numbers]:
    """Return an order that puts equal strings side by side, and where in it each run of them starts."""
    rows = strings.reshape(2 * strings.shape[1], -1)
    hashes = np.zeros(rows.shape[1], dtype=np.uint64)
    for row in rows:
        hashes = (hashes ^ row) * _MIXER
        hashes ^= hashes >> np.uint64(29)
    order = np.argsort(hashes)
    ordered = rows.take(order, axis=1)
    is_first = np.ones(len(order), dtype=bool)
    is_first[1:] = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)
    return order, np.flatnonzero(is_first)


class PauliSum:
    """An observable on its way back through a circuit. `dropped` is the sum of the sizes of all that it has cut."""

    def __init__(self, terms: Sequence[Term], num_qubits: int, most_terms: int) -> None:
        self.words, self.most_terms = words_for(num_qubits), most_terms
        self.strings = _all_packed(terms, self.words)
        self.coefficients: Numbers = np.array([term.coefficient for term in terms], dtype=float)
        self.dropped = 0.0
        self._floor = _ROUNDING * np.abs(self.coefficients).max(initial=0.0)  # rises whenever room runs out
        self._merge()

    def through(self, gate: Rotation | Channel) -> None:
        """Take the observable back through a gate."""
        if isinstance(gate, Rotation):
            self._rotate(gate)
        elif gate.kind == DAMPING:
            self._damp(gate)
        else:
            is_hit = np.zeros(len(self.coefficients), dtype=bool)
            for site in gate.sites:
                has_x, has_z = self._bits_at(site)
                is_hit |= has_x if gate.kind == DEPHASING else has_x | has_z
            self.coefficients *= 1 - pauli_loss(gate) * is_hit

    def expectation(self, problem: Problem) -> float:
        """Return the value in the problem's product state."""
        every_site = tuple(range(problem.num_qubits))
        basis = _packed(problem.bases or "Z" * problem.num_qubits, every_site, self.words)
        occupied = _packed("X" * len(problem.occupied), problem.occupied, self.words)[0]
        support = self.strings[0] | self.strings[1]
        is_diagonal = (self.strings == basis & support).all(axis=(0, 1))
        signs = 1.0 - 2.0 * (_count(support & occupied) & 1)
        return float(self.coefficients[is_diagonal] @ signs[is_diagonal])

    def overlap(self, weights: Sequence[Term]) -> float:
        """Return the sum of each weight times the coefficient of its string."""
        strings = np.concatenate([self.strings, _all_packed(weights, self.words)], axis=2)
        _, kinds = np.unique(strings.reshape(2 * self.words, -1), axis=1, return_inverse=True)
        own_kinds, weighted_kinds = np.split(kinds.ravel(), [len(self.coefficients)])
        totals = np.bincount(own_kinds, self.coefficients, minlength=kinds.size)
        return float(totals[weighted_kinds] @ [term.coefficient for term in weights])

    def _bits_at(self, site: int) -> Numbers:
        """Return whether each term has an X part on this qubit, and whether a Z part."""
        word, bit = divmod(site, _WORD_BITS)
        is_set: Numbers = self.strings[:, word] & np.uint64(1 << bit) != 0
        return is_set

    def _rotate(self, rotation: Rotation) -> None:
        """Turn each Q that anticommutes with the axis P into cos θ Q + sin θ iPQ. The larger part takes Q's place."""
        axis = _packed(rotation.letters, rotation.sites, self.words)
        clashes = (self.strings[0] & axis[1]) ^ (self.strings[1] & axis[0])
        hit = np.flatnonzero((_count(clashes) & 1).view(bool))
        if not len(hit):
            return
        cosine, sine = cos(rotation.angle), sin(rotation.angle)
        before = self.coefficients[hit]
        branching = self._worth_a_term(before * min(abs(cosine), abs(sine)))
        if abs(cosine) >= abs(sine):
            self.coefficients[hit] = cosine * before
            products, signs = _times(axis, self.strings.take(hit[branching], axis=2))
            self._add(products, sine * signs * before[branching])
        else:
            strings = self.strings.take(hit, axis=2)
            self.strings[:, :, hit], signs = _times(axis, strings)
            self.coefficients[hit] = sine * signs * before
            self._add(strings.take(branching, axis=2), cosine * before[branching])

    def _damp(self, channel: Channel) -> None:
        """Shrink X and Y by √(1 - p), and turn Z into (1 - p) Z + p."""
        has_x, has_z = self._bits_at(channel.sites[0])
        hit = np.flatnonzero(has_z & ~has_x)
        branches = channel.probability * self.coefficients[hit]
        self.coefficients[has_x] *= sqrt(1 - channel.probability)
        self.coefficients[hit] *= 1 - channel.probability
        branching = self._worth_a_term(branches)
        without_z = self.strings.take(hit[branching], axis=2) ^ _packed("Z", channel.sites, self.words)
        self._add(without_z, branches[branching])

    def _worth_a_term(self, coefficients: Numbers) -> Numbers:
        """Return the places of those above the floor, and count the rest as dropped."""
        sizes = np.abs(coefficients)
        is_kept = sizes > self._floor
        self.dropped += float(sizes @ ~is_kept)
        return np.flatnonzero(is_kept)

    def _add(self, strings: Strings, coefficients: Numbers) -> None:
        if not len(coefficients):
            return
        self.strings = np.concatenate([self.strings, strings], axis=2)
        self.coefficients = np.concatenate([self.coefficients, coefficients])
        if len(self.coefficients) > _GROWTH_BETWEEN_MERGES * self._count_at_merge:
            self._merge()

    def _merge(self) -> None:
        """Add up equal strings, and raise the floor until no more than `most_terms` lie above it."""
        order, starts = _grouped(self.strings)
        sums = np.add.reduceat(self.coefficients[order], starts)
        excess = len(sums) - self.most_terms
        if excess > 0:
            self._floor = max(self._floor, np.partition(np.abs(sums), excess - 1)[excess - 1])
        kept = self._worth_a_term(sums)
        self.strings, self.coefficients = self.strings.take(order[starts[kept]], axis=2), sums[kept]
        self._count_at_merge = len(kept)


def _times(axis: Strings, strings: Strings) -> tuple[Strings, Numbers]:
    """Return the string and the sign of iPQ, for the axis P and each Q, which anticommutes with it.

    A string is X^x Z^z times an i for each Y, and each Z of P that passes an X of Q gives a minus.
    """
    products = strings ^ axis
    y_gained = _count(axis[0] & axis[1]) + _count(strings[0] & strings[1]) - _count(products[0] & products[1])
    power_of_i = 1 + y_gained + 2 * _count(axis[1] & strings[0])
    return products, 1.0 - (power_of_i & 2)
