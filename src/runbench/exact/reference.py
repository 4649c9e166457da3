"""The exact values that `accuracy` measures errors from, where a state vector can give them."""

from __future__ import annotations

from collections.abc import Callable

from pydantic import FiniteFloat, TypeAdapter

from runbench.cache import recall, remember
from runbench.records.schema import Reference
from runbench_drivers import Problem

MOST_QUBITS = 26  # each one more doubles the wait


def exact_reference(problem: Problem, memory_bytes: int, announce: Callable[[str], None]) -> Reference | None:
    from runbench.exact.light_cone import light_cone
    from runbench.exact.state_vector import BYTES_PER_AMPLITUDE, exact_values

    cone = light_cone(problem)
    values = recall("exact", cone, TypeAdapter(list[FiniteFloat]))
    if values is None or len(values) != problem.steps:
        if cone.num_qubits > MOST_QUBITS or BYTES_PER_AMPLITUDE << cone.num_qubits > memory_bytes:
            announce(f"The light cone has {cone.num_qubits} qubits, too many for an exact reference.")
            return None
        announce(f"Computing the exact reference on {cone.num_qubits} qubits, once.")
        values = list(exact_values(cone))
        remember("exact", cone, values)
    return Reference(kind="exact", values=dict(enumerate(values, start=1)))
