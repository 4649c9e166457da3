"""Drops the gates and qubits that cannot affect the observable."""

from __future__ import annotations

from runbench_drivers.jordan_wigner import on_qubits
from runbench.problems.renumbering import on_kept_qubits
from runbench_drivers.lowering import rotations
from runbench_drivers.problem import Problem, flattened

_ANY = "*"


def light_cone(problem: Problem) -> Problem:
    """A Pauli problem, on as few qubits as can be told, with the same value after every step."""
    problem = on_qubits(problem)
    gates = flattened(problem.gates)
    letter_at: dict[int, str] = {}  # the one letter that the operator can have on a qubit besides I, or any

    def spread(letters: str, sites: tuple[int, ...]) -> None:
        for letter, site in zip(letters, sites, strict=True):
            letter_at[site] = letter if letter_at.get(site, letter) == letter else _ANY

    for term in problem.observable:
        spread(term.letters, term.sites)
    needed: set[int] = set()
    for _ in range(problem.steps):
        before = dict(letter_at)
        for index in reversed(range(len(gates))):
            turns = rotations([gates[index]])
            if any(letter_at.get(q, p) != p for turn in turns for p, q in zip(turn.letters, turn.sites, strict=True)):
                needed.add(index)
                for turn in turns:
                    spread(turn.letters, turn.sites)
        if letter_at == before:
            break

    cone = problem._replace(gates=tuple(gates[index] for index in sorted(needed)))
    return on_kept_qubits(cone, sorted(letter_at))
