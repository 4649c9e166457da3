"""The quantities that an engine can be asked for, one row each.

A row holds all that differs between quantities. No field has a default, so a row that lacks a piece fails when this
module is imported, and no quantity is ever treated as another. Nothing here imports NumPy.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from runbench.errors import BadOption, unknown
from runbench_drivers.driver import Driver
from runbench_drivers.problem import Problem, Term


class Solver(NamedTuple):
    """A way to work out exact values. It is only named here, since `runbench.exact` lies in a layer above."""

    title: str  # completes "the exact …"
    function: str  # as module:name. It takes a small `Problem`, and yields the value after each step


STATE_VECTOR = Solver("state vector", "runbench.exact.state_vector:exact_values")
OPERATOR = Solver("operator", "runbench.exact.density_matrix:density_values")


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """What one quantity needs of a driver, how its problem is built and checked, and how its values are compared."""

    name: str  # in --quantity, in records, and in a driver's `quantities`
    noun: str  # in a sentence, with its article
    title: str  # on an axis
    read_out: str  # the method of `Driver` that gives its value
    operations: tuple[str, ...]  # the timed operations that can give it, besides propagation step by step
    pictures: tuple[str, ...]
    has_initial_state: bool
    build: Callable[[Problem], Problem]  # adds to a problem what the read-out needs
    probe: Callable[[Problem], Problem]  # makes a small problem into one that shows a wrong read-out
    solver: Solver
    solver_under_noise: Solver
    distance: Callable[[Any, Any], float]  # between two of its values; an error is the distance from the reference

    def __post_init__(self) -> None:
        """Refuse a row in which a piece is only a placeholder."""
        for piece, given in vars(self).items():
            if given is None or given == "":
                raise TypeError(f"the quantity {self.name!r} has no {piece}")
        if not hasattr(Driver, self.read_out):
            raise TypeError(f"the quantity {self.name!r} is read out by {self.read_out}, which Driver does not have")

    def exact_solver(self, is_noisy: bool) -> Solver:
        return self.solver_under_noise if is_noisy else self.solver


def _unchanged(problem: Problem) -> Problem:
    return problem


def _absolute_difference(one: float, other: float) -> float:
    return abs(one - other)


def _as_autocorrelation(problem: Problem) -> Problem:
    """Ask for Tr(O(t) O) / Tr(O²), which is the overlap of O(t) with the observable over its squared norm."""
    squared_norm = sum(term.coefficient**2 for term in problem.observable)
    if not 0 < squared_norm < math.inf:
        raise BadOption("observable", "its coefficients are too small or too large to be squared; rescale it")
    weights = tuple(term._replace(coefficient=term.coefficient / squared_norm) for term in problem.observable)
    return problem._replace(overlap_with=weights)


def _autocorrelation_probe(problem: Problem) -> Problem:
    """Ask for an overlap with weights that differ from the observable's, as they do once Cliffords have been moved."""
    absent = Term("XZ", (1, 2), 0.8) if problem.family == "pauli" else Term("", (1, 3), 0.8)
    wider = _as_autocorrelation(problem._replace(observable=(*problem.observable, absent)))
    return problem._replace(occupied=(), overlap_with=wider.overlap_with)


_ROWS = (
    Quantity(
        name="expectation",
        noun="an expectation",
        title="Expectation value",
        read_out="value",
        operations=("build_graph", "propagate", "energy", "gradient"),
        pictures=("heisenberg", "schrodinger"),
        has_initial_state=True,
        build=_unchanged,
        probe=_unchanged,
        solver=STATE_VECTOR,
        solver_under_noise=OPERATOR,
        distance=_absolute_difference,
    ),
    Quantity(
        name="autocorrelation",
        noun="an autocorrelation",
        title="Autocorrelation",
        read_out="overlap",
        operations=("build_graph", "propagate"),  # the functionals give only expectation values
        pictures=("heisenberg",),
        has_initial_state=False,
        build=_as_autocorrelation,
        probe=_autocorrelation_probe,
        solver=OPERATOR,
        solver_under_noise=OPERATOR,
        distance=_absolute_difference,
    ),
)
QUANTITIES = {quantity.name: quantity for quantity in _ROWS}
DEFAULT_QUANTITY = "expectation"  # ids leave out a default, so this must never change


def quantity_of(name: str) -> Quantity:
    """Return the row of this name. A name that has none, as in a newer runbench's records, is bad input."""
    if name not in QUANTITIES:
        raise BadOption("quantity", unknown("quantity", name, QUANTITIES))
    return QUANTITIES[name]
