"""Exact expectation values from a state vector."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from runbench.problems.tensors import Tensor, apply_gate, apply_matrix, apply_pauli, unitary
from runbench_drivers.jordan_wigner import on_qubits
from runbench_drivers.lowering import rotations
from runbench_drivers.problem import Problem, flattened
from runbench_drivers.product_states import turns_into_bases
from runbench_drivers.states.blocks import Block, narrowed, wide_blocks

WORKING_COPIES = 4  # of the state, at the peak
_BLOCK_QUBITS = 5

_Pass = Callable[[Tensor], Tensor]


def exact_values(problem: Problem) -> Iterator[float]:
    """The value after step 1, 2, … Gate by gate, so that drivers are checked against none of their own steps."""
    problem = on_qubits(problem)
    return _values(problem, [partial(apply_gate, gate=gate) for gate in flattened(problem.gates)])


def fused_values(problem: Problem) -> Iterator[float]:
    """The same in blocks of gates, since each pass over a large state costs about the same."""
    problem = on_qubits(problem)
    blocks = wide_blocks(narrowed(problem.gates, _BLOCK_QUBITS), _BLOCK_QUBITS)
    return _values(problem, list(map(_as_pass, blocks)))


def _as_pass(block: Block) -> _Pass:
    local = [gate._replace(sites=tuple(map(block.sites.index, gate.sites))) for gate in block.gates]
    return partial(apply_matrix, matrix=unitary(local, len(block.sites)), axes=block.sites)


def _values(problem: Problem, step: Sequence[_Pass]) -> Iterator[float]:
    state: Tensor = np.zeros((2,) * problem.num_qubits + (1,), dtype=np.complex128)
    state[tuple(int(site in problem.occupied) for site in range(problem.num_qubits))] = 1
    for gate in turns_into_bases(problem):
        state = apply_gate(state, gate)
    for _ in range(problem.steps):
        for apply in step:
            state = apply(state)
        state = np.ascontiguousarray(state)
        yield float(sum(c * np.vdot(state, apply_pauli(state, p, q)).real for p, q, c in problem.observable))


def parameter_shift_gradient(problem: Problem) -> list[float]:
    """The final value's derivative by each angle of the lowered step, summed over the steps that share it."""
    step = rotations(problem.gates)
    unrolled = step * problem.steps

    def shifted(index: int, shift: float) -> float:
        gate = unrolled[index]._replace(angle=unrolled[index].angle + shift)
        return next(exact_values(problem._replace(gates=(*unrolled[:index], gate, *unrolled[index + 1 :]), steps=1)))

    slopes = [(shifted(index, np.pi / 2) - shifted(index, -np.pi / 2)) / 2 for index in range(len(unrolled))]
    return [sum(slopes[index :: len(step)]) for index in range(len(step))]
