"""The solvers in NumPy that hold a light cone whole."""

from __future__ import annotations

from runbench.exact import pauli_vector, state_vector
from runbench_drivers.reference.cone_by_cone import ConeByCone

# For where Aer is absent or fails its check. It is about half as quick, in four times the memory.
STATE_VECTOR = ConeByCone(
    method="state vector",
    values_of=lambda cone, settings, report: state_vector.fused_values(cone),
    bits_per_qubit=1,
    copies=state_vector.WORKING_COPIES,
    seconds_per_work=2e-9,
)

# For noise and overlaps, which no pure state gives.
OPERATOR = ConeByCone(
    method="operator",
    values_of=lambda cone, settings, report: pauli_vector.values(cone, report),
    bits_per_qubit=2,
    copies=pauli_vector.WORKING_COPIES,
    seconds_per_work=2e-10,
)
