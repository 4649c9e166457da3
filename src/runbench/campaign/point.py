"""One problem, engine, truncation, thread count and repeat."""

from __future__ import annotations

from functools import cached_property

from pydantic import BaseModel, ConfigDict

from runbench import units
from runbench.engines.abilities import Needs, applied_cutoff
from runbench.engines.engine import Engine
from runbench.engines.spec import EngineSpec
from runbench.problems.spec import ProblemSpec
from runbench.work import keys
from runbench.work.fields import FIELDS, PROBLEM_FIELDS, RUN_FIELDS, RunFields, values_of
from runbench.work.ids import point_id
from runbench_drivers import Problem, Settings
from runbench_drivers.driver import further_fields

_FURTHER = [field for field in FIELDS if field.name in further_fields(Problem) + further_fields(Settings)]


class Point(BaseModel, RunFields):
    """What is asked for. `threads` is None for as many as the machine that runs it has cores."""

    model_config = ConfigDict(frozen=True)

    problem: ProblemSpec
    engine: EngineSpec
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
        return point_id(self.problem.hash, self, str(self.engine), self.repeat)

    @cached_property
    def chain(self) -> keys.Key:
        """Shared by the points that differ only in size, truncation and repeat, where a limit carries over."""
        return keys.physics_key(self.problem), self.engine, keys.operation_key(self), keys.resource_key(self)

    @cached_property
    def race(self) -> keys.Key:
        """Shared by the points that do the same work, and so are compared."""
        return self.problem.hash, keys.tightness(self), keys.operation_key(self)

    def is_harder_than(self, other: Point) -> bool:
        """Within one chain: no smaller and no looser, and not the same work."""
        if self.problem.shape == other.problem.shape and keys.tightness(self) == keys.tightness(other):
            return False
        return keys.fits_inside(other.problem, self.problem) and keys.is_at_least_as_tight(self, other)

    def with_threads(self, threads: int | None) -> Point:
        fields = {name: getattr(self, name) for name in Point.model_fields}
        return Point(**fields | {"threads": threads})

    def work(self) -> dict[str, object]:
        """The value of every declared field, by name."""
        return values_of(self.problem, PROBLEM_FIELDS) | values_of(self, RUN_FIELDS)

    def needs(self, engine: Engine) -> Needs:
        return Needs(
            family=self.problem.family,
            cutoff_kind=None if self.cutoff is None else applied_cutoff(engine, self.problem.cutoff_kind),
            operation=self.operation,
            picture=self.picture,
            mpi=self.ranks > 1,
            further_fields=tuple(field.name for field in _FURTHER if self.work()[field.name] != field.default),
        )

    def particulars(self) -> str:
        """What tells this point from its neighbours, besides the engine."""
        pieces = [self.problem.circuit or f"{self.problem.model} {self.problem.size}"]
        if self.operation:
            pieces.append(f"{self.operation} pared" if self.pare else self.operation)
        if self.picture != "heisenberg":
            pieces.append(self.picture)
        pieces.append(f"atol {units.threshold(self.atol or 0)}")
        if self.keep_cliffords:
            pieces.append("Cliffords kept")
        if self.ranks > 1:
            pieces.append(f"{self.ranks} ranks")
        if self.repeat:
            pieces.append(f"repeat {self.repeat + 1}")
        return ", ".join(pieces)
