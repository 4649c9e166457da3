"""Gathers gates into blocks on a few qubits, each of which an engine applies in one go."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from runbench_drivers.lowering import as_ladder
from runbench_drivers.problem import Clifford, Gate, Rotation, flattened

_SELF_INVERSE = ("h", "cx", "cz", "swap")
_LOOK_AHEAD = 400  # gates that a block passes over in search of more


class Block(NamedTuple):
    """Gates in the order they act, on ascending sites."""

    sites: tuple[int, ...]
    gates: list[Rotation | Clifford]
    diagonal: bool = False


def narrowed(gates: Iterable[Gate], width: int) -> list[Rotation | Clifford]:
    """With no rotation on more qubits than `width`. Cliffords that undo each other, as inside a hop, are left out."""
    narrow: list[Rotation | Clifford] = []
    for gate in flattened(gates):
        for piece in _narrowed(gate, width) if isinstance(gate, Rotation) else [gate]:
            if isinstance(piece, Clifford) and piece.name in _SELF_INVERSE and narrow[-1:] == [piece]:
                narrow.pop()
            elif piece.sites:
                narrow.append(piece)
    return narrow


def _narrowed(rotation: Rotation, width: int) -> list[Rotation | Clifford]:
    """Fermionic swaps shorten a Jordan-Wigner string, and add less entanglement than the ladder that the rest takes."""
    letters, sites, angle = rotation
    swaps: list[Rotation | Clifford] = []
    while len(sites) > width and letters[-2:] in ("ZX", "ZY"):
        swaps += [Clifford("cz", sites[-2:]), Clifford("swap", sites[-2:])]
        letters, sites = letters[:-2] + letters[-1], sites[:-1]
    shortened = Rotation(letters, sites, angle)
    middle = as_ladder(shortened) if len(sites) > width else [shortened]
    return [*swaps, *middle, *reversed(swaps)]


def is_diagonal(gate: Rotation | Clifford) -> bool:
    if isinstance(gate, Clifford):
        return gate.name in ("z", "s", "sdg", "cz")
    return set(gate.letters) == {"Z"}


def local_blocks(gates: Sequence[Rotation | Clifford]) -> list[Block]:
    """For a tensor network: no block joins qubits that none of its own gates joins.

    A gate goes into the latest block on its qubits, if that holds them all. One-qubit gates go with any neighbour.
    """
    blocks: list[Block] = []
    latest: dict[int, Block] = {}
    waiting: dict[int, list[Rotation | Clifford]] = {}  # on the qubits that no block has reached yet
    for gate in gates:
        block = latest.get(gate.sites[0])
        if block is not None and all(latest.get(site) is block for site in gate.sites):
            block.gates.append(gate)
        elif len(gate.sites) == 1:
            waiting.setdefault(gate.sites[0], []).append(gate)
        else:
            earlier = [each for site in gate.sites for each in waiting.pop(site, ())]
            blocks.append(Block(tuple(sorted(gate.sites)), [*earlier, gate]))
            latest |= dict.fromkeys(gate.sites, blocks[-1])
    return blocks + [Block((site,), alone) for site, alone in waiting.items()]


def wide_blocks(gates: Sequence[Rotation | Clifford], width: int, diagonal_width: int = 0) -> list[Block]:
    """For a state vector, where a pass costs the same wherever its qubits are. A wider gate begins a wider block.

    With a `diagonal_width`, a diagonal gate begins a block of only such gates.
    """
    blocks = []
    waiting = list(reversed(gates))
    every_site = {site for gate in gates for site in gate.sites}
    while waiting:
        diagonal = bool(diagonal_width) and is_diagonal(waiting[-1])
        room = max(diagonal_width if diagonal else width, len(waiting[-1].sites))
        blocks.append(_take_block(waiting, room, diagonal, every_site))
    return blocks


def _take_block(waiting: list[Rotation | Clifford], room: int, diagonal: bool, every_site: set[int]) -> Block:
    """Takes gates off the end of `waiting`. A gate may pass another on other qubits, or if both are diagonal."""
    taken: list[Rotation | Clifford] = []
    passed_over: list[Rotation | Clifford] = []
    inside: set[int] = set()
    blocked: set[int] = set()
    while waiting and len(passed_over) < _LOOK_AHEAD:
        gate = waiting.pop()
        commutes = diagonal and is_diagonal(gate)
        fits = len(inside.union(gate.sites)) <= room and blocked.isdisjoint(gate.sites)
        if fits and (commutes or not diagonal):
            taken.append(gate)
            inside.update(gate.sites)
            continue
        passed_over.append(gate)
        if not commutes:
            blocked.update(gate.sites)
        if blocked >= (inside if len(inside) == room else every_site):
            break
    waiting += reversed(passed_over)
    return Block(tuple(sorted(inside)), taken, diagonal)
