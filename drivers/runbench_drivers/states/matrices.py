"""Blocks and Pauli strings as arrays. Bit k of an index belongs to the k-th of the sites that are named."""

from __future__ import annotations

from collections.abc import Sequence
from math import cos, sin
from typing import Any

import numpy as np
from numpy.typing import NDArray

from runbench_drivers.lowering import rotations
from runbench_drivers.problem import Rotation, Term, bits
from runbench_drivers.states.blocks import Block

Array = NDArray[Any]


def signs(indices: Array, mask: int | Array) -> Array:
    """What a string of Z on the bits of `mask` multiplies each index by."""
    factors: Array = 1.0 - 2.0 * (np.bitwise_count(indices & mask) & 1)
    return factors


def pauli_times(string: Term | Rotation, sites: Sequence[int], matrix: Array) -> Array:
    """The string's coefficient or angle plays no part."""
    x, z = bits(string._replace(sites=tuple(map(sites.index, string.sites))))
    sources = np.arange(len(matrix)) ^ x
    factors = 1j ** string.letters.count("Y") * signs(sources, z)
    product: Array = factors[:, None] * matrix[sources]
    return product


def unitary(block: Block, sites: Sequence[int]) -> Array:
    """Up to a global phase. Of a diagonal block, one column that holds the diagonal."""
    size = 2 ** len(sites)
    matrix: Array = np.ones((size, 1), dtype=complex) if block.diagonal else np.eye(size, dtype=complex)
    for gate in rotations(block.gates):
        matrix = cos(gate.angle / 2) * matrix - 1j * sin(gate.angle / 2) * pauli_times(gate, sites, matrix)
    return matrix
