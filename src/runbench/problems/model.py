"""What a model declares and does, and the open grids, numbered row by row, that it may live on."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from runbench.errors import BadOption
from runbench_drivers.problem import Gate, Term

Parameters = Mapping[str, float]
Shape = tuple[int, ...]  # a grid's columns and rows, or one count

_SIZE = re.compile(r"(\d{1,12})(?:[x×](\d{1,12}))?")


class Model:
    """One size of a named family of problems. The class holds the family's defaults."""

    name: ClassVar[str]
    family: ClassVar[str] = "pauli"
    size_unit: ClassVar[str] = "qubits"
    takes_grids: ClassVar[bool] = False  # whether a size may be NXxNY as well as one count
    cutoff_kind: ClassVar[str] = "weight"
    defaults: ClassVar[Parameters] = {}  # an integer default makes the parameter a count
    steps: ClassVar[int] = 1
    atol: ClassVar[float] = 1e-6
    cutoff: ClassVar[int | None] = None
    pictures: ClassVar[tuple[str, ...]] = ("heisenberg",)
    ladder: ClassVar[tuple[str, ...]] = ()

    # Left out, these are taken from `ladder` and `steps`.
    single_size: ClassVar[str | None] = None
    accuracy_size: ClassVar[str | None] = None  # small enough for an exact reference, where the model allows
    quick_ladder: ClassVar[tuple[str, ...]] = ()
    quick_steps: ClassVar[int | None] = None

    def __init__(self, size: str, parameters: Parameters) -> None:
        """Checks the size and builds nothing, so that an absurd one costs nothing."""
        counts = {name: int(parameters[name]) for name, default in self.defaults.items() if isinstance(default, int)}
        self.parameters = {**parameters, **counts}
        self.shape = self.read_size(size)

    def read_size(self, size: str) -> Shape:
        """A grid's sides, or one count."""
        shape = read_shape(size)
        if math.prod(shape) < 2 or (len(shape) > 1 and not self.takes_grids):
            forms = f"2 or more {self.size_unit}" + (", as in 12 or 4x3" if self.takes_grids else "")
            raise BadOption("sizes", f"{size!r} is not a size of {self.name}; give {forms}")
        return shape

    @property
    def num_qubits(self) -> int:
        return math.prod(self.shape)

    def bonds(self) -> list[tuple[int, int]]:
        """Of an open chain or grid of this size, in four layers whose bonds share no site."""
        return layered_bonds(self.shape)

    def gates(self) -> Sequence[Gate]:
        """One step, in the order they act on the state."""
        raise NotImplementedError

    def observable(self) -> str:
        """As --observable takes it."""
        raise NotImplementedError

    def generated_observable(self) -> list[Term] | None:
        """The default observable's terms, where `observable` only describes them."""
        return None

    def occupied(self) -> tuple[int, ...]:
        """The qubits or modes that start in state 1."""
        return ()

    def initial_state(self) -> str | None:
        """As --initial-state takes it, in place of `occupied`."""
        return None


def read_shape(size: str) -> Shape:
    """From N or NXxNY. Anything else gives no numbers."""
    match = _SIZE.fullmatch(size)
    return tuple(int(side) for side in match.groups() if side) if match else ()


def layered_bonds(shape: Shape) -> list[tuple[int, int]]:
    """Horizontal bonds from even columns, then from odd ones; then vertical ones from even rows, then from odd."""
    columns, rows = (*shape, 1)[:2]
    sites = range(columns * rows)
    across = [(site, site + 1) for site in sites if site % columns < columns - 1]
    down = [(site, site + columns) for site in sites if site // columns < rows - 1]
    across.sort(key=lambda bond: bond[0] % columns % 2)
    down.sort(key=lambda bond: bond[0] // columns % 2)
    return across + down
