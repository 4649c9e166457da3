"""Matrix product states: Aer's, and one in NumPy whose error has a proven bound.

Aer sorts its qubits whenever it hands the state back, which doubles the work on a grid. So the swaps are placed here,
off the clock, and Aer only ever sees gates between neighbours.

Aer does not restore the canonical form after a cut. So the weights that it logs are only estimates of what is lost,
and a later cut can remove the whole state. That is why it is no witness. Its log also slows a step by up to a half,
so it tells no kept norm.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from runbench_drivers.driver import Driver
from runbench_drivers.jordan_wigner import on_qubits
from runbench_drivers.problem import Problem, Rotation, Term
from runbench_drivers.product_states import preparation
from runbench_drivers.states.aer import AerDriver
from runbench_drivers.states.blocks import local_blocks
from runbench_drivers.states.heap import fence_heap
from runbench_drivers.states.line import Operation, placed, steps_on_a_line

FEWEST_BLOCKS_PER_QUBIT = 30  # a further call to Aer carries every tensor out and in again
FEWEST_BLOCKS = 10  # the NumPy chain takes one gate at a time in any case
_NO_CONDITION = (-1, None)
# Aer's estimate ignores the bond dimension, and can be any 64-bit count of bytes. The supervisor holds the real limit.
_ANY_MEMORY_MB = 2**44


class _SvdFailed(RuntimeError):
    """LAPACK did not converge, or was given the empty matrix of a state that has vanished."""


class _OnALine(Driver):
    """What the two matrix product states share."""

    method = "matrix product state"
    truncation = "bond_dimension"
    truncates = "state"
    truncation_ladder = (2, 4, 8, 16, 32)
    keeps_cliffords = True

    def _lay_out(self, fewest_blocks: int) -> None:
        self.qubits = on_qubits(self.problem)
        self.constant = sum(term.coefficient for term in self.qubits.observable if not term.sites)
        self.terms = [term for term in self.qubits.observable if term.sites]
        self.steps = iter(steps_on_a_line(self.qubits, self.stretches, fewest_blocks))

    def warm_up(self) -> None:
        """Load the libraries that the first call needs."""
        pair = Problem("pauli", 2, (Rotation("XX", (0, 1), 0.7),), 1, (Term("Z", (0,), 1.0),))
        throwaway = type(self)(pair, self.settings)
        throwaway.build()
        throwaway.advance()


class MatrixProductState(_OnALine, AerDriver):
    """A call to Aer for each step, which takes the state in, and gives it back with the value."""

    name = "mps"
    title = "Aer MPS"
    rule = "keep the largest singular values of a bond"

    def build(self) -> None:
        from qiskit_aer.backends import controller_wrappers

        self.aer = controller_wrappers
        self.controller = controller_wrappers.aer_controller_execute()
        self.config = self._config()
        self._lay_out(FEWEST_BLOCKS_PER_QUBIT * self.problem.num_qubits)
        self.stretches_done: list[Sequence[list[Operation]]] = []
        self.is_second_try = False
        self.state: Any = None

    def _config(self) -> Any:
        config = self.aer.AerConfig()
        config.method = "matrix_product_state"
        config.shots = config.max_parallel_threads = 1
        config.max_memory_mb = _ANY_MEMORY_MB
        config.enable_truncation = config.fusion_enable = False
        # Aer's own SVD crashes on an empty matrix, where LAPACK's fails. But the OpenBLAS in Aer's wheels reads a
        # column past a matrix, and crashes if no memory is mapped there.
        config.mps_lapack = fence_heap(self.settings.memory_limit)
        if self.settings.truncation is not None:
            config.matrix_product_state_max_bond_dimension = int(self.settings.truncation)
        return config

    def advance(self) -> None:
        step = next(self.steps)
        for stretch in self.stretches.in_turn(step.stretches):
            terms = [placed(term, step.places) for term in self.terms] if stretch is step.stretches[-1] else []
            self.stretches_done.append(stretch)
            if self.is_second_try:
                self._call_block_by_block(stretch, terms)
                continue
            try:
                self._call(stretch, terms)
            except _SvdFailed:  # the state may have vanished in an earlier call, so the second try starts afresh
                self.is_second_try = True
                self.state = None
                self._call_block_by_block([block for done in self.stretches_done for block in done], terms)

    def _call_block_by_block(self, blocks: Sequence[list[Operation]], terms: Sequence[Term]) -> None:
        """Restore the canonical form after each block, which is slow, but leaves no cut able to remove the state."""
        for block in blocks:
            self._call([block])
            self.state = _canonical(self.state)
        self._call([], terms)

    def _call(self, blocks: Sequence[list[Operation]], terms: Sequence[Term] = ()) -> None:
        """Apply the blocks, and read the terms one by one, since each costs as much as the places that it spans."""
        circuit = self._circuit(blocks)
        for index, (letters, places, coefficient) in enumerate(terms):
            circuit.save_expval(places, "save_expval", [letters[::-1]], [coefficient], [0.0], "average", str(index))
        circuit.save_state(range(circuit.num_qubits), "save_matrix_product_state", "single", "state")
        result = self.controller.execute([circuit], None, self.config)
        if not result["success"]:
            raise (_SvdFailed if "SVD" in result["status"] else RuntimeError)(result["status"])
        self.saved = result["results"][0]["data"]
        self.state = self.saved["state"]

    def _circuit(self, blocks: Sequence[list[Operation]]) -> Any:
        circuit = self.aer.AerCircuit()
        circuit.num_qubits = self.qubits.num_qubits
        if self.state is None:
            for name, sites in preparation(self.qubits):
                circuit.gate(name, list(sites), [], [], *_NO_CONDITION, "")
        else:
            circuit.set_matrix_product_state(range(circuit.num_qubits), [self.state])
        for operations in blocks:
            for places, matrix in operations:
                circuit.unitary(places, matrix, *_NO_CONDITION, "")
        return circuit

    def value(self) -> float:
        return float(self.constant + sum(self.saved[str(index)] for index in range(len(self.terms))))


def _canonical(state: Any) -> Any:
    """Return the same state of Aer's, with the true singular values on every bond."""
    import numpy as np

    from runbench_drivers.states.chain import Chain

    pairs, bonds = state
    tensors = [np.stack(pair, axis=1) * values for pair, values in zip(pairs, [*bonds, 1.0], strict=True)]
    tensors, bonds = Chain(tensors).in_vidal_form()
    # Aer ignores strides, so it needs copies.
    return [(tensor[:, 0].copy(), tensor[:, 1].copy()) for tensor in tensors], bonds


