"""A matrix product state in canonical form, in which the weight that a cut discards is a true share of the state."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from runbench_drivers.problem import Term
from runbench_drivers.states.canonical import move_centre, times_left_bond
from runbench_drivers.states.line import SWAPPED_ROWS, Operation
from runbench_drivers.states.matrices import Array, pauli_times

_ROUNDING = 1e-12  # a smaller singular value is cut at any bond dimension, and counts as lost like any other
_PAULIS = {letter: pauli_times(Term(letter, (0,), 1.0), (0,), np.eye(2)) for letter in "XYZ"}


class Chain:
    """A tensor for each place, with the axes left bond, qubit and right bond.

    All tensors but one, the centre, are isometries that point towards it. Cuts are made only at the centre.
    """

    def __init__(self, tensors: Sequence[Array], bond: int | None = None) -> None:
        """Take tensors in any gauge and of any norm."""
        self.tensors, self.bond = list(tensors), bond
        self.kept_norm = 1.0  # the product of the shares that the cuts kept
        self.angle = 0.0  # the sum of the angles by which the cuts turned the state
        self.centre = len(self.tensors) - 1
        self._move_centre(0)
        self.tensors[0] = self.tensors[0] / np.linalg.norm(self.tensors[0])

    @classmethod
    def of_zeros(cls, num_qubits: int, bond: int | None) -> Chain:
        return cls([np.array([1, 0], dtype=complex).reshape(1, 2, 1)] * num_qubits, bond)

    def apply(self, operations: Sequence[Operation]) -> None:
        for index, (places, matrix) in enumerate(operations):
            if len(places) == 1:
                self.tensors[places[0]] = matrix @ self.tensors[places[0]]
            else:
                following = operations[min(index + 1, len(operations) - 1)]
                self._apply_to_pair(places[0], matrix, ends_right=following.places[0] > places[0])

    def _apply_to_pair(self, place: int, matrix: Array, ends_right: bool) -> None:
        """Apply a matrix to this place and the next, cut their bond, and leave the centre on one of the two."""
        self._move_centre(place if self.centre <= place else place + 1)
        left, right = self.tensors[place : place + 2]
        pair = left.reshape(2 * len(left), -1) @ right.reshape(len(right), -1)
        # Here the first place is the higher bit of an index.
        pair = matrix[SWAPPED_ROWS][:, SWAPPED_ROWS] @ pair.reshape(len(left), 4, -1)
        columns, values, rows = self._cut(pair.reshape(2 * len(left), -1))
        if ends_right:
            rows = values[:, None] * rows
        else:
            columns = columns * values
        self.tensors[place : place + 2] = columns.reshape(len(left), 2, -1), rows.reshape(len(values), 2, -1)
        self.centre = place + ends_right

    def _cut(self, matrix: Array) -> tuple[Array, Array, Array]:
        """Return the centre's SVD with only the largest singular values, normalised, and count what that loses."""
        columns, values, rows = _svd(matrix)
        count = np.count_nonzero(values[: self.bond] > _ROUNDING)
        kept, lost = math.hypot(*values[:count].tolist()), math.hypot(*values[count:].tolist())
        turn = math.atan2(lost, kept)
        self.angle += turn
        self.kept_norm *= math.cos(turn) ** 2
        return columns[:, :count], values[:count] / kept, rows[:count]

    def _move_centre(self, place: int) -> None:
        move_centre(self.tensors, self.centre, place)
        self.centre = place

    def expectation(self, term: Term) -> float:
        """Return the value of a term on places. With the centre on the first, only those that it spans count."""
        first, last = term.sites[0], term.sites[-1]
        self._move_centre(first)
        letters = dict(zip(term.sites, term.letters, strict=True))
        overlap = np.eye(len(self.tensors[first]))
        for place in range(first, last + 1):
            tensor = self.tensors[place]
            changed = times_left_bond(overlap, _PAULIS[letters[place]] @ tensor if place in letters else tensor)
            overlap = tensor.reshape(2 * len(tensor), -1).conj().T @ changed.reshape(2 * len(tensor), -1)
        return term.coefficient * float(overlap.trace().real)

    def in_vidal_form(self) -> tuple[list[Array], list[Array]]:
        """Return a tensor for each place and the singular values of each bond, whose product is the state."""
        self._move_centre(0)
        tensors, bonds = [], []
        centre, before = self.tensors[0], np.ones(1)
        for following in self.tensors[1:]:
            columns, values, rows = self._cut(centre.reshape(2 * len(centre), -1))
            tensors.append(columns.reshape(len(centre), 2, -1) / before[:, None, None])
            bonds.append(values)
            centre, before = times_left_bond(values[:, None] * rows, following), values
        return [*tensors, centre / before[:, None, None]], bonds


def _svd(matrix: Array) -> tuple[Array, Array, Array]:
    """Decompose a matrix. LAPACK fails to converge on a few, and the second try is on their triangular factor."""
    try:
        columns, values, rows = np.linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:
        isometry, triangle = np.linalg.qr(matrix.T)
        columns, values, rows = np.linalg.svd(triangle.T, full_matrices=False)
        rows = rows @ isometry.T
    return columns, values, rows
