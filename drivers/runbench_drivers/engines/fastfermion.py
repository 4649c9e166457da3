from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from runbench_drivers.driver import CUT_MERGED, Driver
from runbench_drivers.imports import skip_package_init
from runbench_drivers.problem import Gate, Rotation, Term, flattened, majorana_phase

FEWEST_GATES = 100  # a call copies the sum, which is about two gates' work
# In its own Cliffords, any run of which takes one pass over the terms.
CLIFFORDS = {
    "h": "H", "s": "S", "cx": "CNOT", "cz": "CZ", "swap": "SWAP",
    "z": "S S", "sdg": "S S S", "x": "H S S H", "y": "S S H S S H", "sx": "H S H", "sxdg": "H S S S H",
}  # fmt: skip


class FastFermion(Driver):
    """fastfermion's compiled core, with one call for each step."""

    name = distribution = "fastfermion"
    module = "fastfermion.ffcore"
    install = "pip install fastfermion==0.2.0"
    rule = CUT_MERGED
    witness = True
    cutoff_rule = "only new branches are cut"
    families = ("pauli", "majorana")
    cutoffs = ("weight", "length")
    cutoff_caveat = "its Majorana cutoff bounds a string's length"
    noise_caveat = "it has no noise"
    quantities = ("expectation", "autocorrelation")
    max_qubits = 128
    relative_cost = 6.0

    @classmethod
    def load(cls, threads: int) -> None:
        skip_package_init("fastfermion")  # which imports Cirq and OpenFermion without asking for them
        super().load(threads)

    def build(self) -> None:
        from fastfermion import ffcore

        problem = self.problem
        self.core = ffcore
        self.is_pauli = problem.family == "pauli"
        self.sum = ffcore.PauliPolynomial() if self.is_pauli else ffcore.MajoranaPolynomial()
        for term in problem.observable:
            self.sum += self._polynomial(term)
        self.state = (ffcore.QubitProductState if self.is_pauli else ffcore.FockState)(list(problem.occupied))
        self.circuits = [self._circuit(stretch) for stretch in self.stretches.cut(problem.gates, FEWEST_GATES)]
        self.weights = [self._weight(term) for term in problem.overlap_with or ()]

    def _weight(self, term: Term) -> tuple[Any, complex]:
        """A string, and what to multiply its coefficient by. Its Majorana strings are bare products."""
        if self.is_pauli:
            return self.core.PauliString(list(zip(term.sites, term.letters, strict=True))), term.coefficient
        return self.core.MajoranaString(term.sites), term.coefficient / majorana_phase(len(term.sites))

    def _polynomial(self, term: Term) -> Any:
        if self.is_pauli:
            return self.core.PauliPolynomial(list(zip(term.sites, term.letters, strict=True)), term.coefficient)
        return self.core.MajoranaPolynomial(term.sites, term.coefficient * majorana_phase(len(term.sites)))

    def _circuit(self, gates: Sequence[Gate]) -> list[Any]:
        """It cuts by weight only after a rotation, so under a cutoff every gate is one."""
        circuit = []
        for gate in flattened(gates) if self.settings.cutoff is None else self.rotations(gates):
            if not isinstance(gate, Rotation):
                circuit += [getattr(self.core, name)(*gate.sites) for name in CLIFFORDS[gate.name].split()]
            elif self.is_pauli:
                circuit.append(self.core.ROT(gate.letters, gate.sites, gate.angle))
            else:
                circuit.append(self.core.MROT(gate.sites, majorana_phase(len(gate.sites)), gate.angle))
        return circuit

    def advance(self) -> None:
        for circuit in self.stretches.in_turn(self.circuits):
            if circuit:  # an empty one would be taken for a Pauli circuit
                self.sum = self.core.propagate(circuit, self.sum, self.settings.cutoff, self.settings.atol)

    def value(self) -> float:
        return float(self.state(self.sum).real)

    def overlap(self) -> float:
        return float(sum(weight * self.sum.coefficient(string) for string, weight in self.weights).real)

    def count_terms(self) -> int:
        return len(self.sum)

    def squared_norm(self) -> float:
        return float(self.sum.norm(2) ** 2) - self.squared_constant()

    def export(self) -> Iterator[Term]:
        for string, coefficient in self.sum.terms.items():
            indices = sorted(string.indices())
            if self.is_pauli:
                yield Term("".join(letter for _, letter in indices), tuple(q for q, _ in indices), coefficient.real)
            else:
                yield Term("", tuple(indices), (coefficient / majorana_phase(len(indices))).real)
