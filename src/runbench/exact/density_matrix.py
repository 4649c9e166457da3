"""Noisy values, overlaps and propagated terms from a density matrix, gate by gate, for a few qubits.

A matrix on n qubits has 2n axes: its rows' qubits, and then its columns'. Channels are written out as Kraus operators,
apart from the formulas that drivers use.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, product
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from runbench.problems.tensors import PAULIS, Tensor, apply_matrix, apply_pauli, identity, pauli_coefficients, unitary
from runbench_drivers.jordan_wigner import on_qubits, to_pauli
from runbench_drivers.problem import Channel, Clifford, Problem, Rotation, Term, flattened_with_channels, label

Operation = Rotation | Clifford | Channel


def density_values(problem: Problem) -> Iterator[float]:
    """The value after step 1, 2, …"""
    problem = on_qubits(problem)
    observable = as_matrix(problem.observable, problem.num_qubits)
    state = _initial_matrix(problem)
    for _ in range(problem.steps):
        for gate in flattened_with_channels(problem.gates):
            state = through_gate(state, gate)
        yield float(np.vdot(observable, state).real)


def _initial_matrix(problem: Problem) -> Tensor:
    """An overlap is the value in a matrix that is no state, but evolves like one."""
    width = problem.num_qubits
    if problem.overlap_with is not None:
        scaled = [term._replace(coefficient=term.coefficient / 2**width) for term in problem.overlap_with]
        return as_matrix(scaled, width)
    factors = []
    for site, basis in enumerate(problem.bases or "Z" * width):
        sign = -1 if site in problem.occupied else 1
        factors.append((np.eye(2) + sign * np.array(PAULIS[basis])) / 2)
    return np.asarray(reduce(np.kron, factors), dtype=np.complex128).reshape((2,) * 2 * width)


def as_matrix(terms: Sequence[Term], width: int) -> Tensor:
    matrix: Tensor = np.sum([c * apply_pauli(identity(width), p, q) for p, q, c in terms], axis=0)
    return matrix.reshape((2,) * 2 * width)


def through_gate(matrix: Tensor, gate: Operation, backwards: bool = False) -> Tensor:
    """A state goes forwards, and an observable backwards."""
    columns = [site + matrix.ndim // 2 for site in gate.sites]
    total = np.zeros_like(matrix)
    for kraus in kraus_operators(gate):
        left = kraus.conj().T if backwards else kraus
        total += apply_matrix(apply_matrix(matrix, left, gate.sites), left.conj(), columns)
    return total


def kraus_operators(gate: Operation) -> list[NDArray[Any]]:
    width = len(gate.sites)
    if not isinstance(gate, Channel):
        return [unitary([gate._replace(sites=tuple(range(width)))], width)]
    p = gate.probability
    if gate.kind == "damping":
        return [np.array([[1, 0], [0, sqrt(1 - p)]]), np.array([[0, sqrt(p)], [0, 0]])]
    letters = "IZ" if gate.kind == "dephasing" else "IXYZ"
    no_error, *errors = (
        reduce(np.kron, [np.array(PAULIS[letter]) for letter in string]) for string in product(letters, repeat=width)
    )
    return [sqrt(1 - p) * no_error, *(sqrt(p / len(errors)) * error for error in errors)]


def exact_terms(problem: Problem) -> list[Term]:
    qubits, width = on_qubits(problem), problem.num_qubits
    operator = as_matrix(qubits.observable, width)
    for gate in reversed(flattened_with_channels(qubits.gates) * problem.steps):
        operator = through_gate(operator, gate, backwards=True)
    coefficients = pauli_coefficients(operator).real.ravel().tolist()
    by_label = dict(zip(map("".join, product(PAULIS, repeat=width)), coefficients, strict=True))

    if problem.family == "pauli":
        terms = [Term.from_label(letters, coefficient) for letters, coefficient in by_label.items()]
    else:
        strings = [sites for length in range(2 * width + 1) for sites in combinations(range(2 * width), length)]
        images = [to_pauli(Term("", sites, 1.0)) for sites in strings]
        terms = [
            Term("", sites, image.coefficient * by_label[label(image, width)])
            for sites, image in zip(strings, images, strict=True)
        ]
    return [term for term in terms if abs(term.coefficient) > 1e-14]
