"""The sizes in a problem that say how far a run's agreement with its neighbours can be trusted."""

from __future__ import annotations

import math
from collections import Counter

from runbench.records.schema import Scales
from runbench_drivers import Problem, Rotation
from runbench_drivers.channels import DAMPING
from runbench_drivers.problem import Channel, flattened_with_channels

_MARGIN = 30  # a branch must be this many thresholds large, before a tighter run is sure to show what becomes of it
_MANY = 10  # turns of one size on one site, which can add up to more than any one of them shows
_ROUNDING = 1e-12  # the branch of a Clifford angle


def scales_of(problem: Problem, atol: float) -> Scales:
    """A string meets only the gates on its own sites, so the busiest site counts."""
    coefficients = [abs(term.coefficient) for term in problem.observable if term.sites]
    norm = math.hypot(*coefficients)
    sensitivity = math.hypot(*(term.coefficient for term in problem.overlap_with)) if problem.overlap_with else 1.0
    unseen_below = _MARGIN * atol / max(coefficients, default=1.0)
    gentlest_turn, unseen_turn = 1.0, 0.0
    turns: dict[int, float] = {}  # by site: the sum of the branches so far, over all steps
    for branch, sites in _branches(problem):
        for site in sites:
            turns[site] = turns.get(site, 0.0) + branch * problem.steps
            if turns[site] >= _MANY * branch:
                gentlest_turn = min(gentlest_turn, branch)
            if branch < unseen_below:
                unseen_turn = max(unseen_turn, turns[site])
    unseen_terms = sum(coefficient for coefficient in coefficients if coefficient < _MARGIN * atol)
    for strength, meetings in _dampings(problem).items():
        if strength < unseen_below:
            unseen_terms += min(1.0, strength * meetings) * sum(coefficients)
        elif meetings >= _MANY:
            gentlest_turn = min(gentlest_turn, strength)
    return Scales(
        observable_norm=norm,
        gentlest_turn=gentlest_turn,
        unseen_effect=(unseen_turn * norm + unseen_terms) * sensitivity,
        constant=sum(term.coefficient for term in problem.observable if not term.sites),
        sensitivity=sensitivity,
    )


def _branches(problem: Problem) -> list[tuple[float, tuple[int, ...]]]:
    """The smaller of the two shares into which each rotation splits a string, smallest first."""
    branches = []
    for gate in flattened_with_channels(problem.gates):
        if isinstance(gate, Rotation):
            branch = min(abs(math.sin(gate.angle)), abs(math.cos(gate.angle)))
            if branch > _ROUNDING:
                branches.append((branch, gate.sites))
    return sorted(branches)


def _dampings(problem: Problem) -> Counter[float]:
    """By strength, how many a string can meet. Each splits that share off a Z, and the shares of all sites add up."""
    meetings = Counter[float]()
    for gate in problem.gates:
        if isinstance(gate, Channel) and gate.kind == DAMPING:
            meetings[gate.probability] += problem.steps
    return meetings
