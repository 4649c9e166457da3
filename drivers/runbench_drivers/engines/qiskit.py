"""Qiskit's pauli-prop, through its Rust core.

The public functions sort their input in an order that the core's merge does not expect, which leaves
equal strings unmerged. Here the observable is sorted once, and each output is fed back untouched.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from runbench_drivers.channels import has_channels, pauli_errors, pauli_loss
from runbench_drivers.driver import CUT_BOTH, Driver, TermBudgetReached, Unsupported
from runbench_drivers.imports import skip_package_init
from runbench_drivers.lowering import rotation_on
from runbench_drivers.problem import Channel, Gate, Rotation, Term
from runbench_drivers.step_noise import TERMS_AT_ONCE, StepNoise, step_noise

FEWEST_GATES_PER_QUBIT = 15  # a call packs and unpacks every string, which costs a gate for each four qubits


class _Circuit(NamedTuple):
    """One of its two calls, and the arguments that describe the gates."""

    evolve: Callable[..., Any]
    arguments: tuple[Any, ...]


class PauliProp(Driver):
    """pauli-prop, with a term budget that only the memory limit sets."""

    name = "qiskit"
    title = "Qiskit pauli-prop"
    module = "pauli_prop._accelerate"
    distribution = "pauli-prop"
    install = "pip install pauli-prop==0.2.1"
    rule = CUT_BOTH
    witness = True
    cutoff_caveat = "it has no weight cutoff"
    noises = ("depolarizing", "dephasing", "gate1", "gate2")
    noise_caveat = "it has only Pauli noise"
    quantities = ("expectation", "autocorrelation")
    product_states = prefers_zero_state = True
    relative_cost = 4.5

    @classmethod
    def load(cls, threads: int) -> None:
        skip_package_init("pauli_prop")
        super().load(threads)

    def build(self) -> None:
        import numpy as np
        from pauli_prop import _accelerate

        self.core = _accelerate
        width = self.problem.num_qubits
        words = -(-2 * width // 64)
        rows = self._rows(self.problem.observable)
        order = _sort_keys(rows).argsort()
        self.strings = rows[order]
        self.coefficients = np.array([term.coefficient for term in self.problem.observable], dtype=np.float64)[order]
        stretches = self.stretches.cut(self.problem.gates, FEWEST_GATES_PER_QUBIT * width)
        self.circuits = [self._noisy(gates) if has_channels(gates) else self._unitary(gates) for gates in stretches]
        self.step_noise = step_noise(self.problem)
        self.taken_by_noise = 0.0 if self.step_noise else None
        if weights := self.problem.overlap_with:
            self.wanted = _sort_keys(self._rows(weights))
            self.weights = np.array([term.coefficient for term in weights])
        # It holds each term twice, plus an index. This many terms fill the memory limit, so the cap can
        # never cut a step of a run that stays inside the limit.
        self.max_terms = self.settings.memory_limit // (16 * (words + 1))

    def _unitary(self, stretch: Sequence[Gate]) -> _Circuit:
        gates = self.rotations(stretch)
        arguments = self._rows(gates), [gate.sites for gate in gates], [gate.angle for gate in gates]
        return _Circuit(self.core.evolve_by_circuit, arguments)

    def _noisy(self, stretch: Sequence[Gate]) -> _Circuit:
        """A channel is a Pauli-Lindblad error, with a generator for each of its errors."""
        turns: list[Rotation] = []
        sites, is_channel, generators, rates = [], [], [], []
        for gate in stretch:
            if isinstance(gate, Channel):
                errors = [rotation_on(letters, gate.sites, 0.0) for letters in pauli_errors(gate)]
                sites.append([error.sites for error in errors])
                is_channel.append(True)
                generators.append(list(self._rows(errors)))
                rates.append([_rate(gate)] * len(errors))
                continue
            for turn in self.rotations([gate]):
                turns.append(turn)
                sites.append([turn.sites])
                is_channel.append(False)
        arguments = self._rows(turns), sites, [turn.angle for turn in turns], is_channel, generators, rates
        return _Circuit(self.core.evolve_by_noisy_circuit, arguments)

    def _rows(self, strings: Sequence[Term | Rotation]) -> Any:
        import numpy as np

        width = self.problem.num_qubits
        rows = np.zeros((len(strings), 2 * width), dtype=bool)
        for row, string in zip(rows, strings, strict=True):
            for letter, site in zip(string.letters, string.sites, strict=True):
                row[site], row[width + site] = letter != "Z", letter != "X"
        return rows

    def advance(self) -> None:
        if self.step_noise and self.taken_by_noise is not None:
            with self.stretches.off_the_clock():
                self.taken_by_noise += self._taken_by(self.step_noise)
        for evolve, arguments in self.stretches.in_turn(self.circuits):
            self.strings, self.coefficients, _ = evolve(
                self.strings, self.coefficients, *arguments, self.max_terms, self.settings.atol, "h"
            )
            if len(self.coefficients) >= self.max_terms:
                raise TermBudgetReached(f"it reached the {self.max_terms:,} terms that fit in the memory limit")

    def _taken_by(self, noise: StepNoise) -> float:
        """Return what the noise is about to take."""
        import numpy as np

        width, taken = self.problem.num_qubits, 0.0
        for start in range(0, len(self.coefficients), TERMS_AT_ONCE):
            rows = slice(start, start + TERMS_AT_ONCE)
            x, z = self.strings[rows, :width], self.strings[rows, width:]
            letters, xs_and_ys = (np.einsum("ij->i", bits, dtype=np.int16) for bits in (x | z, x))
            taken += noise.taken(self.coefficients[rows] ** 2, letters, xs_and_ys)
        return taken

    def value(self) -> float:
        strings, width = self.strings, self.problem.num_qubits
        x, z = strings[:, :width], strings[:, width:]
        if self.problem.bases:
            state = self._rows([Term.from_label(self.problem.bases, 1.0)])[0]
            counts = ~((x | z) & ((x != state[:width]) | (z != state[width:]))).any(axis=1)
        else:
            counts = ~x.any(axis=1)
        ones = list(self.problem.occupied)
        flips = (x[counts][:, ones] | z[counts][:, ones]).sum(axis=1)
        return float((self.coefficients[counts] * (1 - 2 * (flips % 2))).sum())

    def overlap(self) -> float:
        """The strings stay in the core's order, so the wanted ones are found by bisection."""
        if not len(self.coefficients):
            return 0.0
        keys = _sort_keys(self.strings)
        places = keys.searchsorted(self.wanted).clip(max=len(keys) - 1)
        return float((self.coefficients[places] * self.weights)[keys[places] == self.wanted].sum())

    def count_terms(self) -> int:
        return len(self.coefficients)

    def squared_norm(self) -> float:
        return float(self.coefficients @ self.coefficients) - self.squared_constant()

    def export(self) -> Iterator[Term]:
        width = self.problem.num_qubits
        codes = self.strings[:, :width] + 2 * self.strings[:, width:]
        for row, coefficient in zip(codes.tolist(), self.coefficients, strict=True):
            yield Term.from_label(("IXZY"[code] for code in row), coefficient)


def _sort_keys(rows: Any) -> Any:
    """The core orders strings by their 64-bit words, the first word first, and column 0 is a word's lowest bit."""
    import numpy as np

    packed = np.packbits(rows, axis=1, bitorder="little")
    padded = np.zeros((len(rows), -(-packed.shape[1] // 8) * 8), dtype=np.uint8)
    padded[:, : packed.shape[1]] = packed
    return padded.view("<u8").byteswap(inplace=True).view(f"S{padded.shape[1]}").ravel()


def _rate(channel: Channel) -> float:
    """A generator scales what it anticommutes with by exp(-2 rate). An affected string does so with so many of them."""
    if pauli_loss(channel) >= 1:
        raise Unsupported(f"qiskit takes noise as rates, and none gives {channel.kind} of {channel.probability:g}")
    anticommuting = (len(pauli_errors(channel)) + 1) // 2
    return -math.log1p(-pauli_loss(channel)) / (2 * anticommuting)
