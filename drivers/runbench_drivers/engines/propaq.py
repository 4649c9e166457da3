from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from runbench_drivers.driver import CUT_BRANCHES, Driver
from runbench_drivers.imports import skip_package_init
from runbench_drivers.problem import Rotation, Term, bits, mask


class Propaq(Driver):
    """propaq in one call over the whole circuit, its quickest way. More calls would change its result."""

    name = distribution = "propaq"
    variant = "onecall"
    module = "propaq._rust_core"
    install = "pip install --no-deps propaq==0.1.8  # on Python 3.11 or 3.12"
    rule = CUT_BRANCHES
    families = ("pauli", "majorana")
    cutoffs = ("weight",)
    cutoff_caveat = "its Majorana cutoff bounds Jordan-Wigner weight"
    max_qubits = 2048
    stepped = False
    threaded = True
    thread_variable = "RAYON_NUM_THREADS"
    relative_cost = 1.3

    @classmethod
    def load(cls, threads: int) -> None:
        for package in ("propaq", "propaq.circuits"):
            skip_package_init(package)
        super().load(threads)

    def build(self) -> None:
        from propaq import _rust_core as core
        from propaq.circuits.abstract import AbstractCircuit, AbstractRotation

        problem, settings = self.problem, self.settings
        self.core = core
        pauli = problem.family == "pauli"
        terms = {self._string(term): term.coefficient for term in problem.observable}
        self.sum = (core.PauliTermSum if pauli else core.MajoranaTermSum)(terms)
        self.state = mask(problem.occupied)
        step = [AbstractRotation(self._string(gate), gate.angle) for gate in self.rotations()]
        self.circuit = AbstractCircuit(step * (1 if self.stepped else problem.steps))
        self.no_gates = AbstractCircuit([])
        truncators = [core.CoefficientTruncator(settings.atol)] if settings.atol else []
        if settings.cutoff is not None:
            truncators.append(core.WeightTruncator(settings.cutoff))
        propagator = core.PauliPropagator if pauli else core.MajoranaPropagator
        self.propagator = propagator(truncation=truncators, n_threads=settings.threads)

    def _string(self, string: Term | Rotation) -> Any:
        if self.problem.family == "pauli":
            return self.core.PauliString(*bits(string), self.problem.num_qubits)
        return self.core.MajoranaMonomial(mask(string.sites), 2 * self.problem.num_qubits)

    def advance(self) -> None:
        self.result = self.propagator.expectation_value(self.sum, self.circuit, self.state)

    def value(self) -> float:
        return float(self.result.expectation_value)

    def count_terms(self) -> int:
        counts = self.result.n_terms  # one for each gate
        return int(counts[-1]) if counts else len(self.sum)

    def count_peak_terms(self) -> int | None:
        return None if self.stepped else int(max(self.result.n_terms, default=0))


class SteppedPropaq(Propaq):
    """propaq with a call for each step, which gives a value after every one."""

    variant = "stepped"
    rule = "cut each new branch, and every term between steps"
    stepped = only_when_named = True
    relative_cost = 4.5

    def advance(self) -> None:
        self.sum = self.propagator.propagate(self.sum, self.circuit)

    def value(self) -> float:
        return float(self.propagator.expectation_value(self.sum, self.no_gates, self.state).expectation_value)

    def count_terms(self) -> int:
        return len(self.sum)

    def export(self) -> Iterator[Term]:
        for string, coefficient in self.sum.items():
            if self.problem.family == "pauli":
                yield Term.from_bits(string.x, string.z, coefficient)
            else:
                yield Term("", tuple(i for i in range(string.n_modes) if string.modes >> i & 1), coefficient)
