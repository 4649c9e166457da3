from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from runbench_drivers.driver import CUT_MERGED, Driver
from runbench_drivers.lowering import lower
from runbench_drivers.problem import Gate, Rotation, Term, label

CLIFFORDS = {name: name for name in ("h", "s", "sdg", "x", "y", "z", "cz", "swap")} | {"cx": "cnot"}


class PauliStrings(Driver):
    """paulistrings-rs, with one call for each step."""

    name = module = "paulistrings"
    distribution = "paulistrings-rs"
    install = "pip install paulistrings-rs==0.1.2"
    rule = CUT_MERGED
    cutoffs = ("weight",)
    max_qubits = 1024
    threaded = True
    thread_variable = "RAYON_NUM_THREADS"
    relative_cost = 2.4

    def build(self) -> None:
        from paulistrings import PauliSum, truncation

        problem, settings = self.problem, self.settings
        width = problem.num_qubits
        self.sum = PauliSum.from_strings({label(term, width): term.coefficient for term in problem.observable})
        self.state = "".join("1" if site in problem.occupied else "0" for site in range(width))
        fewest_gates = 60 + width // 2  # a call copies the sum: about one gate's work, and two at 150 qubits
        self.circuits = [self._circuit(stretch) for stretch in self.stretches.cut(problem.gates, fewest_gates)]
        self.policy = truncation.coeff(settings.atol) if settings.atol else None
        if settings.cutoff is not None:
            weight = truncation.weight(settings.cutoff)
            self.policy = weight if self.policy is None else self.policy & weight

    def _circuit(self, gates: Sequence[Gate]) -> Any:
        from paulistrings import Circuit

        circuit = Circuit(self.problem.num_qubits)
        for group in lower(gates, CLIFFORDS):
            for gate in group.parts:
                if isinstance(gate, Rotation):
                    circuit.pauli_rotation(gate.letters, list(gate.sites), gate.angle)
                else:
                    getattr(circuit, CLIFFORDS[gate.name])(*gate.sites)
        return circuit

    def advance(self) -> None:
        for circuit in self.stretches.in_turn(self.circuits):
            self.sum = self.sum.propagate(circuit, self.policy, direction="heisenberg")

    def value(self) -> float:
        return float(self.sum.expectation(self.state).real)

    def count_terms(self) -> int:
        return len(self.sum)

    def squared_norm(self) -> float:
        return float(self.sum.overlap(self.sum).real) - self.squared_constant()

    def export(self) -> Iterator[Term]:
        for x, z, coefficient in zip(*self.sum.to_arrays(), strict=True):
            yield Term.from_bits(int.from_bytes(x.data, "little"), int.from_bytes(z.data, "little"), coefficient.real)
