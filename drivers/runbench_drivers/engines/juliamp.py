from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import inf
from typing import Any

from runbench_drivers.driver import CUT_MERGED
from runbench_drivers.julia.driver import JuliaDriver
from runbench_drivers.julia.project import INSTALL_JULIACALL
from runbench_drivers.problem import Gate, Term, parts


class JuliaMP(JuliaDriver):
    """MajoranaPropagation.jl on its vector container."""

    name = "juliamp"
    title = "MajoranaPropagation.jl"
    install = f"{INSTALL_JULIACALL} && runbench setup --engines juliamp"
    rule = f"{CUT_MERGED}, once per group of rotations"
    families = ("majorana",)
    cutoffs: tuple[str, ...] = ("length",)
    cutoff_caveat = "it bounds unpaired modes instead, a different problem, which juliamp:unpaired runs"
    noise_caveat = "it has no noise"
    relative_cost = 5.0

    def start(self, observable: Iterable[Term], gates: Iterable[Gate], atol: float, cutoff: float) -> Any:
        problem, groups = self.problem, [parts(gate) for gate in gates]
        unpaired, length = (inf, cutoff) if self.settings.cutoff_kind == "length" else (cutoff, inf)
        return self.julia.start(problem.num_qubits, list(observable), problem.occupied, groups, atol, unpaired, length)

    def kinds_of_gate(self) -> list[Gate]:
        return list({len(parts(gate)) == 1: gate for gate in self.problem.gates}.values())

    def export(self) -> Iterator[Term]:
        return (Term("", *term) for term in self.julia.held_terms(self.run))


class UnpairedJuliaMP(JuliaMP):
    """As in monoprop's published study, which set its bound on unpaired modes against monoprop's on the support."""

    variant = "unpaired"
    only_when_named = True
    cutoffs = ("unpaired", "length")
