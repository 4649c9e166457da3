"""An observable's value in a state vector, in one pass for all the terms that flip the same qubits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from runbench_drivers.problem import Term, bits
from runbench_drivers.states.matrices import Array, signs

_AMPLITUDES_AT_ONCE = 2**15  # so that the working copies stay in the cache, and out of the peak memory
_TERMS_AT_ONCE = 256


class _Pass(NamedTuple):
    """Terms with the same X and Y sites."""

    flipped: int
    z_masks: Array
    weights: Array


class Readout:
    """Bit q of an amplitude's index is qubit q. The state is taken as a table, the low bits naming its columns."""

    def __init__(self, observable: Sequence[Term], num_qubits: int) -> None:
        self._column_bits = (num_qubits + 1) // 2
        by_flips: dict[int, list[tuple[int, complex]]] = {}
        for term in observable:
            x, z = bits(term)
            by_flips.setdefault(x, []).append((z, term.coefficient * 1j ** term.letters.count("Y")))
        self._passes = []
        for x, terms in by_flips.items():
            for start in range(0, len(terms), _TERMS_AT_ONCE):
                z_masks, weights = zip(*terms[start : start + _TERMS_AT_ONCE], strict=True)
                self._passes.append(_Pass(x, np.array(z_masks), np.array(weights)))

    def value(self, state: Array) -> float:
        table = state.reshape(-1, 2**self._column_bits)
        return float(sum(self._value_of(each, table) for each in self._passes))

    def _value_of(self, terms: _Pass, table: Array) -> float:
        height, width = table.shape
        row_flips, column_flips = divmod(terms.flipped, width)
        columns = np.arange(width)
        column_signs = signs(columns[:, None], terms.z_masks).astype(complex)
        total = 0j
        rows_at_once = max(1, _AMPLITUDES_AT_ONCE // width)
        for start in range(0, height, rows_at_once):
            rows = np.arange(start, min(start + rows_at_once, height))
            products = table[rows ^ row_flips]
            if column_flips:
                products = products.take(columns ^ column_flips, axis=1)
            np.conjugate(products, out=products)
            products *= table[start : start + rows_at_once]
            row_signs = signs(rows[:, None], terms.z_masks >> self._column_bits)
            total += ((products @ column_signs) * row_signs).sum(axis=0) @ terms.weights
        return total.real
