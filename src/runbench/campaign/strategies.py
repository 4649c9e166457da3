"""A strategy for each command: its defaults, its figures, and which points to run next."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from runbench.errors import BadOption
from runbench.problems.model import Model
from runbench.work.fields import OPERATIONS

if TYPE_CHECKING:
    from runbench.campaign.grid import Grid
    from runbench.campaign.options import Sweep
    from runbench.campaign.point import Point
    from runbench.records.schema import Record

# By point id. None stands for a point that cannot run.
Results = Mapping[str, "Record | None"]


class Task(NamedTuple):
    """What is timed. The default is propagation, step by step."""

    operation: str | None = None
    picture: str = "heisenberg"
    pare: float | None = None


class Strategy:
    """The simplest strategy, a fixed list of points. An explicit option wins over each default given here."""

    figures: ClassVar[tuple[str, ...]]
    own_options: ClassVar[tuple[str, ...]] = ()  # which no other command takes
    default_model: ClassVar[str] = "tfim"
    reads_every_step: ClassVar[bool] = False  # so it prefers an engine's stepped variant
    measures_error: ClassVar[bool] = False  # so its points carry a reference

    def __init__(self, sweep: Sweep, model: type[Model]) -> None:
        self.sweep = sweep
        self.model = model

    def next_points(self, grid: Grid, results: Results) -> list[Point]:
        """Nothing once it is done. It must depend on `results` alone, so that replaying the records resumes it."""
        return [point for point in grid.points if point.id not in results]

    def sizes(self) -> Sequence[str]:
        if self.sweep.quick:
            return self._quick_ladder()[-1:]
        return [self.model.single_size] if self.model.single_size else self.model.ladder[-1:]

    def steps(self) -> int:
        return self._quick_steps() if self.sweep.quick else self.model.steps

    def thresholds(self) -> Sequence[float]:
        return [self.model.atol]

    def tasks(self, cutoff: int | None) -> list[Task]:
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
    reads_every_step = True


class Accuracy(Strategy):
    """A ladder of thresholds, at a size that has an exact reference."""

    figures = ("accuracy",)
    own_options = ("reference", "target_error")
    reads_every_step = True
    measures_error = True

    def sizes(self) -> Sequence[str]:
        return [self.model.accuracy_size] if self.model.accuracy_size else self.model.ladder[:1]

    def thresholds(self) -> Sequence[float]:
        """Decades from 1e-2 down to a tenth of the model's own threshold."""
        tightest = 5
        if self.model.atol and not self.sweep.quick:
            tightest = max(2, 1 - round(math.log10(self.model.atol)))
        return [float(f"1e-{power}") for power in range(2, tightest + 1)]


class Operations(Strategy):
    """Single operations, each in a process of its own."""

    figures = ("threads",)
    own_options = ("operations", "picture", "pare")
    default_model = "random"

    def steps(self) -> int:
        """A graph keeps every step, so it outgrows memory long before plain propagation does."""
        return self._quick_steps()

    def tasks(self, cutoff: int | None) -> list[Task]:
        possible = self.model.pictures if cutoff else ("heisenberg",)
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
