"""An operator's Pauli coefficients as a matrix product, with an account of all that its cuts discard."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from quimb.tensor.decomp import svd_truncated

from runbench_drivers.problem import Term
from runbench_drivers.states.canonical import move_centre, times_left_bond
from runbench_drivers.states.matrices import Array
from runbench_drivers.states.transfer import LETTERS, Transfer

ROUNDING = 1e-13  # of the norm; a part that is no larger is dropped at any bond dimension, and is no loss


class Scaled(NamedTuple):
    """An array of norm 1 or 0, times exp(`log_norm`). Factors of 2 for each qubit would overflow a float."""

    unit: Array
    log_norm: float

    @classmethod
    def of(cls, array: Array, log_factor: float = 0.0) -> Scaled:
        norm = math.sqrt(np.vdot(array, array))
        return cls(array / norm, log_factor + math.log(norm)) if norm else cls(array, -math.inf)

    def times(self, matrix: Array) -> Scaled:
        return Scaled.of(self.unit @ matrix, self.log_norm)

    def number(self, log_divisor: float = 0.0) -> float:
        """Return the only entry, divided by exp(`log_divisor`)."""
        return float(self.unit.item() * np.exp(self.log_norm - log_divisor))


class PauliChain:
    """A tensor for each place, indexed by left bond, letter and right bond.

    All but the `centre` are isometries that point to it, so a cut beside it discards exactly its singular values.
    The centre has norm 1, and the norm of the coefficients is kept apart as `log_norm`.
    """

    def __init__(self, bond: int | None) -> None:
        self.bond = bond
        self.tensors: list[Array] = []
        self.centre = 0
        self.log_norm = 0.0
        self.kept_share = 1.0  # the product of the shares of the squared norm that the cuts kept
        self.distance = 0.0  # a bound on the 2-norm of the difference from the uncut operator
        self.was_cut = False
        self.faintest = 1.0  # the smallest singular value ever kept, as a share of the norm

    @classmethod
    def of_product(cls, factors: Sequence[Array], bond: int | None) -> PauliChain:
        """Make the chain of a product, from the four coefficients of each factor."""
        chain = cls(bond)
        chain.tensors = [chain._normalised(factor).reshape(1, 4, 1) for factor in factors]
        return chain

    @classmethod
    def of_terms(cls, terms: Iterable[Term], width: int, bond: int | None) -> PauliChain:
        """Make the chain of a sum, splitting off one place at a time.

        The columns of `rest` stand for the distinct endings of the strings. Those are orthonormal, so each split is a
        cut at the centre, and no array is ever wider than the number of terms.
        """
        sums: dict[int, float] = {0: 0.0}  # by the string, as a digit in base 4 for each site
        for letters, sites, coefficient in terms:
            string = sum(LETTERS.index(letter) << 2 * site for letter, site in zip(letters, sites, strict=True))
            sums[string] = sums.get(string, 0.0) + coefficient
        chain = cls(bond)
        endings = list(sums)
        largest = max(map(abs, sums.values())) or 1.0  # its square may be beyond a float
        chain.log_norm = math.log(largest)
        rest = np.array([list(sums.values())]) / largest
        for _ in range(width):
            column_of: dict[int, int] = {}
            columns = [column_of.setdefault(ending >> 2, len(column_of)) for ending in endings]
            spread = np.zeros((len(rest), 4, len(column_of)))
            spread[:, [ending & 3 for ending in endings], columns] = rest
            left, values, right = chain._cut(spread.reshape(-1, len(column_of)))
            chain.tensors.append(left.reshape(-1, 4, len(values)))
            endings, rest = list(column_of), values[:, None] * right
        chain.tensors[-1] = chain.tensors[-1] @ rest
        chain.centre = width - 1
        return chain

    def apply(self, transfer: Transfer, next_place: int) -> None:
        """Apply a matrix, and leave the centre on the side that is nearer to `next_place`."""
        self.distance *= transfer.growth
        place, matrix = transfer.place, transfer.matrix
        if len(matrix) == 16:
            self._move_centre(min(max(self.centre, place), place + 1))
            self._apply_to_pair(place, matrix, ends_right=next_place > place)
        elif transfer.is_orthogonal:
            self.tensors[place] = matrix @ self.tensors[place]
        else:
            self._move_centre(place)
            self._apply_channel_to_centre(matrix)

    def _apply_to_pair(self, place: int, matrix: Array, ends_right: bool) -> None:
        first, second = self.tensors[place : place + 2]
        pair = first.reshape(-1, len(second)) @ second.reshape(len(second), -1)
        pair = matrix @ pair.reshape(len(first), 16, -1)
        left, values, right = self._cut(pair.reshape(4 * len(first), -1))
        if ends_right:
            right = values[:, None] * right
        else:
            left = left * values
        self.tensors[place : place + 2] = left.reshape(-1, 4, len(values)), right.reshape(len(values), 4, -1)
        self.centre = place + ends_right

    def _apply_channel_to_centre(self, matrix: Array) -> None:
        """Cut both of its bonds afterwards, so that a part which noise makes faint is seen to be so."""
        tensor = matrix @ self.tensors[self.centre]
        place = self.centre
        if len(tensor) > 1:
            left, values, right = self._cut(tensor.reshape(len(tensor), -1))
            self.tensors[place - 1] = self.tensors[place - 1] @ left
            tensor = (values[:, None] * right).reshape(len(values), 4, -1)
        left, values, right = self._cut(tensor.reshape(4 * len(tensor), -1))
        if place + 1 < len(self.tensors):
            self.tensors[place] = left.reshape(-1, 4, len(values))
            self.tensors[place + 1] = times_left_bond(values[:, None] * right, self.tensors[place + 1])
            self.centre += 1
        else:
            self.tensors[place] = (left * values @ right).reshape(-1, 4, 1)

    def _move_centre(self, target: int) -> None:
        move_centre(self.tensors, self.centre, target)
        self.centre = target

    def _normalised(self, array: Array) -> Array:
        """Move the array's norm into `log_norm`. Of a zero operator, any unit array will do."""
        unit, self.log_norm = Scaled.of(array, self.log_norm)
        return unit if self.log_norm > -math.inf else np.eye(1, array.size).reshape(array.shape)

    def _cut(self, centre: Array) -> tuple[Array, Array, Array]:
        """Return the truncated SVD of the centre, with values of norm 1, and enter what it discards.

        Where LAPACK's quick SVD fails, quimb tries the slower one.
        """
        cut: dict[str, float] = {"error": 0.0}
        left, values, right = svd_truncated(
            self._normalised(centre), ROUNDING**2, "rsum2", self.bond or -1, absorb=None, info=cut
        )
        if cut["error"] > ROUNDING:
            self.was_cut = True
            self.kept_share *= 1 - cut["error"] ** 2
            self.distance += float(cut["error"] * np.exp(self.log_norm))
            values = self._normalised(values)
        self.faintest = min(self.faintest, values[-1])
        return left, values, right

    def product_overlap(self, factors: Sequence[Array]) -> float:
        """Return the overlap with a product, which has four coefficients for each place."""
        overlap = Scaled(np.ones(1), self.log_norm)
        for factor, tensor in zip(factors, self.tensors, strict=True):
            overlap = overlap.times(factor @ tensor)
        return overlap.number()

    def coefficients(self, terms: Iterable[Term], place_of: Sequence[int]) -> list[Scaled]:
        """Return the coefficient of each term's string, at the cost of the stretch of the line that it spans."""
        identities = [tensor[:, 0] for tensor in self.tensors]
        before = list(accumulate(identities, Scaled.times, initial=Scaled(np.ones(1), self.log_norm)))
        from_the_end = (matrix.T for matrix in reversed(identities))
        after = list(accumulate(from_the_end, Scaled.times, initial=Scaled(np.ones(1), 0.0)))[::-1]
        found = []
        for letters, sites, _ in terms:
            index_at = {place_of[site]: LETTERS.index(letter) for letter, site in zip(letters, sites, strict=True)}
            start, stop = min(index_at, default=0), max(index_at, default=-1) + 1
            vector = before[start]
            for place in range(start, stop):
                vector = vector.times(self.tensors[place][:, index_at.get(place, 0)])
            found.append(Scaled.of(vector.unit @ after[stop].unit, vector.log_norm + after[stop].log_norm))
        return found
