"""Moves a problem onto fewer qubits."""

from __future__ import annotations

from collections.abc import Sequence

from runbench_drivers.problem import Problem, flattened


def on_kept_qubits(problem: Problem, kept: Sequence[int]) -> Problem:
    """`kept` ascends and holds every qubit of the gates and the observable, so no string's order changes."""
    position = {site: index for index, site in enumerate(kept)}

    def moved(sites: tuple[int, ...]) -> tuple[int, ...]:
        return tuple([position[site] for site in sites if site in position])

    return problem._replace(
        num_qubits=len(kept),
        gates=tuple(gate._replace(sites=moved(gate.sites)) for gate in flattened(problem.gates)),
        observable=tuple(term._replace(sites=moved(term.sites)) for term in problem.observable),
        occupied=moved(problem.occupied),
    )
