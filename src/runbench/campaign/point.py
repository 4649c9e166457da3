"""One problem, engine, truncation, thread count and repeat."""

from __future__ import annotations

from functools import cached_property

from pydantic import BaseModel, ConfigDict

from runbench.engines.abilities import Needs, applied_cutoff
from runbench.engines.engine import Engine
from runbench.engines.spec import EngineSpec
from runbench.problems.spec import ProblemSpec
from runbench.records.schema import Step
from runbench.work import keys
from runbench.work.axes import CUTOFF
from runbench.work.declaration import Role
from runbench.work.fields import FIELDS, PROBLEM_FIELDS, RUN_FIELDS, RunFields, values_of
from runbench.work.ids import point_id
from runbench.work.truncation import setting_of
from runbench_drivers import Problem, Settings
from runbench_drivers.driver import further_fields

_FURTHER = [field for field in FIELDS if field.name in further_fields(Problem) + further_fields(Settings)]

TrueValues = float | tuple[float, ...]  # after the last step, or after each


class StopRule(BaseModel, frozen=True):
    """A run of a search is of no further use once it has missed the target."""

    values: dict[int, float]  # the reference, by step
    allowed_error: float

    def is_missed_at(self, step: Step) -> bool:
        if step.value is None or step.step not in self.values:
            return False
        return abs(step.value - self.values[step.step]) > self.allowed_error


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

    reference: TrueValues | None = None

    # For `accuracy`.
    target_errors: tuple[float, ...] = ()
    budget_s: float | None = None  # for all that is run on its problem
    is_budget_given: bool = False  # only then may it cut short the settings that the user listed
    fewest_repeats: int = 1
    searched: bool = False  # its setting is only where a search begins
    stop_rule: StopRule | None = None
    allowance_s: float | None = None  # its share of the budget
    patience_s: float | None = None  # the most that it is worth waiting for, beside the quickest engine

    @cached_property
    def id(self) -> str:
        return point_id(self.problem.hash, self, str(self.engine), self.repeat)

    @cached_property
    def chain(self) -> keys.Key:
        """Shared by the points that differ only in size, truncation and repeat, where a limit carries over."""
        return keys.physics_key(self.problem), self.engine, keys.role_key(self, Role.OPERATION, Role.RESOURCE)

    @cached_property
    def race(self) -> keys.Key:
        """Shared by the points that do the same work, and so are compared."""
        return self.problem.hash, keys.tightness(self), keys.role_key(self, Role.OPERATION)

    @property
    def is_within_budget(self) -> bool:
        """A setting that the user listed runs whatever the default budget says."""
        is_listed = not self.searched and self.truncated_by is not None
        return self.budget_s is not None and (self.is_budget_given or not is_listed)

    def is_harder_than(self, other: Point) -> bool:
        """Within one chain: no smaller and no looser, and not the same work."""
        if self.problem.shape == other.problem.shape and keys.tightness(self) == keys.tightness(other):
            return False
        return keys.fits_inside(other.problem, self.problem) and keys.is_at_least_as_tight(self, other)

    def changed(self, **changes: object) -> Point:
        """A new point, since a copy would keep the old id."""
        return Point(**{name: getattr(self, name) for name in Point.model_fields} | changes)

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
            bond_dimension=self.bond_dimension is not None,
            operator_in_bonds=engine.operator_in_bonds,
            noise=tuple(self.problem.noise),
            quantity=self.problem.quantity,
            product_state=self.problem.has_product_state,
            further_fields=tuple(field.name for field in _FURTHER if self.work()[field.name] != field.default),
        )

    def particulars(self) -> str:
        """What tells this point from its neighbours, besides the engine."""
        pieces = [self.problem.circuit or f"{self.problem.model} {self.problem.size}"]
        pieces += [axis.words_in(self if axis == CUTOFF else self.problem) for axis in self.sweep_axes]
        if self.operation:
            pieces.append(f"{self.operation} pared" if self.pare else self.operation)
        if self.picture != "heisenberg":
            pieces.append(self.picture)
        if self.truncated_by:
            pieces.append(self.setting_as_option())
        if self.keep_cliffords:
            pieces.append("Cliffords kept")
        if self.ranks > 1:
            pieces.append(f"{self.ranks} ranks")
        if self.repeat:
            pieces.append(f"repeat {self.repeat + 1}")
        if self.purpose:
            pieces.append(f"as {self.purpose}")
        return ", ".join(pieces)

    def setting_as_option(self) -> str:
        setting = setting_of(self)
        return f"{setting.name} {setting.number}"
