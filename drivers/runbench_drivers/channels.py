"""What each noise channel does, in the forms that engines take it in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby, product

from runbench_drivers.problem import Channel, Gate

DEPOLARIZING, DEPHASING, DAMPING = "depolarizing", "dephasing", "damping"

# The keys of --noise. The first three act on every qubit after each step, in this order.
STEP_NOISES = (DEPOLARIZING, DEPHASING, DAMPING)
GATE_NOISES = ("gate1", "gate2")  # depolarising, after every gate on so many qubits
NOISES = (*STEP_NOISES, *GATE_NOISES)


def pauli_errors(channel: Channel) -> list[str]:
    """The errors of a depolarising or dephasing channel, a letter for each site. They share its probability equally."""
    if channel.kind == DEPHASING:
        return ["Z"]
    return ["".join(letters) for letters in product("IXYZ", repeat=len(channel.sites))][1:]


def pauli_loss(channel: Channel) -> float:
    """The share that it takes from each string that it affects: 4p/3, 16p/15 on two qubits, and 2p for dephasing."""
    errors = len(pauli_errors(channel))
    return channel.probability * (errors + 1) / errors


def has_channels(gates: Iterable[Gate]) -> bool:
    return any(isinstance(gate, Channel) for gate in gates)


def alternating_runs(gates: Iterable[Gate]) -> Iterator[tuple[Gate, ...]]:
    """Runs of only channels, and runs of none, in turn."""
    for _, run in groupby(gates, lambda gate: isinstance(gate, Channel)):
        yield tuple(run)
