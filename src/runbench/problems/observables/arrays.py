"""NumPy arrays: a Hermitian matrix, or rows of terms. Imported only when one is met."""

from __future__ import annotations

import io
import tokenize
from typing import Any

import numpy as np
from numpy.typing import NDArray

from runbench.problems.observables.lists import read_collection
from runbench.problems.observables.observable import Reading
from runbench.problems.observables.parts import Unreadable, check_term_count
from runbench.problems.tensors import pauli_coefficients

_MOST_MATRIX_QUBITS = 10  # a matrix on n qubits has up to 4^n terms
_ROUNDING = 1e-14  # of the largest entry; the decomposition's own sums leave less


def read_npy(data: bytes, reading: Reading) -> None:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except (ValueError, TypeError, EOFError, OverflowError, MemoryError, SyntaxError, tokenize.TokenError):
        raise Unreadable(
            "this .npy file is damaged, or holds Python objects, which are unsafe to load; "
            "save a matrix or an array of strings, or use JSON"
        ) from None
    read_array(array, reading)


def read_array(given: Any, reading: Reading) -> None:
    array = np.asarray(given)
    if array.dtype.kind in "biufc":
        _read_matrix(array, reading)
        return
    check_term_count(array.size // 3)  # no term has more than three cells
    if array.size == 0:
        return
    try:
        rows = array.tolist()
    except (SystemError, ValueError):  # how NumPy fails on bytes that are no Unicode character
        raise Unreadable("the array holds damaged text; save it again") from None
    read_collection(_decoded(rows), reading)


def _decoded(value: Any) -> Any:
    """Arrays of dtype S hold their labels as bytes."""
    if isinstance(value, list | tuple):
        return [_decoded(item) for item in value]
    return value.decode("ascii", "replace") if isinstance(value, bytes) else value


def _read_matrix(matrix: NDArray[Any], reading: Reading) -> None:
    """The first Kronecker factor of the matrix is the leftmost letter of a label."""
    width = max(len(matrix).bit_length() - 1, 1) if matrix.ndim else 1
    if matrix.shape != (2**width, 2**width):
        raise Unreadable(f"an array of numbers must be a 2^n × 2^n matrix, but this has the shape {matrix.shape}")
    if width > _MOST_MATRIX_QUBITS:
        raise Unreadable(f"a matrix may act on at most {_MOST_MATRIX_QUBITS} qubits; give its Pauli terms instead")
    reading.strings.qubit_order("a matrix")
    reading.strings.check_width(width, "the matrix")
    if not np.isfinite(matrix).all():
        raise Unreadable("an entry of the matrix is not a finite number")
    entries = matrix.astype(complex)
    coefficients = pauli_coefficients(entries.reshape((2,) * 2 * width))
    kept = np.argwhere(np.abs(coefficients) > _ROUNDING * np.abs(entries).max())
    check_term_count(len(kept))
    for letters in kept.tolist():
        label = "".join("IXYZ"[letter] for letter in letters)
        reading.add(reading.strings.dense(label), complex(coefficients[tuple(letters)]))
