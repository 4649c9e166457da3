"""Aer's matrix product state.

Aer sorts its qubits whenever it hands the state back, which doubles the work on a grid. So the swaps are placed here,
off the clock, and Aer only ever sees gates between neighbours.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from runbench_drivers.jordan_wigner import on_qubits
from runbench_drivers.problem import Problem, Rotation, Term
from runbench_drivers.product_states import preparation
from runbench_drivers.states.aer import AerDriver
from runbench_drivers.states.blocks import local_blocks, narrowed
from runbench_drivers.states.heap import fence_heap
from runbench_drivers.states.routing import RoutedStep, routed

FEWEST_BLOCKS_PER_QUBIT = 30  # a further call carries every tensor out and in again
_WIDEST_BLOCK = 2  # its wider matrices are far slower, and can crash it
_LARGEST_BOND_FOR_OWN_SVD = 16  # beyond this, LAPACK's is the quicker
_SMALLEST_LOGGED = 1e-16
_SWAPPED_ROWS = [0, 2, 1, 3]
_NO_CONDITION = (-1, None)
_ANY_MEMORY_MB = 2**40  # its estimate ignores the bond dimension, and the supervisor holds the real limit


class _Operation(NamedTuple):
    """A matrix on neighbouring places, or with None their swap."""

    places: list[int]
    matrix: Any


class _Step(NamedTuple):
    """The operations of each block, in stretches; and each qubit's place afterwards."""

    stretches: list[tuple[list[_Operation], ...]]
    places: tuple[int, ...]


class MatrixProductState(AerDriver):
    """A call for each step, which takes the state in, and gives it back with the value."""

    name = "mps"
    title = "Aer MPS"
    method = "matrix product state"
    rule = "keep the largest singular values of a bond"
    truncation = "bond_dimension"
    truncates = "state"
    witness = True
    truncation_ladder = (2, 4, 8, 16, 32)
    keeps_cliffords = True

    def build(self) -> None:
        from qiskit_aer.backends import controller_wrappers

        self.aer = controller_wrappers
        self.controller = controller_wrappers.aer_controller_execute()
        self.config = self._config()
        self.qubits = on_qubits(self.problem)
        self.constant = sum(term.coefficient for term in self.qubits.observable if not term.sites)
        self.terms = [term for term in self.qubits.observable if term.sites]
        self.steps = iter(self._compiled_steps())
        self.state: Any = None

    def _config(self) -> Any:
        config = self.aer.AerConfig()
        config.method = "matrix_product_state"
        config.shots = config.max_parallel_threads = 1
        config.max_memory_mb = _ANY_MEMORY_MB
        config.enable_truncation = config.fusion_enable = False
        config.mps_log_data = self.settings.track_norm
        config.chop_threshold = _SMALLEST_LOGGED
        bond = self.settings.truncation
        # The OpenBLAS in Aer's wheels reads a column past a matrix, and crashes if no memory is mapped there.
        is_large = bond is None or bond > _LARGEST_BOND_FOR_OWN_SVD
        config.mps_lapack = is_large and fence_heap(self.settings.memory_limit)
        if bond is not None:
            config.matrix_product_state_max_bond_dimension = int(bond)
        return config

    def _compiled_steps(self) -> list[_Step]:
        from runbench_drivers.states.matrices import unitary

        width = self.qubits.num_qubits
        blocks = local_blocks(narrowed(self.qubits.gates, _WIDEST_BLOCK))

        @cache
        def matrix(index: int, sites: tuple[int, ...]) -> Any:
            return unitary(blocks[index], sites)

        def compiled(route: RoutedStep) -> _Step:
            by_block: list[list[_Operation]] = []
            for index, move in enumerate(route.moves):
                places, sites = zip(*sorted(zip(move.places, blocks[index].sites, strict=True)), strict=True)
                swaps = [_Operation([place, place + 1], None) for place in move.swaps]
                if swaps and by_block and by_block[-1][-1].places == swaps[0].places:  # then one SVD does for both
                    by_block[-1][-1] = _Operation(swaps.pop(0).places, by_block[-1][-1].matrix[_SWAPPED_ROWS])
                by_block.append([*swaps, _Operation(list(places), matrix(index, sites))])
            return _Step(self.stretches.cut_forwards(tuple(by_block), FEWEST_BLOCKS_PER_QUBIT * width), route.places)

        routes = routed(blocks, width, self.qubits.steps)
        distinct = {id(route): route for route in routes}
        steps = {key: compiled(route) for key, route in distinct.items()}
        return [steps[id(route)] for route in routes]

    def warm_up(self) -> None:
        """The first call loads libraries."""
        pair = Problem("pauli", 2, (Rotation("XX", (0, 1), 0.7),), 1, (Term("Z", (0,), 1.0),))
        throwaway = MatrixProductState(pair, self.settings._replace(track_norm=False))
        throwaway.build()
        throwaway.advance()

    def advance(self) -> None:
        step = next(self.steps)
        for stretch in self.stretches.in_turn(step.stretches):
            circuit = self._circuit(stretch)
            if stretch is step.stretches[-1]:
                self._read_out(circuit, step.places)
            circuit.save_state(range(circuit.num_qubits), "save_matrix_product_state", "single", "state")
            result = self.controller.execute([circuit], None, self.config)
            if not result["success"]:
                raise RuntimeError(result["status"])
            self.saved = result["results"][0]["data"]
            self.state = self.saved["state"]
            self.log = result["results"][0]["metadata"].get("MPS_log_data", "")

    def _circuit(self, stretch: Sequence[list[_Operation]]) -> Any:
        circuit = self.aer.AerCircuit()
        circuit.num_qubits = self.qubits.num_qubits
        if self.state is None:
            for name, sites in preparation(self.qubits):
                circuit.gate(name, list(sites), [], [], *_NO_CONDITION, "")
        else:
            circuit.set_matrix_product_state(range(circuit.num_qubits), [self.state])
        for operations in stretch:
            for places, matrix in operations:
                if matrix is None:
                    circuit.gate("swap", places, [], [], *_NO_CONDITION, "")
                else:
                    circuit.unitary(places, matrix, *_NO_CONDITION, "")
        return circuit

    def _read_out(self, circuit: Any, place_of: Sequence[int]) -> None:
        """Term by term, since each costs as much as the stretch of the line that it spans."""
        for index, term in enumerate(self.terms):
            places, letters = zip(
                *sorted(zip([place_of[q] for q in term.sites], term.letters, strict=True)), strict=True
            )
            label = "".join(reversed(letters))
            circuit.save_expval(places, "save_expval", [label], [term.coefficient], [0.0], "average", str(index))

    def value(self) -> float:
        return float(self.constant + sum(self.saved[str(index)] for index in range(len(self.terms))))

    def kept_norm(self) -> float | None:
        """The product of what each cut kept. Aer tells only through its log, which runs on from call to call."""
        if not self.settings.track_norm:
            return None
        return math.prod(1 - float(lost) for lost in re.findall(r"discarded_value=([^,]+),", self.log))
