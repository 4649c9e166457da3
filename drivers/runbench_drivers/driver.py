"""What a driver declares and does. Timing and memory belong to the worker."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

from runbench_drivers import lowering
from runbench_drivers.problem import Problem, Rotation, Term, parts

CUT_BRANCHES = "cut each new branch before merging, never delete a term"
CUT_MERGED = "cut after merging"
CUT_BOTH = "cut each new branch, then every term"


class Unavailable(Exception):
    """The engine cannot run here. The message says why."""


class Unsupported(Exception):
    """The engine cannot honour this problem with these settings. The message says why."""


class TermBudgetReached(Exception):
    """The engine ran out of the room that the memory limit gives it."""


class Settings(NamedTuple):
    atol: float  # 0 turns the threshold off
    cutoff: int | None
    cutoff_kind: str  # "weight", "unpaired" or "length"
    threads: int
    memory_limit: int  # bytes
    operation: str | None = None  # None: step by step
    picture: str = "heisenberg"
    pare: float | None = None


class Driver:
    """Translates a problem for one engine. A subclass with another `variant` is another way to drive it."""

    name: ClassVar[str]
    variant: ClassVar[str | None] = None
    title: ClassVar[str | None] = None  # the name in figures
    rule: ClassVar[str] = "undeclared"  # how the threshold is applied
    cutoff_rule: ClassVar[str | None] = None  # anything peculiar about the cutoff

    module: ClassVar[str | None] = None  # the engine's import name
    distribution: ClassVar[str | None] = None  # the name that pip knows it by
    install: ClassVar[str | None] = None  # the command that gets it

    families: ClassVar[tuple[str, ...]] = ("pauli",)
    cutoffs: ClassVar[tuple[str, ...]] = ()
    cutoff_caveat: ClassVar[str | None] = None  # why the other kinds of cutoff are refused
    operations: ClassVar[tuple[str, ...]] = ("propagate",)
    pictures: ClassVar[tuple[str, ...]] = ("heisenberg",)
    max_qubits: ClassVar[int | None] = None
    stepped: ClassVar[bool] = True  # False: one `advance` applies every step
    threaded: ClassVar[bool] = False
    thread_variable: ClassVar[str | None] = None
    gpu: ClassVar[bool] = False
    mpi: ClassVar[bool] = False
    relative_cost: ClassVar[float] = 1.0  # only orders side-by-side points, longest first

    def __init__(self, problem: Problem, settings: Settings, communicator: Any = None) -> None:
        self.problem = problem
        self.settings = settings
        self.communicator = communicator

    @classmethod
    def installation(cls) -> tuple[str | None, list[str]]:
        """The engine's version and the files that make up its build, found without importing it."""
        from runbench_drivers.describe import python_installation

        return python_installation(cls.module, cls.distribution)

    @classmethod
    def companions(cls) -> list[str]:
        """Files that belong to this driver besides its Python source."""
        return []

    @classmethod
    def load(cls, threads: int) -> None:
        """Import the engine, or raise `Unavailable`."""
        if cls.thread_variable:
            os.environ[cls.thread_variable] = str(threads)
        if cls.module:
            importlib.import_module(cls.module)

    @classmethod
    def built_with_mpi(cls) -> bool:
        return False

    def rotations(self) -> list[Rotation]:
        """One step, for an engine that has only rotations and truncates after each."""
        gates = self.problem.gates
        if self.settings.cutoff is not None and any(part[0] == "swap" for gate in gates for part in parts(gate)):
            raise Unsupported(f"{self.name} applies a swap as three rotations, and would cut by weight between them")
        return lowering.rotations(gates)

    def build(self) -> None:
        """Translate the observable and the gates. Not timed as a step."""
        raise NotImplementedError

    def warm_up(self) -> None:
        """Get just-in-time compilation done, on throwaway data."""

    def advance(self) -> None:
        """Propagate the observable back through one step."""
        raise NotImplementedError

    def value(self) -> float:
        raise NotImplementedError

    def count_terms(self) -> int:
        """Terms held by this process, the identity included."""
        raise NotImplementedError

    def export(self) -> Iterable[Term] | None:
        """Every term held. Only a variant that is not `stepped` may give None."""
        return None

    def native_bytes(self) -> int | None:
        """The engine's own estimate of its memory."""
        return None

    def settle(self) -> None:
        """Collect the engine's own garbage before a step, and reset its device's high-water mark."""

    def synchronize(self) -> None:
        """Wait for the device."""

    def device_peak_bytes(self) -> int | None:
        """The device allocator's high-water mark since `settle`."""
        return None

    def device_uuid(self) -> str | None:
        return None

    def build_graph(self) -> None:
        """Record every step for later replay. `value` must work afterwards."""
        raise NotImplementedError

    def energy_functional(self) -> Callable[[], float]:
        raise NotImplementedError

    def gradient_functional(self) -> Callable[[], tuple[float, Sequence[float]]]:
        """Gives the value, and its derivative by each angle of `rotations()`."""
        raise NotImplementedError
