"""Gates on an array whose first axes are qubits. Cliffords are written out with their phases, apart from lowering."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import cos, sin, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from runbench_drivers.problem import Clifford, Rotation

Tensor = NDArray[np.complex128]

PAULIS = {"I": [[1, 0], [0, 1]], "X": [[0, 1], [1, 0]], "Y": [[0, -1j], [1j, 0]], "Z": [[1, 0], [0, -1]]}
_CLIFFORDS = {
    **{name.lower(): np.array(matrix) for name, matrix in PAULIS.items()},
    "h": np.array([[1, 1], [1, -1]]) / sqrt(2),
    "s": np.diag([1, 1j]),
    "sdg": np.diag([1, -1j]),
    "sx": np.array([[1 + 1j, 1 - 1j], [1 - 1j, 1 + 1j]]) / 2,
    "sxdg": np.array([[1 - 1j, 1 + 1j], [1 + 1j, 1 - 1j]]) / 2,
    "cx": np.eye(4)[[0, 1, 3, 2]],
    "cz": np.diag([1, 1, 1, -1]),
    "swap": np.eye(4)[[0, 2, 1, 3]],
}


def apply_matrix(tensor: NDArray[Any], matrix: NDArray[Any], axes: Sequence[int]) -> NDArray[Any]:
    gathered = np.moveaxis(tensor, axes, range(len(axes)))
    product: NDArray[Any] = matrix @ gathered.reshape(len(matrix), -1)
    return np.moveaxis(product.reshape(gathered.shape), range(len(axes)), axes)


def apply_pauli(tensor: Tensor, letters: str, axes: Sequence[int]) -> Tensor:
    flipped = np.flip(tensor, tuple(axis for letter, axis in zip(letters, axes, strict=True) if letter != "Z"))
    result: Tensor = flipped * (-1j) ** letters.count("Y")
    for letter, axis in zip(letters, axes, strict=True):
        if letter != "X":
            result[(slice(None),) * axis + (1,)] *= -1
    return result


def apply_gate(tensor: Tensor, gate: Rotation | Clifford) -> Tensor:
    if isinstance(gate, Clifford):
        return apply_matrix(tensor, _CLIFFORDS[gate.name], gate.sites)
    turned = apply_pauli(tensor, gate.letters, gate.sites)
    turned *= -1j * sin(gate.angle / 2)
    turned += cos(gate.angle / 2) * tensor
    return turned


def pauli_coefficients(matrix: Tensor) -> Tensor:
    """Return the coefficient of each Pauli string, on an axis for each qubit that goes through I, X, Y and Z.

    The matrix has an axis for each qubit of its rows, and then for each of its columns.
    """
    basis = np.array(list(PAULIS.values())) / 2
    for remaining in range(matrix.ndim // 2, 0, -1):  # trade a qubit's row and column for its Pauli letter
        matrix = np.tensordot(matrix, basis, axes=([0, remaining], [2, 1]))
    return matrix


def identity(num_qubits: int) -> Tensor:
    return np.eye(2**num_qubits, dtype=np.complex128).reshape((2,) * num_qubits + (-1,))


def unitary(gates: Iterable[Rotation | Clifford], num_qubits: int) -> Tensor:
    tensor = identity(num_qubits)
    for gate in gates:
        tensor = apply_gate(tensor, gate)
    return tensor.reshape(2**num_qubits, -1)
