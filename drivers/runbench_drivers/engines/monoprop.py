from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from runbench_drivers.driver import CUT_BRANCHES, Driver
from runbench_drivers.problem import Rotation, Term, majorana_phase

VERSIONS_WITH_KNOWN_INSIDES = ("0.9.0", "0.9.1", "0.9.2")  # any other is driven by its public calls alone
FEWEST_GATES = 10  # a call costs microseconds, however many terms there are


def _parameters(rotations: Sequence[Rotation]) -> list[float]:
    """Its gate is exp(+ipH)."""
    return [-gate.angle / 2 for gate in rotations]


class Monoprop(Driver):
    """Algorithmiq's monoprop, with its gates expanded once, off the clock."""

    name = module = distribution = "monoprop"
    install = "pip install monoprop"
    rule = CUT_BRANCHES
    witness = True
    cutoff_rule = "diagonal terms are exempt"
    families = ("pauli", "majorana")
    cutoffs = ("weight", "support", "length")
    noise_caveat = "it has no noise"
    quantities = ("expectation", "autocorrelation")
    operations = ("build_graph", "propagate", "energy", "gradient")
    pictures = ("heisenberg", "schrodinger")
    max_qubits = 1024
    threaded = mpi = True
    thread_variable = "monoprop_NUM_THREADS"

    @classmethod
    def load(cls, threads: int) -> None:
        sys.modules.setdefault("qiskit", None)  # type: ignore[arg-type]  # else imported for unused converters
        os.environ.pop("monoprop_PARTITIONS", None)  # it would override the thread count on record
        super().load(threads)

    @classmethod
    def built_with_mpi(cls) -> bool:
        import monoprop

        return bool(monoprop.has_mpi)

    def build(self) -> None:
        import monoprop

        problem, settings = self.problem, self.settings
        unlimited = problem.num_qubits * (1 if problem.family == "pauli" else 2)
        cutoff = unlimited if settings.cutoff is None else min(settings.cutoff, unlimited)
        options = {"cutoff": cutoff, "lower_atol": settings.atol or None, "comm": self.communicator}
        if settings.picture == "schrodinger":
            options["schrodinger_cutoff"] = min(cutoff + 2, unlimited)
        if problem.family == "majorana":
            options["cutoff_type"] = settings.cutoff_kind
        propagator = monoprop.PauliPropagator if problem.family == "pauli" else monoprop.MajoranaPropagator
        self.propagator = propagator(self._operator(problem.observable), list(problem.occupied), **options)

        stretches = self.stretches.cut(problem.gates, FEWEST_GATES)
        self.knows_insides = monoprop.__version__ in VERSIONS_WITH_KNOWN_INSIDES
        self.calls = [self._call(self.rotations(stretch)) for stretch in stretches]
        if settings.operation not in (None, "propagate"):
            gates = self.rotations()
            self.parameters = _parameters(gates)
            self.whole = monoprop.Circuit(self._gates(gates) * problem.steps, problem.num_qubits, self.parameters)
        self.bound: list[float] | None = None
        if problem.overlap_with:  # every rank reports the identity, which must count once
            own = [term for term in problem.overlap_with if term.sites or self._is_first_rank()]
            self.wanted, self.weights = self._overlap_terms(own)

    def _is_first_rank(self) -> bool:
        return self.communicator is None or self.communicator.Get_rank() == 0

    def _overlap_terms(self, terms: Sequence[Term]) -> tuple[list[Any], Any]:
        """The strings to ask for, and what to multiply each answer by: it gives those of bare Majorana products."""
        import numpy as np
        from monoprop import Majorana, Pauli

        if self.problem.family == "pauli":
            return [Pauli(p, q) for p, q, _ in terms], np.array([term.coefficient for term in terms])
        return [Majorana(*q) for _, q, _ in terms], np.array([c / majorana_phase(len(q)) for _, q, c in terms])

    def _gates(self, rotations: Sequence[Rotation]) -> list[Any]:
        from monoprop import ExpGate

        generators = [self._operator([Term(gate.letters, gate.sites, 1.0)]) for gate in rotations]
        return [ExpGate(generator, index) for index, generator in enumerate(generators)]

    def _call(self, rotations: Sequence[Rotation]) -> Callable[[], None]:
        """Its public `propagate` expands the gates again, in Python, on every step. Where we can, that is done now."""
        import monoprop

        gates, parameters, width = self._gates(rotations), _parameters(rotations), self.problem.num_qubits
        if not self.knows_insides:
            return partial(self.propagator.propagate, monoprop.Circuit(gates, width, parameters))
        strings, weights, mapping, _ = monoprop.expand_monomials(gates, range(len(gates)), width)
        return partial(self.propagator._simulator.propagate, strings, mapping, weights, parameters, None)

    def _operator(self, terms: Sequence[Term]) -> Any:
        from monoprop import MajoranaOperator, Pauli, PauliOperator

        if self.problem.family == "pauli":
            return PauliOperator({Pauli(p, q): c for p, q, c in terms}, self.problem.num_qubits)
        return MajoranaOperator({q: c * majorana_phase(len(q)) for _, q, c in terms}, self.problem.num_qubits)

    def advance(self) -> None:
        for call in self.stretches.in_turn(self.calls):
            call()

    def value(self) -> float:
        return float(self.propagator.expectation_value(self.bound))

    def overlap(self) -> float:
        """Unlike its expectation value, coefficients are each rank's own."""
        own = float((self.propagator.evolved_operator_coefficients(self.wanted, self.bound) @ self.weights).real)
        return own if self.communicator is None else float(self.communicator.allreduce(own))

    def count_terms(self) -> int:
        """Its own count omits the observable's identity term, which no gate makes or changes."""
        apart = self.settings.picture == "heisenberg" and any(not t.sites for t in self.problem.observable)
        return int(self.propagator.size()) + (self._is_first_rank() and apart)

    def squared_norm(self) -> float:
        coefficients = self.propagator.contract_partially(inplace=False)  # there is no graph, so they are as they stand
        return float(coefficients @ coefficients)

    def export(self) -> Iterator[Term]:
        for string, coefficient in self.propagator.evolved_operator(atol=0).terms.items():
            if self.problem.family == "pauli":
                yield Term(string.string, string.qubits, coefficient)
            else:
                yield Term("", string, (coefficient / majorana_phase(len(string))).real)

    def native_bytes(self) -> int | None:
        return int(self.propagator._simulator.operator_memory_bytes()) if self.knows_insides else None

    def build_graph(self) -> None:
        self.propagator.build_graph(self.whole)
        self.bound = self.parameters

    def energy_functional(self) -> Callable[[], float]:
        functional = self.propagator.expectation_value_functional(self.settings.pare)
        return lambda: float(functional(self.parameters))

    def gradient_functional(self) -> Callable[[], tuple[float, Sequence[float]]]:
        functional = self.propagator.expectation_value_and_gradient_functional(self.settings.pare)

        def by_angle() -> tuple[float, Sequence[float]]:
            value, by_parameter = functional(self.parameters)
            return value, by_parameter / -2

        return by_angle
