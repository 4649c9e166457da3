from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from runbench_drivers.channels import pauli_loss
from runbench_drivers.driver import CUT_BRANCHES, Driver, Unsupported
from runbench_drivers.imports import skip_package_init
from runbench_drivers.problem import Channel, Rotation, Term, bits, mask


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
    noises = ("depolarizing",)
    noise_rule = "every term is cut after each layer of noise"
    noise_caveat = "it has only depolarising noise on every qubit at once"
    quantities = ("expectation", "autocorrelation")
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
        self.result: Any = None
        pauli = problem.family == "pauli"
        terms = {self._string(term): term.coefficient for term in problem.observable}
        self.sum = (core.PauliTermSum if pauli else core.MajoranaTermSum)(terms)
        self.state = mask(problem.occupied)
        self.weights = [(self._string(term), term.coefficient) for term in problem.overlap_with or ()]
        unitary = [gate for gate in problem.gates if not isinstance(gate, Channel)]
        step: list[Any] = [AbstractRotation(self._string(gate), gate.angle) for gate in self.rotations(unitary)]
        noise = self._noise()
        if noise:  # which acts after each layer, so a step is one
            step = [step]
        self.circuit = AbstractCircuit(step * (1 if self.stepped else problem.steps))
        self.no_gates = AbstractCircuit([])
        truncators = [core.CoefficientTruncator(settings.atol)] if settings.atol else []
        if settings.cutoff is not None:
            truncators.append(core.WeightTruncator(settings.cutoff))
        elif noise:  # without one, its noise goes by a stale weight after a rotation by π/2
            truncators.append(core.WeightTruncator(problem.num_qubits))
        propagator = core.PauliPropagator if pauli else core.MajoranaPropagator
        self.propagator = propagator(noise=noise, truncation=truncators, n_threads=settings.threads)

    def _noise(self) -> Any:
        """The one kind that it declares is the same channel on every qubit, after the step's gates."""
        channel = next((gate for gate in self.problem.gates if isinstance(gate, Channel)), None)
        if channel is None:
            return None
        if pauli_loss(channel) >= 1:
            raise Unsupported(f"propaq takes noise as a rate, and none gives depolarizing of {channel.probability:g}")
        return self.core.UniformNoiseModel(-math.log1p(-pauli_loss(channel)))

    def _string(self, string: Term | Rotation) -> Any:
        if self.problem.family == "pauli":
            return self.core.PauliString(*bits(string), self.problem.num_qubits)
        return self.core.MajoranaMonomial(mask(string.sites), 2 * self.problem.num_qubits)

    def advance(self) -> None:
        """Its quickest call gives a value and no operator, so an overlap takes the other."""
        if self.stepped or self.problem.overlap_with is not None:
            self.sum = self.propagator.propagate(self.sum, self.circuit)
        else:
            self.result = self.propagator.expectation_value(self.sum, self.circuit, self.state)

    def value(self) -> float:
        return float(self.result.expectation_value)

    def overlap(self) -> float:
        return float(sum(weight * self.sum[string] for string, weight in self.weights))

    def count_terms(self) -> int:
        counts = self.result.n_terms if self.result else None  # one for each gate
        return int(counts[-1]) if counts else len(self.sum)

    def squared_norm(self) -> float | None:
        """Its quickest call leaves no operator to ask."""
        return None if self.result else float(self.sum.norm_squared()) - self.squared_constant()

    def count_peak_terms(self) -> int | None:
        return int(max(self.result.n_terms, default=0)) if self.result else None


class SteppedPropaq(Propaq):
    """propaq with a call for each step, which gives a value after every one."""

    variant = "stepped"
    rule = "cut each new branch, and every term between steps"
    stepped = only_when_named = True
    relative_cost = 4.5

    def value(self) -> float:
        return float(self.propagator.expectation_value(self.sum, self.no_gates, self.state).expectation_value)

    def export(self) -> Iterator[Term]:
        for string, coefficient in self.sum.items():
            if self.problem.family == "pauli":
                yield Term.from_bits(string.x, string.z, coefficient)
            else:
                yield Term("", tuple(i for i in range(string.n_modes) if string.modes >> i & 1), coefficient)
