"""Exact expectation values from a state vector."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from runbench_drivers.jordan_wigner import on_qubits
from runbench.problems.tensors import Tensor, apply_gate, apply_matrix, apply_pauli, unitary
from runbench_drivers.lowering import rotations
from runbench_drivers.problem import Clifford, Problem, Rotation, flattened

BYTES_PER_AMPLITUDE = 4 * 16  # the state and its working copies
_BLOCK_QUBITS = 5
_LOOK_AHEAD = 400


def exact_values(problem: Problem) -> Iterator[float]:
    """The value after step 1, 2, …"""
    problem = on_qubits(problem)
    state: Tensor = np.zeros((2,) * problem.num_qubits + (1,), dtype=np.complex128)
    state[tuple(int(site in problem.occupied) for site in range(problem.num_qubits))] = 1
    step = _fused(flattened(problem.gates))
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


def _fused(gates: Sequence[Rotation | Clifford]) -> list[Callable[[Tensor], Tensor]]:
    """Gathers gates into blocks on a few qubits, since each pass over a large state costs about the same."""
    passes: list[Callable[[Tensor], Tensor]] = []
    waiting = list(reversed(gates))
    while waiting:
        if len(waiting[-1].sites) > _BLOCK_QUBITS:
            passes.append(partial(apply_gate, gate=waiting.pop()))
            continue
        block: list[Rotation | Clifford] = []
        passed_over: list[Rotation | Clifford] = []
        inside: set[int] = set()
        blocked: set[int] = set()
        while waiting and len(passed_over) < _LOOK_AHEAD:
            gate = waiting.pop()
            if blocked.isdisjoint(gate.sites) and len(inside.union(gate.sites)) <= _BLOCK_QUBITS:
                block.append(gate)
                inside.update(gate.sites)
            else:
                passed_over.append(gate)
                blocked.update(gate.sites)
        waiting += reversed(passed_over)
        axes = sorted(inside)
        local = [gate._replace(sites=tuple(map(axes.index, gate.sites))) for gate in block]
        passes.append(partial(apply_matrix, matrix=unitary(local, len(axes)), axes=axes))
    return passes
