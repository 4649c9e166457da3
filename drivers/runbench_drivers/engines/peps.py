from __future__ import annotations

import os
from typing import Any, NamedTuple

from runbench_drivers.driver import Driver, Unsupported
from runbench_drivers.jordan_wigner import on_qubits
from runbench_drivers.problem import Problem, Rotation, Term
from runbench_drivers.product_states import preparation
from runbench_drivers.states.blocks import local_blocks, narrowed
from runbench_drivers.states.clusters import Neighbours, cluster_around, neighbours_in

FEWEST_BLOCKS = 10  # it takes one gate at a time in any case
MOST_NEIGHBOURS = 10  # a tensor has the bond dimension to this power
_WIDEST_MATRIX = 4  # qubits; a wider term is applied letter by letter
_SMALLEST_SINGULAR_VALUE = 1e-10  # of the largest; the update divides by those that it keeps


class _Reading(NamedTuple):
    """The terms on some sites, their sum as a matrix if that is small, and the cluster that they are read from."""

    sites: tuple[int, ...]
    terms: list[Term]
    matrix: Any
    cluster: list[int]


class Peps(Driver):
    """quimb's simple update, on the graph that the gates make. It is exact only where that graph has no loops."""

    name = "peps"
    title = "quimb PEPS"
    module = "quimb.tensor"
    distribution = "quimb"
    install = "pip install 'quimb>=1.16,<1.17'"
    method = "PEPS"
    rule = "simple update, read out from the nearest neighbours"
    truncation = "bond_dimension"
    truncates = "state"
    truncation_ladder = (1, 2, 3, 4)
    notice = "it ignores long loops, so converging in the bond dimension does not make it exact"
    families = ("pauli", "majorana")
    noise_caveat = "it holds a pure state"
    product_states = keeps_cliffords = True
    thread_variable = "OMP_NUM_THREADS"

    @classmethod
    def load(cls, threads: int) -> None:
        os.environ["NUMBA_NUM_THREADS"] = os.environ["QUIMB_NUM_THREAD_WORKERS"] = str(threads)
        super().load(threads)

    def build(self) -> None:
        from quimb.tensor import CircuitPEPSSimpleUpdate, Gate

        from runbench_drivers.states.matrices import unitary

        problem = on_qubits(self.problem)
        blocks = local_blocks(narrowed(problem.gates, 2))
        edges = sorted({block.sites for block in blocks if len(block.sites) == 2})
        neighbours = neighbours_in(edges, problem.num_qubits)
        most = max(map(len, neighbours.values()))
        if most > MOST_NEIGHBOURS:
            raise Unsupported(f"the gates join a qubit to {most} others, and a tensor takes at most {MOST_NEIGHBOURS}")
        self.bond = self.settings.truncation and int(self.settings.truncation)
        self.circuit = CircuitPEPSSimpleUpdate(
            problem.num_qubits,
            edges=edges,
            max_bond=self.bond,
            cutoff=_SMALLEST_SINGULAR_VALUE,
            gate_opts={"cutoff_mode": "rel"},
            renorm=True,
        )
        for name, (site,) in preparation(problem):
            self.circuit.apply_gate(name.upper(), site)
        # In quimb the first site is the highest bit of an index.
        gates = tuple(Gate.from_raw(unitary(block, block.sites[::-1]), block.sites) for block in blocks)
        self.gates = self.stretches.cut_forwards(gates, FEWEST_BLOCKS)
        self.constant = sum(term.coefficient for term in problem.observable if not term.sites)
        self.readings = self._readings(problem, neighbours)

    def _readings(self, problem: Problem, neighbours: Neighbours) -> list[_Reading]:
        """With truncation off, the whole network is contracted."""
        by_sites: dict[tuple[int, ...], list[Term]] = {}
        for term in problem.observable:
            if term.sites:
                by_sites.setdefault(term.sites, []).append(term)
        readings = []
        for sites, terms in by_sites.items():
            matrix = _matrix(terms, sites) if len(sites) <= _WIDEST_MATRIX else None
            cluster = cluster_around(sites, neighbours) if self.bond else list(neighbours)
            readings.append(_Reading(sites, terms, matrix, cluster))
        return readings

    def warm_up(self) -> None:
        """Numba compiles for each layout of array, so the throwaway lattice has qubits with one to five neighbours."""
        edges = [(0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (1, 2), (1, 3), (1, 4), (2, 3), (6, 7)]
        gates = tuple(Rotation(letters, edge, 0.7) for letters in ("XY", "ZX") for edge in edges)
        observable = (Term("Z", (0,), 1.0), Term("ZX", (1, 5), 1.0), Term("ZZZZZ", (0, 1, 2, 3, 4), 1.0))
        problem = Problem("pauli", 9, (*gates, Rotation("X", (8,), 0.7)), 1, observable, (1,))
        throwaway = Peps(problem, self.settings._replace(truncation=2))
        throwaway.build()
        throwaway.advance()
        throwaway.value()

    def advance(self) -> None:
        for gates in self.stretches.in_turn(self.gates):
            self.circuit.apply_gates(gates)

    def value(self) -> float:
        state, gauges = self.circuit.get_state(absorb_gauges="return")
        total = self.constant
        for reading in self.readings:
            cluster = state.select_any([state.site_tag(site) for site in reading.cluster], virtual=False)
            cluster.gauge_simple_insert(gauges)
            cluster.squeeze_()  # bonds of 1 cost a contraction nothing, so it would gather more than NumPy's 52 indices
            if reading.matrix is None:
                total += sum(_value_of_wide_term(cluster, term) for term in reading.terms)
            else:
                total += cluster.local_expectation_exact(reading.matrix, reading.sites, optimize="greedy").real
        return float(total)


def _matrix(terms: list[Term], sites: tuple[int, ...]) -> Any:
    import numpy as np

    from runbench_drivers.states.matrices import pauli_times

    return sum(term.coefficient * pauli_times(term, sites[::-1], np.eye(2 ** len(sites))) for term in terms)


def _value_of_wide_term(cluster: Any, term: Term) -> float:
    changed = cluster.copy()
    for letter, site in zip(term.letters, term.sites, strict=True):
        changed.gate_(_matrix([Term(letter, (site,), 1.0)], (site,)), site, contract=True)
    overlap = cluster.overlap(changed, optimize="greedy") / cluster.overlap(cluster, optimize="greedy")
    return float(term.coefficient * overlap.real)
