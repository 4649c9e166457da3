"""A matrix product of Pauli coefficients, cut by quimb: of the observable, or of the density matrix."""

from __future__ import annotations

import importlib
import math
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from runbench_drivers.channels import DAMPING, NOISES
from runbench_drivers.driver import Driver
from runbench_drivers.imports import skip_package_init
from runbench_drivers.jordan_wigner import on_qubits
from runbench_drivers.problem import Channel, Problem, Rotation, Term

if TYPE_CHECKING:
    from runbench_drivers.states.matrices import Array
    from runbench_drivers.states.pauli_chain import PauliChain
    from runbench_drivers.states.transfer import TransferStep

FEWEST_TRANSFERS = 10  # it takes one at a time in any case
_WIDEST_SAFE = 16  # qubits; on w of them, a part can weigh 2^(w/2) times as much in a value as in the 2-norm
_FAINT = 1e-6  # of the norm; a part that carries the whole value is then still known to ten digits
_TRACE_TOLERANCE = 1e-10
_IDENTITY = Term("", (), 1.0)


class _PauliProduct(Driver):
    """What the two pictures share. One operator is evolved in the `chain`, and another is read against it."""

    title = "quimb MPO"
    module = "quimb.tensor"
    distribution = "quimb"
    install = "pip install 'quimb>=1.16,<1.17'"
    rule = "keep the largest singular values of a bond"
    truncation = "bond_dimension"
    truncation_ladder = (2, 4, 8, 16, 32)
    families = ("pauli", "majorana")
    noises = NOISES
    quantities = ("expectation", "autocorrelation")
    witness = pauli_basis = product_states = keeps_cliffords = True
    thread_variable = "OMP_NUM_THREADS"

    chain: PauliChain
    read_against: Sequence[Term]  # empty where that is a state

    @classmethod
    def load(cls, threads: int) -> None:
        """Import only quimb's decompositions, uncompiled: their time is all LAPACK's, and Numba would take seconds."""
        os.environ["OMP_NUM_THREADS"] = str(threads)
        os.environ["NUMBA_DISABLE_JIT"] = "1"
        skip_package_init("quimb")
        skip_package_init("quimb.tensor")
        importlib.import_module("runbench_drivers.states.pauli_chain")

    def build(self) -> None:
        self.qubits = on_qubits(self.problem)
        self.bond = None if self.settings.truncation is None else int(self.settings.truncation)
        self.terms = _without_constant(self.qubits.observable)
        # Every channel keeps the trace, so the observable's constant needs no evolving.
        weights = self.qubits.overlap_with
        self.constant = _constant(self.qubits.observable) * (1.0 if weights is None else _constant(weights))
        self.steps = iter(self._begin())

    def _begin(self) -> list[TransferStep]:
        """Set `chain` and `read_against`, and return the steps."""
        raise NotImplementedError

    def warm_up(self) -> None:
        """Load LAPACK's routines, which the first call does."""
        gates = tuple(Rotation("XY", (site, site + 1), 0.7) for site in (0, 1, 2, 0))
        problem = Problem("pauli", 4, gates, 1, (Term("Z", (2,), 1.0),))
        throwaway = type(self)(problem, self.settings)
        throwaway.build()
        throwaway.advance()
        throwaway.value()

    def advance(self) -> None:
        self.step = next(self.steps)
        transfers = self.step.transfers
        next_places = [transfer.place for transfer in transfers[1:] + transfers[:1]]
        work = tuple(zip(transfers, next_places, strict=True))
        for stretch in self.stretches.in_turn(self.stretches.cut_forwards(work, FEWEST_TRANSFERS)):
            for transfer, next_place in stretch:
                self.chain.apply(transfer, next_place)

    def overlap(self) -> float:
        found = self.chain.coefficients(self.read_against, self.step.places)
        pairs = zip(self.read_against, found, strict=True)
        return self.constant + sum(term.coefficient * coefficient.number() for term, coefficient in pairs)

    def kept_norm(self) -> float:
        return float(self.chain.kept_share)

    def error_bound(self) -> float | None:
        """Bound an overlap by Cauchy-Schwarz. Of an expectation value, a small discarded 2-norm says nothing."""
        if self.qubits.overlap_with is not None:
            return self.chain.distance * _norm(self.read_against)
        return 0.0 if self._lost_only_rounding() else None

    def _lost_only_rounding(self) -> bool:
        """Say whether nothing was cut, and nothing that matters can have been taken for rounding.

        On many qubits a part of the size of rounding can carry the whole value, as a projector does beside a string.
        But a gate changes a part's size by a small factor, so such a part is faint for a while before it is dropped.
        """
        return not self.chain.was_cut and (self.step.width <= _WIDEST_SAFE or self.chain.faintest >= _FAINT)


