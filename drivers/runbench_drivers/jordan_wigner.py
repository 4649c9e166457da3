"""Majorana strings as Pauli strings: g[2m] = Z…Z X and g[2m+1] = Z…Z Y, ending on qubit m."""

from __future__ import annotations

from runbench_drivers.problem import Problem, Rotation, Term, flattened, majorana_phase


def to_pauli(term: Term) -> Term:
    x = z = 0
    phase = majorana_phase(len(term.sites))  # of the product so far, written as X^x Z^z
    for site in term.sites:
        qubit, is_y = divmod(site, 2)
        phase *= (-1) ** (z >> qubit & 1) * 1j**is_y
        x ^= 1 << qubit
        z ^= (1 << qubit + is_y) - 1
    return Term.from_bits(x, z, term.coefficient * (phase * (-1j) ** (x & z).bit_count()).real)


def on_qubits(problem: Problem) -> Problem:
    if problem.family == "pauli":
        return problem
    turns = [part for part in flattened(problem.gates) if isinstance(part, Rotation)]
    return problem._replace(
        family="pauli",
        gates=tuple(Rotation(*to_pauli(Term(*rotation))) for rotation in turns),
        observable=tuple(map(to_pauli, problem.observable)),
        overlap_with=problem.overlap_with and tuple(map(to_pauli, problem.overlap_with)),
    )
