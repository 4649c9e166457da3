"""The ways to move Cliffords, and the choice of the one that an engine runs soonest."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from runbench_drivers.channels import alternating_runs, has_channels
from runbench_drivers.cliffords.frame import Frame, quarter_turns
from runbench_drivers.problem import Channel, Clifford, Gate, Group, Problem, Rotation, flattened_with_channels, parts

# Moving can make every rotation as wide as the circuit. Beyond so many letters, that costs more than it saves.
_MOST_LETTERS = 20_000_000
_LOOKS_PER_GATE = 30  # for cancelling Cliffords, whose nested windows would otherwise take quadratic time
_CLIFFORD_PASSES = 2  # on an engine that has Cliffords but few axes, one rebuilds every term; a rotation does not

Movable = Callable[[Gate], bool]


class _Moved(NamedTuple):
    """Gates without their Cliffords, and the product of those, which acts after them."""

    gates: list[Gate]
    frame: Frame


def without_cliffords(problem: Problem, axes: Collection[str] | None) -> Problem:
    """A problem with the same value after every step, or this very one if no other is less work.

    `axes` are those that the engine can rotate about, where it has not all. It pays for any other with a CNOT ladder.
    """
    if problem.family != "pauli" or not any(map(_is_clifford, problem.gates)):
        return problem
    if has_channels(problem.gates):
        return _between_channels(problem, axes)
    candidates = [problem]
    if everything := _all_moved(problem):
        candidates.append(everything)
    if everything is None or axes is not None:
        # Named Cliffords first: they may cancel around a rotation that happens to be a Clifford too.
        gates = _cancelled(problem.gates, lambda gate: isinstance(gate, Clifford), axes)
        candidates.append(problem._replace(gates=tuple(_cancelled(gates, _is_clifford, axes))))
    return min(candidates, key=lambda candidate: passes(candidate.gates, axes))


def _between_channels(problem: Problem, axes: Collection[str] | None) -> Problem:
    """No Clifford passes a channel. So each run of gates is treated as a repeated step is, which lets none out."""
    gates: list[Gate] = []
    for run in alternating_runs(problem.gates):
        is_movable = len(run) > 1 and not isinstance(run[0], Channel)
        gates += without_cliffords(problem._replace(gates=run, steps=2), axes).gates if is_movable else run
    return problem if tuple(gates) == problem.gates else problem._replace(gates=tuple(gates))


def _is_clifford(gate: Gate) -> bool:
    if isinstance(gate, Group):
        return all(map(_is_clifford, gate.parts))
    if isinstance(gate, Rotation):
        return quarter_turns(gate) is not None
    return isinstance(gate, Clifford)


def passes(gates: Sequence[Gate], axes: Collection[str] | None) -> int:
    """About how often an engine goes through its terms for these gates."""
    total = 0
    for part in flattened_with_channels(gates):
        if isinstance(part, Clifford):
            total += 1 if axes is None else _CLIFFORD_PASSES
        elif isinstance(part, Channel) or axes is None or part.letters in axes:
            total += 1
        else:
            ladder = 2 * (len(part.sites) - 1) + 2 * (len(part.letters) - part.letters.count("Z"))
            total += 1 + _CLIFFORD_PASSES * ladder
    return total


def _all_moved(problem: Problem) -> Problem | None:
    """Into the observable. A step that is repeated would meet them again, unless they multiply to a Pauli string."""
    moved = _moved(problem.gates, _is_clifford)
    if moved is None:
        return None
    if problem.steps == 1:
        observable = tuple(moved.frame.renamed(*term) for term in problem.observable)
        return problem._replace(gates=tuple(moved.gates), observable=observable)
    rest = moved.frame.as_pauli_gates()
    return None if rest is None else problem._replace(gates=(*moved.gates, *rest))


def _moved(gates: Sequence[Gate], is_movable: Movable) -> _Moved | None:
    """None if a Clifford that must stay is in the way, or if the rotations grow too wide."""
    frame, kept, letters = Frame(), list[Gate](), 0
    for gate in gates:
        if is_movable(gate):
            for part in parts(gate):
                frame.append(part)
            continue
        renamed = []
        for part in parts(gate):
            if isinstance(part, Clifford):
                return None
            renamed.append(Rotation(*frame.renamed(*part)))
            letters += len(renamed[-1].sites)
        if letters > _MOST_LETTERS:
            return None
        kept.append(Group(tuple(renamed)) if isinstance(gate, Group) else renamed[0])
    return _Moved(kept, frame)


def _cancelled(gates: Sequence[Gate], is_movable: Movable, axes: Collection[str] | None) -> list[Gate]:
    """Takes out each run of Cliffords that multiply to the identity, as in CX RZ CX, where that is less work.

    Such a run ends where the product of all Cliffords so far returns to one that it has been before.
    """
    frame, kept = Frame(), list[Gate]()
    left_at: dict[int, int] = {}  # by fingerprint, in the order of leaving: where in `kept` each product was last left
    looks_left = _LOOKS_PER_GATE * len(gates)
    for gate in gates:
        kept.append(gate)
        if not is_movable(gate):
            continue
        left_at.pop(frame.fingerprint, None)
        left_at[frame.fingerprint] = len(kept) - 1
        for part in parts(gate):
            frame.append(part)
        start = left_at.get(frame.fingerprint)
        if start is None or len(kept) - start > looks_left:
            continue
        run = kept[start:]
        looks_left -= len(run)
        moved = _moved(run, is_movable)
        if moved and moved.frame.is_identity and passes(moved.gates, axes) < passes(run, axes):
            kept[start:] = moved.gates
            while left_at and next(reversed(left_at.values())) >= start:
                left_at.popitem()
    return kept
