"""Turns a circuit into matrices on neighbouring places of a line, for a matrix product state."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

from runbench_drivers.problem import Problem, Term
from runbench_drivers.states.blocks import local_blocks, narrowed
from runbench_drivers.states.routing import RoutedStep, routed
from runbench_drivers.stretches import Stretches

SWAPPED_ROWS = [0, 2, 1, 3]
_WIDEST_BLOCK = 2  # Aer's wider matrices are far slower, and can crash it


class Operation(NamedTuple):
    """A matrix on one place or on two neighbouring ones. Bit k of its indices belongs to the k-th place."""

    places: list[int]
    matrix: Any


class LineStep(NamedTuple):
    """The operations of each block, in stretches; and each qubit's place afterwards."""

    stretches: list[tuple[list[Operation], ...]]
    places: tuple[int, ...]


def steps_on_a_line(problem: Problem, stretches: Stretches, fewest_blocks: int) -> list[LineStep]:
    """Fuse the gates into blocks, and put before each block the swaps that bring its qubits together."""
    import numpy as np

    from runbench_drivers.states.matrices import unitary

    blocks = local_blocks(narrowed(problem.gates, _WIDEST_BLOCK))
    swap = np.eye(4, dtype=complex)[SWAPPED_ROWS]

    @cache
    def matrix(index: int, sites: tuple[int, ...]) -> Any:
        return unitary(blocks[index], sites)

    def compiled(route: RoutedStep) -> LineStep:
        by_block: list[list[Operation]] = []
        for index, move in enumerate(route.moves):
            places, sites = zip(*sorted(zip(move.places, blocks[index].sites, strict=True)), strict=True)
            swaps = [Operation([place, place + 1], swap) for place in move.swaps]
            if swaps and by_block and by_block[-1][-1].places == swaps[0].places:  # then one SVD does for both
                by_block[-1][-1] = Operation(swaps.pop(0).places, by_block[-1][-1].matrix[SWAPPED_ROWS])
            by_block.append([*swaps, Operation(list(places), matrix(index, sites))])
        return LineStep(stretches.cut_forwards(tuple(by_block), fewest_blocks), route.places)

    routes = routed(blocks, problem.num_qubits, problem.steps)
    distinct = {id(route): route for route in routes}
    steps = {key: compiled(route) for key, route in distinct.items()}
    return [steps[id(route)] for route in routes]


def placed(term: Term, place_of: tuple[int, ...]) -> Term:
    """Return the term on the places that its qubits have been moved to."""
    places, letters = zip(*sorted(zip([place_of[q] for q in term.sites], term.letters, strict=True)), strict=True)
    return Term("".join(letters), places, term.coefficient)
