"""The canonical form of a matrix product, whose tensors have the axes left bond, site and right bond."""

from __future__ import annotations

import numpy as np

from runbench_drivers.states.matrices import Array


def move_centre(tensors: list[Array], start: int, end: int) -> None:
    """Move the centre from one place to another, leaving isometries behind it."""
    for place in range(start, end):
        left, site, _ = tensors[place].shape
        isometry, rest = np.linalg.qr(tensors[place].reshape(left * site, -1))
        tensors[place] = isometry.reshape(left, site, -1)
        tensors[place + 1] = times_left_bond(rest, tensors[place + 1])
    for place in range(start, end, -1):
        left, site, _ = tensors[place].shape
        isometry, rest = np.linalg.qr(tensors[place].reshape(left, -1).T)
        tensors[place] = isometry.T.reshape(len(rest), site, -1)
        tensors[place - 1] = tensors[place - 1] @ rest.T


def times_left_bond(matrix: Array, tensor: Array) -> Array:
    product: Array = matrix @ tensor.reshape(len(tensor), -1)
    return product.reshape(len(matrix), tensor.shape[1], -1)
