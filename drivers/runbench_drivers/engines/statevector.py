from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import Any

from runbench_drivers.driver import Unsupported
from runbench_drivers.jordan_wigner import on_qubits
from runbench_drivers.problem import Gate, mask
from runbench_drivers.product_states import turns_into_bases
from runbench_drivers.states.aer import AerDriver
from runbench_drivers.states.blocks import Block, narrowed, wide_blocks
from runbench_drivers.states.capacity import BYTES_PER_AMPLITUDE, most_qubits

FEWEST_BLOCKS = 20  # a further call costs microseconds
_ALIGNMENT = 64  # bytes; its vector instructions fault on less than 32
_WIDEST_MATRIX = 5
_WIDEST_DIAGONAL = 10
# The time of one pass, over that of a one-qubit gate, as measured at 24 qubits.
_MATRIX_COSTS = {1: 1.0, 2: 3.0, 3: 4.5, 4: 9.0, 5: 18.0}
_DIAGONAL_COST = 3.0


class StateVector(AerDriver):
    """Aer's state vector, updated in place by gates that were fused off the clock."""

    name = "statevector"
    title = "Aer statevector"
    method = "state vector"
    rule = "none"
    truncation = truncates = None
    witness = True
    axes = tuple("".join(letters) for length in (1, 2) for letters in product("XYZ", repeat=length))
    threaded = True

    def build(self) -> None:
        from runbench_drivers.states.readout import Readout

        problem = on_qubits(self.problem)
        most = most_qubits(self.settings.memory_limit)
        if problem.num_qubits > most:
            raise Unsupported(f"the memory limit holds a state vector of {most} qubits, not of {problem.num_qubits}")
        self.amplitudes = _aligned_zeros(2**problem.num_qubits)
        self.amplitudes[mask(problem.occupied)] = 1
        self.state = self._state_in(self.amplitudes)
        for block in _quickest_blocks(turns_into_bases(problem)):
            self._call(block)()
        self.state.flush()
        self.readout = Readout(problem.observable, problem.num_qubits)
        calls = tuple(map(self._call, _quickest_blocks(problem.gates)))
        self.calls = self.stretches.cut_forwards(calls, FEWEST_BLOCKS)

    def _state_in(self, amplitudes: Any) -> Any:
        from qiskit_aer.backends.controller_wrappers import AerStateWrapper

        state = AerStateWrapper()
        state.configure("method", "statevector")
        state.configure("parallel_state_update", str(self.settings.threads))
        state.configure("fusion_enable", "false")
        state.initialize_statevector(self.problem.num_qubits, amplitudes, False)
        return state

    def _call(self, block: Block) -> Callable[[], None]:
        from runbench_drivers.states.matrices import unitary

        matrix = unitary(block, block.sites)
        if block.diagonal:
            return partial(self.state.apply_diagonal, block.sites, matrix.ravel().tolist())
        return partial(self.state.apply_unitary, block.sites, matrix)

    def advance(self) -> None:
        for calls in self.stretches.in_turn(self.calls):
            for call in calls:
                call()
            self.state.flush()

    def value(self) -> float:
        return self.readout.value(self.amplitudes)

    def __del__(self) -> None:
        """The amplitudes are NumPy's, so Aer must let go of them without freeing them."""
        if hasattr(self, "state"):
            self.state.move_to_buffer()


def _aligned_zeros(count: int) -> Any:
    import numpy as np

    spare = np.zeros(count + _ALIGNMENT // BYTES_PER_AMPLITUDE, dtype=np.complex128)
    start = -spare.ctypes.data % _ALIGNMENT // BYTES_PER_AMPLITUDE
    return spare[start : start + count]


def _quickest_blocks(gates: Sequence[Gate]) -> list[Block]:
    """Wider blocks make fewer passes but slower ones, and which wins depends on the circuit."""
    narrow = narrowed(gates, _WIDEST_MATRIX)
    candidates = (wide_blocks(narrow, width, diagonal) for width in (1, 3, 4) for diagonal in (_WIDEST_DIAGONAL, 0))
    return min(candidates, key=lambda blocks: sum(map(_cost, blocks)))


def _cost(block: Block) -> float:
    if block.diagonal and len(block.sites) > 1:
        return _DIAGONAL_COST
    return _MATRIX_COSTS[len(block.sites)]
