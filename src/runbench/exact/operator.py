"""The exactly propagated observable, term by term, for a few qubits."""

from __future__ import annotations

from itertools import combinations, product

from runbench.exact.density_matrix import as_matrix, pauli_coefficients, through_gate
from runbench.problems.tensors import PAULIS
from runbench_drivers.jordan_wigner import on_qubits, to_pauli
from runbench_drivers.problem import Problem, Term, flattened_with_channels, label


def exact_terms(problem: Problem) -> list[Term]:
    qubits, width = on_qubits(problem), problem.num_qubits
    operator = as_matrix(qubits.observable, width)
    for gate in reversed(flattened_with_channels(qubits.gates) * problem.steps):
        operator = through_gate(operator, gate, backwards=True)
    coefficients = pauli_coefficients(operator).ravel().tolist()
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
