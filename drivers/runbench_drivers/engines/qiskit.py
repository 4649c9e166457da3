"""Qiskit's pauli-prop, through its Rust core.

The public functions sort their input in an order that the core's merge does not expect, which leaves
equal strings unmerged. Here the observable is sorted once, and each output is fed back untouched.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from runbench_drivers.driver import CUT_BOTH, Driver, TermBudgetReached
from runbench_drivers.imports import skip_package_init
from runbench_drivers.problem import Rotation, Term, bits

FEWEST_GATES_PER_QUBIT = 15  # a call packs and unpacks every string, which costs a gate for each four qubits


class PauliProp(Driver):
    """pauli-prop, with a term budget that only the memory limit sets."""

    name = "qiskit"
    title = "Qiskit pauli-prop"
    module = "pauli_prop._accelerate"
    distribution = "pauli-prop"
    install = "pip install pauli-prop==0.2.1"
    rule = CUT_BOTH
    cutoff_caveat = "it has no weight cutoff"
    relative_cost = 4.5

    @classmethod
    def load(cls, threads: int) -> None:
        skip_package_init("pauli_prop")
        super().load(threads)

    def build(self) -> None:
        import numpy as np
        from pauli_prop._accelerate import evolve_by_circuit

        self.evolve = evolve_by_circuit
        width = self.problem.num_qubits
        words = -(-2 * width // 64)

        def packed_words(term: Term) -> list[int]:
            x, z = bits(term)
            return [(x | z << width) >> 64 * word & (2**64 - 1) for word in range(words)]

        terms = sorted(self.problem.observable, key=packed_words)
        self.strings = self._rows(terms)
        self.coefficients = np.array([term.coefficient for term in terms], dtype=np.float64)
        self.circuits = []
        for stretch in self.stretches.cut(self.problem.gates, FEWEST_GATES_PER_QUBIT * width):
            gates = self.rotations(stretch)
            self.circuits.append((self._rows(gates), [gate.sites for gate in gates], [gate.angle for gate in gates]))
        # It holds each term twice, plus an index. This many terms fill the memory limit, so the cap can
        # never cut a step of a run that stays inside the limit.
        self.max_terms = self.settings.memory_limit // (16 * (words + 1))

    def _rows(self, strings: Sequence[Term | Rotation]) -> Any:
        import numpy as np

        width = self.problem.num_qubits
        rows = np.zeros((len(strings), 2 * width), dtype=bool)
        for row, string in zip(rows, strings, strict=True):
            for letter, site in zip(string.letters, string.sites, strict=True):
                row[site], row[width + site] = letter != "Z", letter != "X"
        return rows

    def advance(self) -> None:
        for circuit in self.stretches.in_turn(self.circuits):
            self.strings, self.coefficients, _ = self.evolve(
                self.strings, self.coefficients, *circuit, self.max_terms, self.settings.atol, "h"
            )
            if len(self.coefficients) >= self.max_terms:
                raise TermBudgetReached(f"it reached the {self.max_terms:,} terms that fit in the memory limit")

    def value(self) -> float:
        width = self.problem.num_qubits
        diagonal = ~self.strings[:, :width].any(axis=1)
        flips = self.strings[diagonal][:, [width + site for site in self.problem.occupied]].sum(axis=1)
        return float((self.coefficients[diagonal] * (1 - 2 * (flips % 2))).sum())

    def count_terms(self) -> int:
        return len(self.coefficients)

    def squared_norm(self) -> float:
        return float(self.coefficients @ self.coefficients) - self.squared_constant()

    def export(self) -> Iterator[Term]:
        width = self.problem.num_qubits
        codes = self.strings[:, :width] + 2 * self.strings[:, width:]
        for row, coefficient in zip(codes.tolist(), self.coefficients, strict=True):
            yield Term.from_label(("IXZY"[code] for code in row), coefficient)
