"""A strategy for each command: its defaults, its figures, and what it asks of its points."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from runbench.errors import BadOption
from runbench.problems.model import Model
from runbench.records.questions import DEFAULT_TARGET_ERROR
from runbench.work.fields import OPERATIONS
from runbench.work.truncation import THRESHOLD, Setting

if TYPE_CHECKING:
    from runbench.campaign.options import Sweep
    from runbench.engines.engine import Engine

Variants = Literal["first", "stepped", "every"]  # of an engine that is named without one

BUDGET_S = 600.0
QUICK_BUDGET_S = 45.0


def first_threshold(target_error: float) -> float:
    """Cheap, yet tight enough to show which engines truncate alike. A large target tells of a large observable."""
    return float(f"1e{max(-3, math.floor(math.log10(target_error)) - 1)}")


class Task(NamedTuple):
    """What is timed. The default is propagation, step by step."""

    operation: str | None = None
    picture: str = "heisenberg"
    pare: float | None = None


class Strategy:
    """What all commands share. An explicit option wins over each default given here."""

    figures: ClassVar[tuple[str, ...]]
    own_options: ClassVar[tuple[str, ...]] = ()  # which no other command takes
    default_model: ClassVar[str] = "tfim"
    variants: ClassVar[Variants] = "first"
    measures_error: ClassVar[bool] = False  # so its points begin a search

    def __init__(self, sweep: Sweep, model: type[Model]) -> None:
        self.sweep = sweep
        self.model = model

    def sizes(self) -> Sequence[str]:
        if self.sweep.quick:
            return self._quick_ladder()[-1:]
        return [self.model.single_size] if self.model.single_size else self.model.ladder[-1:]

    def steps(self) -> int:
        return self._quick_steps() if self.sweep.quick else self.model.steps

    def first_setting(self, engine: Engine) -> Setting:
        """For an engine that the user gave none: the model's threshold, or the tightest value that the driver names."""
        if engine.truncation == THRESHOLD:
            return engine.setting(self.model.atol)
        return engine.setting(engine.truncation_ladder[-1] if engine.truncation else None)

    def request(self, problems: int) -> dict[str, object]:
        """The further fields of its points."""
        return {}

    def tasks(self, has_cutoff: bool) -> list[Task]:
        return [Task()]

    def _quick_ladder(self) -> Sequence[str]:
        return self.model.quick_ladder or self.model.ladder[:1]

    def _quick_steps(self) -> int:
        return self.model.quick_steps or self.model.steps


class Scaling(Strategy):
    """A ladder of sizes."""

    figures = ("scaling", "speedup", "threads")

    def sizes(self) -> Sequence[str]:
        return self._quick_ladder() if self.sweep.quick else self.model.ladder


class Depth(Strategy):
    """Curves per step, at one size."""

    figures = ("depth", "threads")
    variants = "stepped"


class Accuracy(Strategy):
    """A search for each engine's cheapest setting, by default at a size that has an exact reference."""

    figures = ("profile", "accuracy")
    own_options = ("target_error", "budget")
    variants = "every"
    measures_error = True

    def sizes(self) -> Sequence[str]:
        return [self.model.accuracy_size] if self.model.accuracy_size else self.model.ladder[:1]

    def first_setting(self, engine: Engine) -> Setting:
        if engine.truncation == THRESHOLD:
            return engine.setting(first_threshold(self.sweep.target_error or DEFAULT_TARGET_ERROR))
        return engine.setting(engine.truncation_ladder[0] if engine.truncation else None)

    def request(self, problems: int) -> dict[str, object]:
        """The problems share the budget equally."""
        sweep = self.sweep
        return {
            "target_errors": (sweep.target_error or DEFAULT_TARGET_ERROR,),
            "budget_s": (sweep.budget or (QUICK_BUDGET_S if sweep.quick else BUDGET_S)) / problems,
            "is_budget_given": sweep.budget is not None,
            "fewest_repeats": sweep.repeats,
        }


class Operations(Strategy):
    """Single operations, each in a process of its own."""

    figures = ("threads",)
    own_options = ("operations", "picture", "pare")
    default_model = "random"

    def steps(self) -> int:
        """A graph keeps every step, so it outgrows memory long before plain propagation does."""
        return self._quick_steps()

    def tasks(self, has_cutoff: bool) -> list[Task]:
        possible = self.model.pictures if has_cutoff else ("heisenberg",)
        pictures = self.sweep.picture or possible
        if not set(pictures) <= set(possible):
            raise BadOption("picture", "the Schrödinger picture needs the random model, with a cutoff")
        tasks = []
        for picture in pictures:
            for operation in self.sweep.operations or OPERATIONS:
                tasks.append(Task(operation, picture))
                if self.sweep.pare and operation in ("energy", "gradient"):
                    tasks.append(Task(operation, picture, self.sweep.pare))
        return tasks


STRATEGIES: dict[str, type[Strategy]] = {"scaling": Scaling, "depth": Depth, "accuracy": Accuracy, "ops": Operations}