class CanonicalMatrixProductState(_OnALine):
    """Cuts only in canonical form, so that it knows exactly what each cut loses."""

    name = "mps"
    variant = "canonical"
    title = "NumPy MPS"
    module = distribution = "numpy"
    install = "pip install numpy"
    rule = "keep the largest singular values of a bond, in canonical form"
    witness = only_when_named = product_states = True
    families = AerDriver.families
    noise_caveat = AerDriver.noise_caveat

    def build(self) -> None:
        from runbench_drivers.states.chain import Chain
        from runbench_drivers.states.matrices import unitary

        self._lay_out(FEWEST_BLOCKS)
        bond = self.settings.truncation
        self.chain = Chain.of_zeros(self.qubits.num_qubits, None if bond is None else int(bond))
        blocks = local_blocks(preparation(self.qubits))
        self.chain.apply([Operation(list(block.sites), unitary(block, block.sites)) for block in blocks])

    def advance(self) -> None:
        step = next(self.steps)
        self.places = step.places
        for stretch in self.stretches.in_turn(step.stretches):
            self.chain.apply([operation for block in stretch for operation in block])

    def value(self) -> float:
        """Read the terms from left to right, so that the centre crosses the line only once."""
        terms = sorted((placed(term, self.places) for term in self.terms), key=lambda term: term.sites)
        return float(self.constant + sum(map(self.chain.expectation, terms)))

    def kept_norm(self) -> float:
        return self.chain.kept_norm

    def error_bound(self) -> float:
        """Return how far the value can differ between two states that are the cuts' angles apart.

        Gates keep the angle between the cut state and the true one, and a cut adds at most its own. Two states at an
        angle θ differ by at most 2 sin θ in the value of any Pauli string.
        """
        return 2 * math.sin(min(self.chain.angle, math.pi / 2)) * sum(abs(term.coefficient) for term in self.terms)
