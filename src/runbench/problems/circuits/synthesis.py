"""Gates that Qiskit's library breaks down for us: the other standard gates, matrices, and many controls."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import Any

import numpy as np
from qiskit.circuit.library import (
    C3XGate,
    C4XGate,
    MCPhaseGate,
    UnitaryGate,
    get_standard_gate_name_mapping,
)
from qiskit.quantum_info import Operator, SparsePauliOp, random_unitary
from scipy.linalg import schur

from runbench.problems.circuits.circuit import CircuitError, Parts
from runbench.problems.circuits.native import NATIVE, add_native, add_phase, add_rotation, moved
from runbench.problems.tensors import Tensor, unitary
from runbench_drivers.problem import Clifford, Rotation

MOST_MATRIX_QUBITS = 7
_TOLERANCE = 1e-10
_NEGLIGIBLE = 1e-14


@cache
def _library() -> dict[str, Any]:
    classes = {name: gate.base_class for name, gate in get_standard_gate_name_mapping().items()}
    return classes | {"c3x": C3XGate, "c4x": C4XGate}


@lru_cache(maxsize=1024)
def standard_gate(name: str, angles: tuple[float, ...]) -> Parts:
    """On qubits 0, 1, …, by Qiskit's name. The list is shared, and must not be changed."""
    parts = _by_definition(_library()[name](*angles))
    if name in ("xx_plus_yy", "xx_minus_yy"):
        _put_xx_first(parts)
    return parts


def _put_xx_first(parts: Parts) -> None:
    """Qiskit's definition has YY before XX, as two RY between Cliffords. By hand it is written as it is named.

    The two commute, but an engine's time depends on their order, so the two spellings must share one.
    """
    halves = [index for index, part in enumerate(parts) if isinstance(part, Rotation) and part.letters == "Y"]
    if len(halves) == 2 and halves[1] == halves[0] + 1:
        parts[halves[0]], parts[halves[1]] = parts[halves[1]], parts[halves[0]]


def controlled_phase(angle: float, num_qubits: int) -> Parts:
    """On the state in which every qubit is 1, in a number of gates that grows only as the square of the qubits."""
    return _by_definition(MCPhaseGate(angle, num_qubits - 1))


def _by_definition(gate: Any) -> Parts:
    parts: Parts = []
    definition = gate.definition
    for instruction in definition.data:
        sites = tuple(definition.find_bit(qubit).index for qubit in instruction.qubits)
        if instruction.name in NATIVE:
            add_native(parts, instruction.name, list(map(float, instruction.params)), sites, with_phase=True)
        else:
            parts += moved(_by_definition(instruction.operation), sites, with_phase=True)
    add_phase(parts, float(definition.global_phase))
    return parts


def from_matrix(matrix: Tensor) -> Parts:
    """A unitary whose qubit 0 is the most significant bit.

    Qiskit rounds a two-qubit gate that is close to a special one, to an error of 1e-5. So its result is checked, and
    such a gate is made of two that are far from special.
    """
    width = len(matrix).bit_length() - 1
    _refuse_if_wide(width)
    if not np.allclose(matrix.conj().T @ matrix, np.eye(2**width), rtol=0, atol=_TOLERANCE):
        raise CircuitError("one of its matrices is not unitary to ten digits")
    generic = random_unitary(2**width, seed=0).data
    for factors in ([matrix], [generic, matrix @ generic.conj().T]):
        parts = [part for factor in factors for part in _by_definition(UnitaryGate(Operator(factor).reverse_qargs()))]
        if np.allclose(unitary(parts, width), matrix, rtol=0, atol=_TOLERANCE):
            return parts
    raise CircuitError("one of its matrices cannot be broken into gates to ten digits")


@lru_cache(maxsize=64)
def fractional_power(parts: tuple[Rotation | Clifford, ...], exponent: float, width: int) -> Parts:
    """Of gates on qubits 0, 1, …, by the principal logarithm: eigenvalues e^(iφ) with φ in (-π, π]."""
    _refuse_if_wide(width)
    triangular, basis = schur(unitary(parts, width), output="complex")
    phases = np.angle(np.diag(triangular))
    phases[phases < -np.pi + _TOLERANCE] = np.pi
    generator = (basis * (exponent * phases)) @ basis.conj().T
    terms = SparsePauliOp.from_operator(Operator(generator).reverse_qargs(), atol=_NEGLIGIBLE, rtol=0)
    if commute(terms):
        return evolution(terms, -1.0)
    return from_matrix((basis * np.exp(1j * exponent * phases)) @ basis.conj().T)


def commute(terms: Any) -> bool:
    """Whether all strings of a SparsePauliOp do. Most such sums have one letter a qubit, which is quick to see."""
    strings = terms.paulis
    letters = np.array(
        [(strings.x & ~strings.z).any(0), (strings.x & strings.z).any(0), (~strings.x & strings.z).any(0)]
    )
    if (letters.sum(0) <= 1).all():
        return True
    return all(strings.commutes(strings[index]).all() for index in range(len(strings)))


def evolution(terms: Any, time: float) -> Parts:
    """exp(-i time H), for a SparsePauliOp whose strings commute."""
    parts: Parts = []
    for letters, qubits, weight in terms.to_sparse_list():
        add_rotation(parts, letters, qubits, float(2 * weight.real * time))
    return parts


def _refuse_if_wide(width: int) -> None:
    if width > MOST_MATRIX_QUBITS:
        raise CircuitError(f"it has a matrix or a fractional power on more than {MOST_MATRIX_QUBITS} qubits")
