"""The exactly propagated observable, term by term, for a few qubits."""

from __future__ import annotations

from itertools import combinations, product

import numpy as np

from runbench.problems.tensors import PAULIS, apply_pauli, identity, unitary
from runbench_drivers.jordan_wigner import on_qubits, to_pauli
from runbench_drivers.problem import Problem, Term, flattened, label


def exact_terms(problem: Problem) -> list[Term]:
    qubits, width = on_qubits(problem), problem.num_qubits
    step = unitary(flattened(qubits.gates), width)
    whole = np.linalg.matrix_power(step, problem.steps)
    observable = np.sum([c * apply_pauli(identity(width), p, q) for p, q, c in qubits.observable], axis=0)
    coefficients = (whole.conj().T @ observable.reshape(2**width, -1) @ whole).reshape((2,) * 2 * width)
    basis = np.array(list(PAULIS.values())) / 2
    for remaining in range(width, 0, -1):  # trade a qubit's row and column for its Pauli letter
        coefficients = np.tensordot(coefficients, basis, axes=([0, remaining], [2, 1]))
    by_label = dict(zip(map("".join, product(PAULIS, repeat=width)), coefficients.real.ravel().tolist(), strict=True))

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
