from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from runbench import units
from runbench.engines.spec import EngineSpec
from runbench.hashing import digest
from runbench.problems.spec import ProblemSpec


@dataclass(frozen=True)
class Point:
    problem: ProblemSpec
    engine: EngineSpec
    atol: float
    cutoff: int | None
    threads: int | None  # None: as many as the machine that runs it has cores
    ranks: int
    operation: str | None
    picture: str
    pare: float | None
    label: str | None
    repeat: int

    # The rest says how to run and file the point, and is no part of its id.
    command: str
    threads_requested: int | None
    timeout_s: float
    memory_limit: int | None
    skip_after_fail: bool
    tags: tuple[str, ...]
    note: str | None
    reference: float | None
    target_error: float | None

    @cached_property
    def id(self) -> str:
        return digest([self.problem.hash, self.atol, self.repeat, *self._configuration()])

    @cached_property
    def chain(self) -> tuple[object, ...]:
        """Shared by the points that differ only in size, threshold and repeat."""
        problem = self.problem
        observable = None if problem.default_observable else problem.observable
        parameters = tuple(problem.parameters.items())
        return (problem.model, problem.circuit_hash, parameters, problem.steps, observable, *self._configuration())

    def _configuration(self) -> tuple[object, ...]:
        how = (self.cutoff, self.threads, self.ranks, self.operation, self.picture, self.pare, self.label)
        return (str(self.engine), *how)

    def particulars(self) -> str:
        """What tells this point from its neighbours, besides the engine."""
        pieces = [
            f"{self.problem.model} {self.problem.size}",
            self.operation and f"{self.operation}{' pared' if self.pare else ''}",
            self.picture != "heisenberg" and self.picture,
            f"atol {units.threshold(self.atol)}",
            self.ranks > 1 and f"{self.ranks} ranks",
            self.repeat and f"repeat {self.repeat + 1}",
        ]
        return ", ".join(piece for piece in pieces if isinstance(piece, str))
