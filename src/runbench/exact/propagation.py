"""Values from Pauli propagation that drops nothing, or so little that the dropped weight is a useful bound.

Gates and channels never raise an observable's operator norm, damping included. So a dropped term c P moves any later
expectation value by at most |c|. It moves an overlap by at most |c| times the root of the sum of the squared weights,
which bounds the weights' trace norm.
"""

from __future__ import annotations

import math
from time import monotonic
from typing import NamedTuple

from runbench.exact.pauli_sum import PauliSum, words_for
from runbench_drivers.cliffords.moving import passes, without_cliffords
from runbench_drivers.driver import Settings, Unsupported
from runbench_drivers.lowering import rotations
from runbench_drivers.problem import Channel, Gate, Problem, Rotation, flattened_with_channels
from runbench_drivers.reference.light_cones import light_cone
from runbench_drivers.reference.offers import QUICK_S, Offer

_ROUNDING = 1e-10  # of the value's scale; a bound below this is no more than the rounding of any exact solver
_FEWEST_TERMS, _MOST_TERMS = 2**10, 2**20
_GROWTH = 4  # of the terms from one attempt to the next, and at most of the time
_CHEAP_S = 0.25  # an attempt this short is made even without a prospect
_COPIES = 16  # of the terms, at the peak of a merge
_NEARLY_CLIFFORD = 0.01  # radians from a multiple of π/2


class Attempt(NamedTuple):
    """How far a propagation got before its bound passed the tolerance."""

    values: list[float]  # after each step that it finished
    bound: float
    reach: float  # the share of the gates that it passed; 1 only if it finished


def offer(problem: Problem, settings: Settings, seconds: float) -> Offer:
    """Propagate with ever more terms, until the bound is within `settings.atol` and a smaller one is not cheap.

    The work is then done, so it is free. A mere bound is priced so that a quick exact way is preferred to it.
    """
    deadline = monotonic() + seconds
    rounding = _ROUNDING * _sensitivity(problem) * math.hypot(*(term.coefficient for term in problem.observable))
    cone = _with_fewest_gates(light_cone(problem))
    bytes_per_term = _COPIES * (16 * words_for(cone.num_qubits) + 8)
    most_terms = min(_MOST_TERMS, settings.memory_limit // bytes_per_term)
    attempts: list[Attempt] = []
    terms = _FEWEST_TERMS
    while True:
        started = monotonic()
        attempts.append(propagate(cone, terms, max(settings.atol, rounding), deadline))
        if attempts[-1].reach == 1 and attempts[-1].bound <= rounding:
            return Offer("propagation", 0.0, lambda report: attempts[-1].values)
        is_cheap = _GROWTH * (monotonic() - started) < _CHEAP_S
        has_prospect = _GROWTH * terms <= most_terms and terms * _shortfall(attempts) <= most_terms
        is_wanted = has_prospect and attempts[-1].reach < 1
        if monotonic() > deadline or _GROWTH * terms > most_terms or not (is_cheap or is_wanted):
            break
        terms *= _GROWTH
    finished = [attempt for attempt in attempts if attempt.reach == 1]
    if not finished:
        cause = "takes too long" if monotonic() > deadline else "drops too much"
        raise Unsupported(f"propagation {cause} with {terms:,} terms")
    best = min(finished, key=lambda attempt: attempt.bound)
    return Offer("propagation", QUICK_S, lambda report: best.values, best.bound)


def propagate(problem: Problem, most_terms: int, tolerance: float, deadline: float = math.inf) -> Attempt:
    """Propagate a Pauli problem's observable, and stop as soon as the bound passes the tolerance or time is up."""
    observable = PauliSum(problem.observable, problem.num_qubits, most_terms)
    gates = [part for gate in problem.gates for part in ([gate] if isinstance(gate, Channel) else rotations([gate]))]
    sensitivity, weights = _sensitivity(problem), problem.overlap_with
    values: list[float] = []
    for step in range(problem.steps):
        for index, gate in enumerate(reversed(gates)):
            observable.through(gate)
            if sensitivity * observable.dropped > tolerance or monotonic() > deadline:
                return Attempt(values, sensitivity * observable.dropped, (step + index / len(gates)) / problem.steps)
        values.append(observable.expectation(problem) if weights is None else observable.overlap(weights))
    bound = sensitivity * observable.dropped
    return Attempt(values, bound, 1.0 if bound <= tolerance else 0.0)  # with no gates, only the start can drop terms


def _sensitivity(problem: Problem) -> float:
    """Return the most that the value moves per unit of dropped weight."""
    if problem.overlap_with is None:
        return 1.0
    by_string: dict[tuple[str, tuple[int, ...]], float] = {}
    for letters, sites, weight in problem.overlap_with:
        by_string[letters, sites] = by_string.get((letters, sites), 0.0) + weight
    return math.hypot(*by_string.values())


def _shortfall(attempts: list[Attempt]) -> float:
    """Return how many times as many terms it would take to finish, if the reach goes on as a power of the terms.

    It does so in nearly Clifford and free-fermion circuits. In others it hardly grows, and this is vast.
    """
    if len(attempts) < 2:
        return _GROWTH
    before, latest = (attempt.reach for attempt in attempts[-2:])
    if not 0 < before < latest:
        return math.inf
    attempts_left = math.log(1 / latest) / math.log(latest / before)
    return float(_GROWTH ** min(attempts_left, 100))


def _with_fewest_gates(problem: Problem) -> Problem:
    """Move the Cliffords out if that saves passes, with the quarter turns inside angles such as 1.5708."""
    split = tuple(part for gate in flattened_with_channels(problem.gates) for part in _split(gate))
    moved = without_cliffords(problem._replace(gates=split), None)
    return moved if passes(moved.gates, None) <= passes(problem.gates, None) else problem


def _split(gate: Gate) -> list[Gate]:
    if not isinstance(gate, Rotation):
        return [gate]
    quarter_turns = round(gate.angle / (math.pi / 2)) * math.pi / 2
    rest = gate.angle - quarter_turns
    if quarter_turns and 0 < abs(rest) < _NEARLY_CLIFFORD:
        return [gate._replace(angle=quarter_turns), gate._replace(angle=rest)]
    return [gate]
