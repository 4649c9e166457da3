from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from math import inf
from typing import Any

from runbench_drivers.channels import DAMPING, pauli_loss
from runbench_drivers.driver import CUT_MERGED, Unsupported
from runbench_drivers.julia.driver import JuliaDriver
from runbench_drivers.julia.project import INSTALL_JULIACALL
from runbench_drivers.problem import Channel, Clifford, Gate, Rotation, Term, flattened_with_channels

FEWEST_GATES = 50
CLIFFORDS = {name: name.upper() for name in ("h", "s", "sx", "x", "y", "z", "cz", "swap")} | {
    "sdg": "Sdg",
    "sxdg": "SXdg",
    "cx": "CNOT",
}


def _native(gate: Rotation | Clifford | Channel) -> tuple[str, tuple[int, ...], float | None]:
    """A Clifford has no angle. RZZ(-π/2) stays a rotation: the engine's ZZpihalf is slower."""
    if isinstance(gate, Channel):
        strength = gate.probability if gate.kind == DAMPING else pauli_loss(gate)
        if strength > 1:
            raise Unsupported(f"juliapp cannot flip a string's sign, as {gate.kind} of {gate.probability:g} does")
        return gate.kind, gate.sites, float(strength)
    if isinstance(gate, Clifford):
        return CLIFFORDS[gate.name], gate.sites, None
    return gate.letters, gate.sites, float(gate.angle)


class JuliaPP(JuliaDriver):
    """PauliPropagation.jl on its vector container, split into zones for several threads where it can be."""

    name = "juliapp"
    title = "PauliPropagation.jl"
    install = f"{INSTALL_JULIACALL} && runbench setup --engines juliapp"
    rule = CUT_MERGED
    cutoffs = ("weight",)
    noises = ("depolarizing", "dephasing", "damping", "gate1")
    noise_caveat = "it has only one-qubit channels"
    product_states = True
    relative_cost = 5.0
    fused = False

    def build(self) -> None:
        problem = self.problem
        is_damped = any(isinstance(gate, Channel) and gate.kind == DAMPING for gate in problem.gates)
        self.in_dictionary = is_damped and not self.julia.damps_vectors()
        super().build()
        if problem.bases:
            self.state = self.julia.product_state(problem.num_qubits, problem.bases, problem.occupied)

    def uses_zones(self) -> bool:
        return not self.in_dictionary and super().uses_zones()

    def start(self, observable: Iterable[Term], gates: Iterable[Gate], atol: float, cutoff: float) -> Any:
        problem, batches = self.problem, self._batches(gates, atol, cutoff)
        terms = list(observable)
        return self.julia.start(problem.num_qubits, terms, problem.occupied, batches, self.fused, self.in_dictionary)

    def divided(self, run: Any, gates: tuple[Gate, ...], cutoff: float) -> list[Any]:
        stretches = self.stretches.cut(gates, FEWEST_GATES)
        return [self.julia.with_gates(run, self._batches(each, self.settings.atol, cutoff)) for each in stretches]

    def _batches(self, gates: Iterable[Gate], atol: float, cutoff: float) -> list[Any]:
        """Consecutive gates that share their truncation."""
        # A group's first part is applied last, and cuts for all. A fused gate cuts only what it changes,
        # so there every part must cut.
        step = []
        for gate in gates:
            step += [(self.fused or i == 0, _native(part)) for i, part in enumerate(flattened_with_channels([gate]))]
        return [
            ([gate for _, gate in batch], *((atol, cutoff) if cuts else (0.0, inf)))
            for cuts, batch in groupby(step, key=lambda pair: pair[0])
        ]

    def kinds_of_gate(self) -> list[Gate]:
        pieces = flattened_with_channels(self.problem.gates)
        return list({each.kind if isinstance(each, Channel) else type(each): each for each in pieces}.values())

    def value(self) -> float:
        return float(self.julia.value_in(self.run, self.state)) if self.problem.bases else super().value()

    def export(self) -> Iterator[Term]:
        return (Term.from_label(*term) for term in self.julia.held_terms(self.run))


class FusedJuliaPP(JuliaPP):
    """Its `Performance.propagate!`, which is quicker but truncates by a rule of its own."""

    variant = "fused"
    rule = "cut each merged term, and in early builds both branches before merging too"
    cutoff_rule = "a rotation may cut only the terms that it changes"
    relative_cost = 3.0
    fused = True
