"""Lays a circuit out on a line, by swapping qubits until those of each block are neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from runbench_drivers.states.blocks import Block


class Move(NamedTuple):
    """The swaps that a block needs, and where its sites then are."""

    swaps: list[int]  # each exchanges this place and the next
    places: list[int]


class RoutedStep(NamedTuple):
    """A move for each block, and each qubit's place after them."""

    moves: list[Move]
    places: tuple[int, ...]


def routed(blocks: Sequence[Block], num_qubits: int, steps: int) -> list[RoutedStep]:
    """Qubits stay where they were taken. Which end of a block they go to can change the work fourfold."""
    candidates = [_route_steps(blocks, num_qubits, steps, upwards) for upwards in (True, False)]
    return min(candidates, key=lambda routes: sum(len(move.swaps) for step in routes for move in step.moves))


def _route_steps(blocks: Sequence[Block], num_qubits: int, steps: int, upwards: bool) -> list[RoutedStep]:
    known: dict[tuple[int, ...], RoutedStep] = {}  # by the places that it starts from
    routes = []
    places = tuple(range(num_qubits))
    for _ in range(steps):
        if places not in known:
            known[places] = _route_step(blocks, list(places), upwards)
        routes.append(known[places])
        places = routes[-1].places
    return routes


def _route_step(blocks: Sequence[Block], place_of: list[int], upwards: bool) -> RoutedStep:
    qubit_at = sorted(range(len(place_of)), key=place_of.__getitem__)
    direction = 1 if upwards else -1
    moves = []
    for block in blocks:
        anchor, *others = sorted(block.sites, key=place_of.__getitem__, reverse=upwards)
        swaps = []
        for distance, qubit in enumerate(others, start=1):
            while (here := place_of[qubit]) != place_of[anchor] - direction * distance:
                there = here + direction
                passed = qubit_at[there]
                qubit_at[here], qubit_at[there] = passed, qubit
                place_of[passed], place_of[qubit] = here, there
                swaps.append(min(here, there))
        moves.append(Move(swaps, [place_of[site] for site in block.sites]))
    return RoutedStep(moves, tuple(place_of))
