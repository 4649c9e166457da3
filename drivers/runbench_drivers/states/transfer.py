"""Gates and channels as real matrices on the coefficients of Pauli strings, laid out on a line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import product
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from runbench_drivers.channels import DAMPING, DEPHASING, alternating_runs, has_channels, pauli_loss
from runbench_drivers.problem import Channel, Clifford, Problem, Rotation, Term
from runbench_drivers.states.blocks import Block, local_blocks, narrowed
from runbench_drivers.states.matrices import Array, pauli_times, unitary
from runbench_drivers.states.routing import RoutedStep, routed

LETTERS = "IXYZ"  # in the order of an index; of two sites, the first is the higher digit


class Transfer(NamedTuple):
    """A matrix that acts on one place of the line, or on that place and the next."""

    place: int
    matrix: Array
    is_orthogonal: bool = True
    growth: float = 1.0  # the most by which it can multiply a 2-norm, which only damping takes above 1


class TransferStep(NamedTuple):
    """The matrices of one step in the order in which they are applied, and each qubit's place afterwards."""

    transfers: tuple[Transfer, ...]
    places: tuple[int, ...]
    width: int  # the number of qubits that can hold anything but the identity by then


def steps_forwards(problem: Problem) -> list[TransferStep]:
    """Return every step as it acts on a density matrix."""
    blocks, width = _blocks(problem), problem.num_qubits
    return _laid_out(blocks, tuple(range(width)), problem.steps, width, backwards=False)


def steps_backwards(problem: Problem) -> list[TransferStep]:
    """Return every step as it acts on the observable, without the blocks outside its light cone."""
    blocks = _blocks(problem)[::-1]
    support = {site for term in problem.observable for site in term.sites}
    places = tuple(range(problem.num_qubits))
    steps: list[TransferStep] = []
    while len(steps) < problem.steps:
        width_before = len(support)
        inside = []
        for block in blocks:
            if not support.isdisjoint(block.sites):
                inside.append(block)
                support.update(block.sites)
        repeats = 1 if len(support) > width_before else problem.steps - len(steps)
        steps += _laid_out(inside, places, repeats, len(support), backwards=True)
        places = steps[-1].places
    return steps


def _blocks(problem: Problem) -> list[Block]:
    operations: list[Any] = []  # blocks go only by sites, so they take channels too
    for run in alternating_runs(problem.gates):
        operations += run if has_channels(run) else narrowed(run, 2)
    return local_blocks(operations)


def _laid_out(
    blocks: Sequence[Block], start: tuple[int, ...], repeats: int, width: int, backwards: bool
) -> list[TransferStep]:
    """Route some equal steps, from the places that the qubits have at the `start`."""

    def transfers(route: RoutedStep) -> Iterator[Transfer]:
        for block, move in zip(blocks, route.moves, strict=True):
            yield from (Transfer(place, _swap()) for place in move.swaps)
            first = min(move.places)
            offset_of = {site: place - first for site, place in zip(block.sites, move.places, strict=True)}
            gates = tuple(gate._replace(sites=tuple(offset_of[site] for site in gate.sites)) for gate in block.gates)
            yield _fused(gates, len(block.sites), backwards)._replace(place=first)

    def step(route: RoutedStep) -> TransferStep:
        return TransferStep(_merged(transfers(route)), tuple(route.places[place] for place in start), width)

    renamed = [block._replace(sites=tuple(start[site] for site in block.sites)) for block in blocks]
    routes = routed(renamed, len(start), repeats)
    distinct = {id(route): route for route in routes}
    steps = {key: step(route) for key, route in distinct.items()}
    return [steps[id(route)] for route in routes]


def _merged(transfers: Iterable[Transfer]) -> tuple[Transfer, ...]:
    """Multiply out successive matrices on the same places, such as a gate and a swap, so that one cut does for both."""
    merged: list[Transfer] = []
    for transfer in transfers:
        if merged and (merged[-1].place, len(merged[-1].matrix)) == (transfer.place, len(transfer.matrix)):
            earlier = merged.pop()
            is_orthogonal = transfer.is_orthogonal and earlier.is_orthogonal
            matrix, growth = transfer.matrix @ earlier.matrix, transfer.growth * earlier.growth
            merged.append(Transfer(transfer.place, matrix, is_orthogonal, growth))
        else:
            merged.append(transfer)
    return tuple(merged)


@cache
def _swap() -> Array:
    return np.eye(16)[[4 * second + first for first in range(4) for second in range(4)]]


@cache
def _fused(gates: tuple[Rotation | Clifford | Channel, ...], width: int, backwards: bool) -> Transfer:
    """Multiply out gates on the first `width` places. The adjoint, which the observable meets, is the transpose."""
    matrix = reduce(np.matmul, [_matrix(gate, width) for gate in reversed(gates)])
    is_damped = any(isinstance(gate, Channel) and gate.kind == DAMPING for gate in gates)
    growth = max(1.0, float(np.linalg.norm(matrix, 2))) if is_damped else 1.0
    return Transfer(0, matrix.T.copy() if backwards else matrix, not has_channels(gates), growth)


@cache
def _matrix(gate: Rotation | Clifford | Channel, width: int) -> Array:
    """Return the matrix whose columns are what the gate makes of each string in a density matrix."""
    if isinstance(gate, Channel):
        return _channel_matrix(gate, width)
    sites = tuple(range(width))
    turn, strings = unitary(Block(sites, [gate]), sites), _strings(width)
    matrix: Array = np.einsum("pij,qji->pq", strings, turn @ strings @ turn.conj().T).real / 2**width
    return matrix


@cache
def _strings(width: int) -> Array:
    terms = [Term.from_label(letters, 1.0) for letters in product(LETTERS, repeat=width)]
    return np.array([pauli_times(term, range(width), np.eye(2**width)) for term in terms])


def _channel_matrix(channel: Channel, width: int) -> Array:
    if channel.kind == DAMPING:
        left = 1 - channel.probability
        alone = np.diag([1.0, sqrt(left), sqrt(left), left])
        alone[LETTERS.index("Z"), LETTERS.index("I")] = channel.probability
        return reduce(np.kron, [alone if site in channel.sites else np.eye(4) for site in range(width)])
    affected = "XY" if channel.kind == DEPHASING else "XYZ"
    is_hit = [any(letters[site] in affected for site in channel.sites) for letters in product(LETTERS, repeat=width)]
    return np.diag(1 - pauli_loss(channel) * np.array(is_hit))
