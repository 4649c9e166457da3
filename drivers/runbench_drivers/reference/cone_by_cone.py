"""Exact values from a solver that holds a light cone whole, one cone after another."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from runbench_drivers.cliffords.moving import without_cliffords
from runbench_drivers.driver import Driver, Settings, Unsupported
from runbench_drivers.problem import Problem
from runbench_drivers.reference.light_cones import light_cones, work
from runbench_drivers.reference.offers import Offer, Report
from runbench_drivers.states.capacity import most_qubits

# Moving Cliffords is also done for the engines, and a reference should lean on it only where that is much less work.
_WORTH_MOVING = 4


class ConeByCone(NamedTuple):
    """A solver, and what it costs."""

    method: str
    values_of: Callable[[Problem, Settings, Report], Iterator[float]]  # after each step; it reports shares of a step
    bits_per_qubit: int  # of an entry's index
    copies: int  # of the state, or of as many bytes, at the peak
    seconds_per_work: float  # on one thread; on the quick side, so that nothing is refused which would finish
    load: Callable[[int], None] = Driver.load  # imports its engine, for so many threads

    def offer(self, problem: Problem, settings: Settings, seconds: float) -> Offer:
        """Price the problem's light cones, and refuse them if they do not fit in the memory or in these seconds."""
        most = most_qubits(settings.memory_limit, self.copies) // self.bits_per_qubit
        cones = _cheapest_cones(problem, most)
        if _widest(cones) > most:
            raise Unsupported(f"a light cone has {_widest(cones)} qubits, and the memory limit holds {most}")
        needed = self.seconds_per_work * _work(cones) / settings.threads
        if needed > seconds:
            raise Unsupported(
                f"light cones of up to {_widest(cones)} qubits would take over {needed:.3g} s, "
                f"and there are {seconds:.3g} s for it"
            )
        return Offer(self.method, needed, partial(self._all_values, cones, problem.steps, settings))

    def _all_values(self, cones: list[Problem], steps: int, settings: Settings, report: Report) -> list[float]:
        totals = [0.0] * steps
        all_work = _work(cones)
        share_done = share_per_step = 0.0

        def report_step(share_of_step: float) -> None:
            report(min(1.0, share_done + share_of_step * share_per_step))

        for cone in cones:
            share_per_step = work(cone) / all_work / steps
            values = self.values_of(cone, settings, report_step) if cone.num_qubits else [_constant(cone)] * steps
            for step, value in enumerate(values):
                totals[step] += value
                share_done += share_per_step
                report_step(0.0)
        return totals


def _cheapest_cones(problem: Problem, most: int) -> list[Problem]:
    """Return the light cones of the problem as it is, or without its Cliffords if those fit and are far less work."""
    cones = light_cones(problem, most)
    moved = without_cliffords(problem, None)
    if moved is not problem:
        others = light_cones(moved, most)
        if _widest(others) <= most and (_widest(cones) > most or _WORTH_MOVING * _work(others) < _work(cones)):
            return others
    return cones


def _constant(cone: Problem) -> float:
    """The value on no qubits, where every string is the identity."""
    weight = 1.0 if cone.overlap_with is None else sum(term.coefficient for term in cone.overlap_with)
    return weight * sum(term.coefficient for term in cone.observable)


def _widest(cones: list[Problem]) -> int:
    return max((cone.num_qubits for cone in cones), default=0)


def _work(cones: list[Problem]) -> int:
    return sum(map(work, cones))
