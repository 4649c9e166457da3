"""What a driver declares and does. Timing and memory belong to the worker."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from runbench_drivers import lowering
from runbench_drivers.channels import has_channels
from runbench_drivers.problem import Clifford, Gate, Problem, Rotation, Term, flattened
from runbench_drivers.stretches import Stretches

PROPAGATION = "propagation"
UNDECLARED_RULE = "undeclared"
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
    """How to run a problem. A further field is filled from the work's field of its name."""

    atol: float  # 0 turns the threshold off
    cutoff: int | None
    cutoff_kind: str  # "weight", "support", "unpaired" or "length"
    threads: int
    memory_limit: int  # bytes
    operation: str | None = None  # None: step by step
    picture: str = "heisenberg"
    pare: float | None = None
    truncation: float | None = None  # the value of a declared setting other than the threshold; None turns it off
    track_norm: bool = False  # whether `kept_norm` and `error_bound` must be known, even at a cost in time
    timeout_s: float | None = None  # the supervisor holds it; a driver may use it to refuse hopeless work


# Every driver must apply these fields of `Problem` and `Settings`, or declare no ability that sets them.
_UNDERSTOOD_BY_ALL = (
    "family", "num_qubits", "gates", "steps", "observable", "occupied", "bases", "overlap_with",
    "atol", "cutoff", "cutoff_kind", "threads", "memory_limit", "operation", "picture", "pare",
    "truncation", "track_norm", "timeout_s",
)  # fmt: skip


def further_fields(message: type[Problem | Settings]) -> list[str]:
    """The fields that a driver may never have heard of. Setting one needs a driver that `honours` it."""
    return [name for name in message._fields if name not in _UNDERSTOOD_BY_ALL]


class Declaration:
    """What a driver says of itself. A point that needs anything which is not declared here is refused."""

    name: str
    variant: str | None = None
    title: str | None = None  # the name in figures
    method: str = PROPAGATION  # any other runs only when named or with `--engines all`, and is given no cutoff
    truncation: str | None = "atol"  # the setting that is swept: this, "bond_dimension", a name of its own, or none
    truncation_ladder: tuple[int | float, ...] = ()  # of any but "atol": loose to tight, ending in the default
    truncates: str | None = "observable"  # or "state"; methods that truncate different things err in different ways
    pauli_basis: bool = False  # whether its bonds join the Pauli coefficients of what it truncates, and not amplitudes
    witness: bool = False  # whether its runs can be evidence for a reference; only built-in drivers are believed
    rule: str = UNDECLARED_RULE  # how that setting is applied
    cutoff_rule: str | None = None  # anything peculiar about the cutoff
    noise_rule: str | None = None  # anything that noise changes in how it truncates
    notice: str | None = None  # what `runbench engines` should say to someone about to choose it
    only_when_named: bool = False  # `accuracy` races every other variant of an engine

    module: str | None = None  # the engine's import name
    distribution: str | None = None  # the name that pip knows it by
    install: str | None = None  # the command that gets it

    families: tuple[str, ...] = ("pauli",)
    cutoffs: tuple[str, ...] = ()
    cutoff_caveat: str | None = None  # why the other kinds of cutoff are refused
    noises: tuple[str, ...] = ()  # the keys of --noise whose channels it applies
    noise_caveat: str | None = None  # why the others are refused
    quantities: tuple[str, ...] = ("expectation",)  # "autocorrelation" needs `overlap`
    product_states: bool = False  # whether it reads `bases`; if not, it gets an equal problem that has none
    prefers_zero_state: bool = False  # it pays for any other, so it gets an equal problem from zeros where that is free
    operations: tuple[str, ...] = ("propagate",)
    pictures: tuple[str, ...] = ("heisenberg",)
    honours: tuple[str, ...] = ()  # the further fields of `Problem` and `Settings` that it applies, by name
    axes: tuple[str, ...] | None = None  # of the only rotations that it has, such as "ZZ"; None for any
    keeps_cliffords: bool = False  # True where moving them would join qubits that the circuit does not
    max_qubits: int | None = None
    stepped: bool = True  # False: one `advance` applies every step
    threaded: bool = False
    thread_variable: str | None = None
    gpu: bool = False
    mpi: bool = False
    relative_cost: float = 1.0  # orders side-by-side points, and chooses among witnesses


