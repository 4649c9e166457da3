"""Moves a problem onto fewer qubits."""

from __future__ import annotations

from collections.abc import Sequence

from runbench_drivers.channels import pauli_loss
from runbench_drivers.problem import Channel, Gate, Problem, flattened_with_channels


def on_kept_qubits(problem: Problem, kept: Sequence[int]) -> Problem:
    """`kept` ascends and holds every qubit of the observable and the unitary gates, so no string's order changes.

    The observable is the identity on the other qubits, which no channel changes and no other string overlaps with.
    """
    position = {site: index for index, site in enumerate(kept)}

    def moved(sites: tuple[int, ...]) -> tuple[int, ...]:
        return tuple([position[site] for site in sites if site in position])

    gates: list[Gate] = []
    for gate in flattened_with_channels(problem.gates):
        sites = moved(gate.sites)
        if not isinstance(gate, Channel) or len(sites) == len(gate.sites):
            gates.append(gate._replace(sites=sites))
        elif sites:  # half of a two-qubit channel, which takes the same share from a string as the whole did
            gates.append(Channel(gate.kind, sites, pauli_loss(gate) * 3 / 4))
    overlap_with = problem.overlap_with
    if overlap_with is not None:
        inside = [term for term in overlap_with if all(site in position for site in term.sites)]
        overlap_with = tuple(term._replace(sites=moved(term.sites)) for term in inside)
    bases = "".join(problem.bases[site] for site in kept) if problem.bases else ""
    return problem._replace(
        num_qubits=len(kept),
        gates=tuple(gates),
        observable=tuple(term._replace(sites=moved(term.sites)) for term in problem.observable),
        occupied=moved(problem.occupied),
        bases=bases if bases.strip("Z") else "",
        overlap_with=overlap_with,
    )