class HeisenbergProduct(_PauliProduct):
    """Takes the observable backwards. All steps are the same, so each gives the value after one more."""

    name = "mpo"
    variant = "heisenberg"
    method = "matrix product observable"
    truncates = "observable"

    def _begin(self) -> list[TransferStep]:
        from runbench_drivers.states.pauli_chain import PauliChain
        from runbench_drivers.states.transfer import steps_backwards

        self.chain = PauliChain.of_terms(self.terms, self.qubits.num_qubits, self.bond)
        self.read_against = self.qubits.overlap_with or ()
        self.state = _initial_factors(self.qubits)
        return steps_backwards(self.qubits)

    def value(self) -> float:
        qubits_in_line = sorted(range(len(self.state)), key=self.step.places.__getitem__)
        return self.constant + self.chain.product_overlap([self.state[qubit] for qubit in qubits_in_line])


class SchrodingerProduct(_PauliProduct):
    """Takes the density matrix forwards, or for an overlap the weights, which evolve like one."""

    name = "mpo"
    variant = "schrodinger"
    method = "matrix product density matrix"
    truncates = "state"

    def _begin(self) -> list[TransferStep]:
        from runbench_drivers.states.pauli_chain import PauliChain
        from runbench_drivers.states.transfer import steps_forwards

        weights = self.qubits.overlap_with
        if weights is None:
            self.chain = PauliChain.of_product(_initial_factors(self.qubits), self.bond)
        else:
            # Only damping makes other strings of the identity.
            is_damped = any(isinstance(gate, Channel) and gate.kind == DAMPING for gate in self.qubits.gates)
            evolved = weights if is_damped else _without_constant(weights)
            self.chain = PauliChain.of_terms(evolved, self.qubits.num_qubits, self.bond)
        self.read_against = self.terms
        self.has_kept_trace = True
        return steps_forwards(self.qubits)

    def value(self) -> float:
        """Divide by the trace, which cuts change. If they have taken all of it, only the constant is known."""
        trace, *found = self.chain.coefficients([_IDENTITY, *self.terms], self.step.places)
        self.has_kept_trace &= abs(trace.number() - 1) <= _TRACE_TOLERANCE
        if not trace.unit:
            return self.constant
        pairs = zip(self.terms, found, strict=True)
        total = sum(term.coefficient * coefficient.number(trace.log_norm) for term, coefficient in pairs)
        return self.constant + total / trace.number(trace.log_norm)

    def _lost_only_rounding(self) -> bool:
        return self.has_kept_trace and super()._lost_only_rounding()


def _constant(terms: Sequence[Term]) -> float:
    return sum(term.coefficient for term in terms if not term.sites)


def _without_constant(terms: Sequence[Term]) -> list[Term]:
    return [term for term in terms if term.sites]


def _norm(terms: Sequence[Term]) -> float:
    """Return the 2-norm of the coefficients, with equal strings added up."""
    sums: dict[tuple[str, tuple[int, ...]], float] = {}
    for letters, sites, coefficient in terms:
        sums[letters, sites] = sums.get((letters, sites), 0.0) + coefficient
    return math.hypot(*sums.values())


def _initial_factors(problem: Problem) -> list[Array]:
    """Return the expectation values of I, X, Y and Z on each qubit of the initial state."""
    import numpy as np

    from runbench_drivers.states.transfer import LETTERS

    factors = np.zeros((problem.num_qubits, 4))
    for site, basis in enumerate(problem.bases or "Z" * problem.num_qubits):
        factors[site, [0, LETTERS.index(basis)]] = 1, -1 if site in problem.occupied else 1
    return list(factors)
