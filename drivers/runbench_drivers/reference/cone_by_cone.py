"""A driver that gives exact values, light cone by light cone, so that a reference is limited like any point."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from runbench_drivers.cliffords.moving import without_cliffords
from runbench_drivers.driver import Driver, Unsupported
from runbench_drivers.problem import Problem
from runbench_drivers.reference.light_cones import light_cones, needs_whole_operator, work
from runbench_drivers.states.capacity import most_qubits

# Moving Cliffords is also done for the engines, and a reference should lean on it only where that is much less work.
_WORTH_MOVING = 4


class ConeByCone(Driver):
    """The first `advance` does all the work, since only one cone at a time fits in memory."""

    copies: int  # of the state, or of as many bytes, at the peak
    seconds_per_work: float  # on one thread; on the quick side, so that nothing is refused which would finish

    def values_of(self, cone: Problem, report: Callable[[float], None]) -> Iterator[float]:
        """After each step. `report` hears the share of a step that is done."""
        raise NotImplementedError

    def build(self) -> None:
        self.values: list[float] = []
        self.steps_done = 0

    def advance(self) -> None:
        if not self.values:
            self.values = self._all_values(self._cones())
        self.steps_done += 1

    def read_out(self) -> float:
        return self.values[self.steps_done - 1]

    def _cones(self) -> list[Problem]:
        most = most_qubits(self.settings.memory_limit, self.copies)
        if needs_whole_operator(self.problem):
            most //= 2
        cones = light_cones(self.problem, most)
        moved = without_cliffords(self.problem, None)
        if moved is not self.problem:
            others = light_cones(moved, most)
            if _widest(others) <= most and (_widest(cones) > most or _WORTH_MOVING * _work(others) < _work(cones)):
                cones = others
        if _widest(cones) > most:
            raise Unsupported(f"a light cone has {_widest(cones)} qubits, and the memory limit holds {most}")
        seconds = self.seconds_per_work * _work(cones) / self.settings.threads
        if self.settings.timeout_s and seconds > self.settings.timeout_s:
            raise Unsupported(
                f"light cones of up to {_widest(cones)} qubits would take over {seconds:.3g} s, "
                f"and there are {self.settings.timeout_s:.3g} s for it"
            )
        return cones

    def _all_values(self, cones: list[Problem]) -> list[float]:
        totals = [0.0] * self.problem.steps
        all_work = _work(cones)
        self._share_done = 0.0
        for cone in cones:
            self._share_per_step = work(cone) / all_work / cone.steps
            values = self.values_of(cone, self._report) if cone.num_qubits else [_constant(cone)] * cone.steps
            for step, value in enumerate(values):
                totals[step] += value
                self._share_done += self._share_per_step
                self._report(0.0)
        return totals

    def _report(self, share_of_step: float) -> None:
        self.stretches.on_progress(min(1.0, self._share_done + share_of_step * self._share_per_step))


def _constant(cone: Problem) -> float:
    """The value on no qubits, where every string is the identity."""
    weight = 1.0 if cone.overlap_with is None else sum(term.coefficient for term in cone.overlap_with)
    return weight * sum(term.coefficient for term in cone.observable)


def _widest(cones: list[Problem]) -> int:
    return max((cone.num_qubits for cone in cones), default=0)


def _work(cones: list[Problem]) -> int:
    return sum(map(work, cones))
