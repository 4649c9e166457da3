"""Drops the gates and qubits that cannot affect an observable, or each of its terms."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from runbench_drivers.channels import has_channels
from runbench_drivers.jordan_wigner import on_qubits
from runbench_drivers.lowering import rotations
from runbench_drivers.problem import Channel, Gate, Problem, Term, bits, flattened_with_channels, mask
from runbench_drivers.renumbering import on_kept_qubits

# In updates of one amplitude by one gate: what it costs to look at a gate, and to hand it to an engine.
_WORK_TO_TRACE = 2**8
_WORK_TO_BUILD = 2**15


class _Cone(NamedTuple):
    """The gates of a step that are needed, by index, and the qubits as a mask."""

    gates: tuple[int, ...]
    qubits: int


class _Tracer:
    """Follows terms back through one Pauli problem."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.gates = flattened_with_channels(problem.gates)
        self._axes = list(map(_axes_of, self.gates))

    def cone(self, terms: Sequence[Term]) -> _Cone:
        """A gate is needed unless, on each of its qubits, it has the one letter that the operator can have there.

        A channel is needed once the operator has reached it, and takes that no further.
        """
        reached = _letters_of(map(bits, terms))
        needed: set[int] = set()
        for _ in range(self.problem.steps):
            before = reached
            for index in reversed(range(len(self.gates))):
                axis = self._axes[index]
                if axis is None:
                    if (reached.x | reached.y | reached.z) & mask(self.gates[index].sites):
                        needed.add(index)
                elif reached.x & (axis.y | axis.z) or reached.y & (axis.x | axis.z) or reached.z & (axis.x | axis.y):
                    needed.add(index)
                    reached = _Letters(reached.x | axis.x, reached.y | axis.y, reached.z | axis.z)
            if reached == before:
                break
        return _Cone(tuple(sorted(needed)), reached.x | reached.y | reached.z)

    def problem_in(self, cone: _Cone, terms: Sequence[Term]) -> Problem:
        inside = self.problem._replace(gates=tuple(self.gates[index] for index in cone.gates), observable=tuple(terms))
        return on_kept_qubits(inside, [site for site in range(self.problem.num_qubits) if cone.qubits >> site & 1])


class _Letters(NamedTuple):
    """The qubits on which each letter can stand, as masks."""

    x: int
    y: int
    z: int


def _axes_of(gate: Gate) -> _Letters | None:
    return None if isinstance(gate, Channel) else _letters_of(bits(turn) for turn in rotations([gate]))


def _letters_of(strings: Iterable[tuple[int, int]]) -> _Letters:
    x = y = z = 0
    for x_bits, z_bits in strings:
        x |= x_bits & ~z_bits
        y |= x_bits & z_bits
        z |= z_bits & ~x_bits
    return _Letters(x, y, z)


def light_cone(problem: Problem) -> Problem:
    """A Pauli problem, on as few qubits as can be told, with the same value after every step."""
    tracer = _Tracer(on_qubits(problem))
    return tracer.problem_in(tracer.cone(tracer.problem.observable), tracer.problem.observable)


def needs_whole_operator(problem: Problem) -> bool:
    """No pure state gives a noisy value or an overlap."""
    return problem.overlap_with is not None or has_channels(problem.gates)


def work(cone: Problem) -> int:
    """What a state vector of it takes, or else the whole operator, in updates of one entry by one gate."""
    index_bits = 2 * cone.num_qubits if needs_whole_operator(cone) else cone.num_qubits
    return (len(cone.gates) + 1) * (_WORK_TO_BUILD + (cone.steps << index_bits))


def light_cones(problem: Problem, most_qubits: int) -> list[Problem]:
    """Problems whose values add up to this one's: the cone of the sum, or its terms' own if those are less work.

    If no choice fits in `most_qubits`, the one cone that is returned is too wide.
    """
    tracer = _Tracer(on_qubits(problem))
    terms = tracer.problem.observable
    whole = tracer.problem_in(tracer.cone(terms), terms)
    whole_fits = whole.num_qubits <= most_qubits
    members: dict[_Cone, list[Term]] = {}
    work_so_far = 0
    for term in terms:
        cone = tracer.cone([term])
        work_so_far += _WORK_TO_TRACE * len(tracer.gates)
        if cone not in members:
            alone = tracer.problem_in(cone, [term])
            if alone.num_qubits > most_qubits:
                return [alone]
            work_so_far += work(alone)
        if whole_fits and work_so_far >= work(whole):
            return [whole]
        members.setdefault(cone, []).append(term)
    return [tracer.problem_in(cone, inside) for cone, inside in members.items()]
