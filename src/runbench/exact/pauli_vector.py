"""Exact noisy values and overlaps, from the coefficient of every Pauli string on up to a dozen qubits or so.

The coefficients are real, and so take half the memory of a density matrix and a quarter of the arithmetic.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from runbench.exact.density_matrix import Operation, as_matrix, through_gate
from runbench.problems.tensors import apply_matrix, pauli_coefficients
from runbench_drivers.channels import alternating_runs, has_channels
from runbench_drivers.problem import Problem, Term, label
from runbench_drivers.states.blocks import Block, narrowed, wide_blocks

WORKING_COPIES = 2  # of a state vector with as many entries: three of this, at the peak
_BLOCK_QUBITS = 3
_LETTERS = "IXYZ"

Coefficients = NDArray[np.float64]  # an axis for each qubit


def values(problem: Problem, report: Callable[[float], None]) -> Iterator[float]:
    """Of a Pauli problem, after step 1, 2, … `report` hears the share of a step that is done."""
    operator = np.zeros((4,) * problem.num_qubits)
    for term in problem.observable:
        operator[_index(term, problem.num_qubits)] += term.coefficient
    passes = [(_transfer_matrix(block), block.sites) for block in reversed(_blocks(problem))]
    for _ in range(problem.steps):
        for done, (matrix, sites) in enumerate(passes):
            report(done / len(passes))
            operator = apply_matrix(operator, matrix, sites)
        yield _read_out(operator, problem)


def _index(term: Term, width: int) -> tuple[int, ...]:
    return tuple(map(_LETTERS.index, label(term, width)))


def _blocks(problem: Problem) -> list[Block]:
    operations: list[Any] = []  # blocks go only by sites, so they take channels too
    for run in alternating_runs(problem.gates):
        operations += run if has_channels(run) else narrowed(run, 2)
    return wide_blocks(operations, _BLOCK_QUBITS)


def _transfer_matrix(block: Block) -> Coefficients:
    """What the block makes of each string on its qubits, going backwards."""
    width = len(block.sites)
    matrix = np.eye(4**width).reshape((4,) * width + (-1,))
    for gate in reversed(block.gates):
        alone = _transfer_matrix_of_gate(gate._replace(sites=tuple(range(len(gate.sites)))))
        matrix = apply_matrix(matrix, alone, tuple(map(block.sites.index, gate.sites)))
    return matrix.reshape(4**width, -1)


@cache
def _transfer_matrix_of_gate(gate: Operation) -> Coefficients:
    width = len(gate.sites)
    strings = [as_matrix([Term.from_label(letters, 1.0)], width) for letters in product(_LETTERS, repeat=width)]
    images = [pauli_coefficients(through_gate(string, gate, backwards=True)).real.ravel() for string in strings]
    return np.array(images).T


def _read_out(operator: Coefficients, problem: Problem) -> float:
    width = problem.num_qubits
    if problem.overlap_with is not None:
        return float(sum(term.coefficient * operator[_index(term, width)] for term in problem.overlap_with))
    for site, basis in enumerate(problem.bases or "Z" * width):
        sign = -1 if site in problem.occupied else 1
        operator = operator[0] + sign * operator[_LETTERS.index(basis)]
    return float(operator)
