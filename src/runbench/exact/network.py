"""The tensor network whose contraction is a problem's value after its last step.

Each qubit has two wires, for the rows and the columns of the density matrix. A unitary gate acts on each side apart,
and a channel joins them. A wire keeps its index through a gate that is diagonal on it, which makes circuits of ZZ
rotations and controlled gates far cheaper to contract.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from runbench.exact.density_matrix import Operation, kraus_operators
from runbench.problems.tensors import PAULIS, unitary
from runbench_drivers.channels import alternating_runs
from runbench_drivers.problem import Channel, Clifford, Problem, Rotation, Term, label
from runbench_drivers.product_states import preparation
from runbench_drivers.states.blocks import is_diagonal, narrowed

Array = NDArray[Any]


class _Operator(NamedTuple):
    """A matrix on some wires, with an axis for each wire that it changes, and then one for each that comes in."""

    array: Array
    changed: tuple[int, ...]  # by their places among its wires


class Network:
    """Arrays, and the indices on their axes. Every index is summed over, however many arrays share it."""

    def __init__(self, problem: Problem) -> None:
        """Build the network of a Pauli problem."""
        self.arrays: list[Array] = []
        self.indices: list[tuple[int, ...]] = []
        self._width = problem.num_qubits
        self._new_indices = count()
        self._wires = [next(self._new_indices) for _ in range(2 * self._width)]  # the rows', and then the columns'
        if problem.overlap_with is None:
            self._add_state(problem)
        else:
            self._add_sum(problem.overlap_with, scale=0.5, is_transposed=False)
        for gates in _fused(problem):
            self._add_gates(gates)
        self._add_sum(problem.observable, scale=1.0, is_transposed=True)

    def _add(self, array: Array, indices: Sequence[int]) -> None:
        self.arrays.append(array)
        self.indices.append(tuple(indices))

    def _add_state(self, problem: Problem) -> None:
        gates = preparation(problem)
        for site in range(self._width):
            state = unitary([gate._replace(sites=(0,)) for gate in gates if gate.sites == (site,)], 1)[:, 0]
            self._add(state, [self._wires[site]])
            self._add(state.conj(), [self._wires[site + self._width]])

    def _add_sum(self, terms: Sequence[Term], scale: float, is_transposed: bool) -> None:
        """Join each qubit's two wires by its letter of a string. One more index runs over the terms."""
        terms = terms or [Term("", (), 0.0)]
        which = [next(self._new_indices)] if len(terms) > 1 else []
        self._add(np.squeeze([term.coefficient for term in terms]), which)
        for site, letters in enumerate(zip(*(label(term, self._width) for term in terms), strict=True)):
            wires = [self._wires[site], self._wires[site + self._width]]
            matrices = scale * np.array([PAULIS[letter] for letter in letters])
            wires = wires[::-1] if is_transposed else wires
            if len(set(letters)) == 1:
                self._add(matrices[0], wires)
            else:
                self._add(matrices, which + wires)

    def _add_gates(self, gates: Sequence[Operation]) -> None:
        rows = sorted(gates[0].sites)
        columns = [site + self._width for site in rows]
        operator = _operator(tuple(gate._replace(sites=tuple(map(rows.index, gate.sites))) for gate in gates))
        if isinstance(gates[0], Channel):
            self._apply(operator, rows + columns)
        else:
            self._apply(operator, rows)
            self._apply(operator._replace(array=operator.array.conj()), columns)

    def _apply(self, operator: _Operator, wires: Sequence[int]) -> None:
        incoming = [self._wires[wire] for wire in wires]
        outgoing = [next(self._new_indices) for _ in operator.changed]
        for place, index in zip(operator.changed, outgoing, strict=True):
            self._wires[wires[place]] = index
        self._add(operator.array, outgoing + incoming)


def _fused(problem: Problem) -> list[list[Operation]]:
    """Gather the gates of all steps into operators on one or two qubits."""
    fused: list[list[Operation]] = []
    latest: dict[int, list[Operation]] = {}
    for run in alternating_runs(problem.gates * problem.steps):
        channels: list[Operation] = [gate for gate in run if isinstance(gate, Channel)]
        for gate in channels or narrowed(run, 2):
            last = latest.get(gate.sites[0])
            if last and all(latest.get(site) is last for site in gate.sites) and _may_join(gate, last[0]):
                last.append(gate)
            else:
                fused.append([gate])
                latest |= dict.fromkeys(gate.sites, fused[-1])
    return fused


def _may_join(gate: Operation, first: Operation) -> bool:
    """Return whether a gate may join the operator before it. A narrower gate must not spoil a diagonal."""
    if isinstance(gate, Channel) or isinstance(first, Channel):
        return False
    return len(gate.sites) == len(first.sites) or is_diagonal(gate)


@lru_cache(maxsize=2**12)
def _operator(gates: tuple[Operation, ...]) -> _Operator:
    """Return a channel's matrix on both sides' wires, or the product of unitary gates, without its diagonal axes."""
    if isinstance(gates[0], Channel):
        matrix = np.sum([np.kron(kraus, kraus.conj()) for kraus in kraus_operators(gates[0])], axis=0)
    else:
        matrix = unitary([gate for gate in gates if isinstance(gate, Rotation | Clifford)], len(gates[0].sites))
    width = len(matrix).bit_length() - 1
    rows, columns = np.nonzero(matrix)
    flipped = int(np.bitwise_or.reduce(rows ^ columns))
    changed = [place for place in range(width) if flipped >> (width - 1 - place) & 1]
    incoming = list(range(width))
    outgoing = [width + place if place in changed else place for place in incoming]
    kept = [width + place for place in changed] + incoming
    return _Operator(np.einsum(matrix.reshape((2,) * 2 * width), outgoing + incoming, kept), tuple(changed))