class Driver(Declaration):
    """Translates a problem for one engine. A subclass with another `variant` is another way to drive it."""

    def __init__(self, problem: Problem, settings: Settings, communicator: Any = None) -> None:
        self.problem = problem
        self.settings = settings
        self.communicator = communicator
        self.stretches = Stretches()
        # What channels, and not truncation, have taken from `squared_norm`. None unless the driver keeps count.
        self.taken_by_noise: float | None = None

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

    def rotations(self, gates: Sequence[Gate] | None = None) -> list[Rotation]:
        """One step, or some `gates` of it, for an engine that has only rotations and truncates after each."""
        gates = self.problem.gates if gates is None else gates
        if self.settings.cutoff is not None and any(map(_is_swap, flattened(gates))):
            raise Unsupported(f"{self.name} applies a swap as three rotations, and would cut by weight between them")
        return lowering.rotations(gates)

    def build(self) -> None:
        """Translate the observable and the gates. Not timed as a step."""
        raise NotImplementedError

    def warm_up(self) -> None:
        """Get just-in-time compilation done, on throwaway data."""

    def advance(self) -> None:
        """Propagate the observable back through one step, or the state forwards."""
        raise NotImplementedError

    def value(self) -> float:
        """The observable's expectation value in the initial state."""
        raise NotImplementedError

    def overlap(self) -> float:
        """The observable's overlap with `problem.overlap_with`."""
        raise NotImplementedError

    def read_out(self) -> float:
        """The quantity that the problem asks for."""
        return self.value() if self.problem.overlap_with is None else self.overlap()

    def count_terms(self) -> int | None:
        """Terms held by this process, the identity included. None for an engine that has no terms."""
        return None

    def count_peak_terms(self) -> int | None:
        """The most that it held during the latest `advance`, if the engine keeps count."""
        return None

    def squared_norm(self) -> float | None:
        """The sum of the squared coefficients that this process holds, less the identity's. Asked off the clock."""
        return None

    def kept_norm(self) -> float | None:
        """The share of the squared norm, of the observable or the state, that truncation has left."""
        whole = sum(term.coefficient**2 for term in self.problem.observable if term.sites)
        taken = self.taken_by_noise if has_channels(self.problem.gates) else 0.0
        if not whole or taken is None or (held := self.squared_norm()) is None:
            return None
        return (held + taken) / whole

    def error_bound(self) -> float | None:
        """A proven bound on how far truncation has moved the value, at this step and at every earlier one.

        It is 0 if nothing was lost but rounding, and None if the driver knows no bound. Asked off the clock.
        """
        return None

    def squared_constant(self) -> float:
        """The identity's part of the observable's squared norm, if the threshold lets it stay."""
        constant = sum(term.coefficient for term in self.problem.observable if not term.sites)
        return constant**2 if abs(constant) > self.settings.atol else 0.0

    def export(self) -> Iterable[Term] | None:
        """Every term held. With None, the correctness check goes by values alone."""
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
        """The GPU or MIG slice in use, as CUDA or NVML writes it. Also asked without `build`, to plan a resume."""
        return None

    def build_graph(self) -> None:
        """Record every step for later replay. `value` must work afterwards."""
        raise NotImplementedError

    def energy_functional(self) -> Callable[[], float]:
        raise NotImplementedError

    def gradient_functional(self) -> Callable[[], tuple[float, Sequence[float]]]:
        """Gives the value, and its derivative by each angle of `rotations()`."""
        raise NotImplementedError


def _is_swap(gate: Rotation | Clifford) -> bool:
    return isinstance(gate, Clifford) and gate.name == "swap"
