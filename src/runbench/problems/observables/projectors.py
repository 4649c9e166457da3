"""Qiskit's letters on given qubits, among which projectors expand to Paulis."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.problems.observables.algebra import Sum
from runbench.problems.observables.reading import Reading
from runbench.problems.observables.strings import IDENTITY

# Each projector is (1 ± P) / 2.
_PAULI_OF = {"0": "Z", "1": "Z", "+": "X", "-": "X", "r": "Y", "l": "Y"}
_ONTO_MINUS_ONE = "1-l"


def add_indexed(letters: str, qubits: Sequence[int], coefficient: complex, reading: Reading) -> None:
    strings = reading.strings
    paulis = [_PAULI_OF.get(letter, letter.upper()) for letter in letters]
    whole = strings.join(list(map(strings.factor, qubits, paulis)))
    if _PAULI_OF.keys().isdisjoint(letters):
        reading.add(whole, coefficient)
        return
    plain = []
    projectors: list[Sum] = []
    for letter, pauli, qubit in zip(letters, paulis, qubits, strict=True):
        if letter in _PAULI_OF:
            half = -0.5 if letter in _ONTO_MINUS_ONE else 0.5
            projectors.append([(IDENTITY, 0.5), (((qubit,), pauli), half)])
        else:
            plain.append((qubit, pauli))
    for string, weight in reading.expansion.product(coefficient, [[(strings.join(plain), 1.0)], *projectors]):
        reading.add(string, weight)
