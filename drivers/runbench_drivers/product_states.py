"""Product states: the gates that prepare one, and an equal problem that starts from a simpler state.

Renaming X, Y and Z on a qubit, or flipping it, changes no string's weight and no coefficient's size. So no threshold
and no cutoff can tell the difference.
"""

from __future__ import annotations

from runbench_drivers.channels import DAMPING, DEPOLARIZING
from runbench_drivers.lowering import rotations
from runbench_drivers.problem import Channel, Clifford, Gate, Group, Problem, Rotation, Term, parts

# For each basis: the gates that turn |0> and |1> into its states, and what they rename X, Y and Z to.
_FROM_Z = {"X": ("sdg", "h"), "Y": ("h", "s"), "Z": ()}
_TO_Z = {"X": _FROM_Z["Y"], "Y": _FROM_Z["X"], "Z": ()}
_RENAMED = {"X": "ZXY", "Y": "YZX", "Z": "XYZ"}


def turns_into_bases(problem: Problem) -> list[Clifford]:
    """The gates that make the initial state out of the basis state `occupied`."""
    return [Clifford(name, (site,)) for site, basis in enumerate(problem.bases) for name in _FROM_Z[basis]]


def preparation(problem: Problem) -> list[Clifford]:
    """The gates that make the initial state out of all zeros."""
    return [*(Clifford("x", (site,)) for site in problem.occupied), *turns_into_bases(problem)]


def in_computational_basis(problem: Problem) -> Problem | None:
    """With each qubit's letters renamed so that its basis is Z. None if dephasing or damping singles out the old Z."""
    bases = problem.bases
    if not bases:
        return problem
    for gate in problem.gates:
        if isinstance(gate, Channel) and gate.kind != DEPOLARIZING and bases[gate.sites[0]] != "Z":
            return None
    return problem._replace(
        gates=tuple(_renamed_gate(gate, bases) for gate in problem.gates),
        observable=tuple(term._replace(letters=_renamed(term, bases)) for term in problem.observable),
        bases="",
    )


def _renamed(string: Term | Rotation, bases: str) -> str:
    pairs = zip(string.letters, string.sites, strict=True)
    return "".join([_RENAMED[bases[site]]["XYZ".index(letter)] for letter, site in pairs])


def _renamed_gate(gate: Gate, bases: str) -> Gate:
    if isinstance(gate, Channel):
        return gate
    pieces = [piece for part in parts(gate) for piece in _renamed_part(part, bases)]
    return pieces[0] if len(pieces) == 1 else Group(tuple(pieces))


def _renamed_part(part: Rotation | Clifford, bases: str) -> list[Rotation | Clifford]:
    """A swap stays one, since a cutoff would see the rotations that it is made of."""
    own_bases = {bases[site] for site in part.sites}
    is_swap = isinstance(part, Clifford) and part.name == "swap"
    if own_bases <= {"Z"} or (is_swap and len(own_bases) == 1):
        return [part]
    if is_swap:
        before = [Clifford(name, (site,)) for site in part.sites for name in _FROM_Z[bases[site]]]
        after = [Clifford(name, (site,)) for site in part.sites for name in _TO_Z[bases[site]]]
        return [*before, part, *after]
    return [turn._replace(letters=_renamed(turn, bases)) for turn in rotations([part])]


def from_all_zeros(problem: Problem) -> Problem | None:
    """With the 1s of a basis state moved into signs. None where that would take further gates."""
    ones = set(problem.occupied)
    for gate in problem.gates:
        if isinstance(gate, Channel):
            if gate.kind == DAMPING and gate.sites[0] in ones:
                return None
        elif any(isinstance(part, Clifford) and not ones.isdisjoint(part.sites) for part in parts(gate)):
            return None

    def sign(string: Term | Rotation) -> int:
        flips = sum(letter != "X" and site in ones for letter, site in zip(string.letters, string.sites, strict=True))
        return -1 if flips % 2 else 1

    def flipped_part(part: Rotation | Clifford) -> Rotation | Clifford:
        return part._replace(angle=sign(part) * part.angle) if isinstance(part, Rotation) else part

    def flipped(gate: Gate) -> Gate:
        if isinstance(gate, Group):
            return Group(tuple(map(flipped_part, gate.parts)))
        return gate if isinstance(gate, Channel) else flipped_part(gate)

    observable = tuple(term._replace(coefficient=sign(term) * term.coefficient) for term in problem.observable)
    return problem._replace(gates=tuple(map(flipped, problem.gates)), observable=observable, occupied=())
