"""The one problem format: plain data that models emit and drivers translate.

A string is `letters` on ascending `sites`. A Pauli string has a letter per qubit: ("XY", (1, 5)).
A Majorana string has no letters. It is the product of its operators in ascending order, times i when its
length is 2 or 3 mod 4, which makes it Hermitian. Mode m has c = (g[2m] + i g[2m+1]) / 2.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Term(NamedTuple):
    """A string and its coefficient."""

    letters: str
    sites: tuple[int, ...]
    coefficient: float

    @classmethod
    def from_label(cls, label: Iterable[str], coefficient: float) -> Term:
        """From one letter of IXYZ per qubit, qubit 0 first."""
        active = [(site, letter) for site, letter in enumerate(label) if letter != "I"]
        return cls("".join(letter for _, letter in active), tuple(site for site, _ in active), coefficient)

    @classmethod
    def from_bits(cls, x: int, z: int, coefficient: float) -> Term:
        """From bit masks in which bit q is qubit q, and Y sets both."""
        x, z = int(x), int(z)
        letters, sites, rest = [], [], x | z
        while rest:
            lowest = rest & -rest
            letters.append("Z" if not x & lowest else "Y" if z & lowest else "X")
            sites.append(lowest.bit_length() - 1)
            rest ^= lowest
        return cls("".join(letters), tuple(sites), coefficient)


class Rotation(NamedTuple):
    """exp(-i angle P / 2), where P is a Pauli or Majorana string."""

    letters: str
    sites: tuple[int, ...]
    angle: float


class Clifford(NamedTuple):
    """One of h, s, sdg, sx, sxdg, x, y, z, cx, cz, swap. A control comes first."""

    name: str
    sites: tuple[int, ...]


class Group(NamedTuple):
    """Parts of one gate. An engine that can truncates only after the whole group."""

    parts: tuple[Rotation | Clifford, ...]


class Channel(NamedTuple):
    """Noise: "depolarizing" on one or two qubits, or "dephasing" or "damping" on one.

    The probability is the total chance of an error, as in Stim, or for damping the chance that a 1 decays.
    """

    kind: str
    sites: tuple[int, ...]
    probability: float


Gate = Rotation | Clifford | Group | Channel


class Problem(NamedTuple):
    """A circuit, an observable and an initial state. A further field is filled from the work's field of its name."""

    family: str  # "pauli" or "majorana"
    num_qubits: int  # or fermionic modes
    gates: tuple[Gate, ...]  # one step, in the order they act on the state
    steps: int
    observable: tuple[Term, ...]
    occupied: tuple[int, ...] = ()  # the qubits or modes that start in state 1
    # If not all are Z: X, Y or Z for each qubit. It starts in that letter's +1 eigenstate, or if occupied the other.
    bases: str = ""
    # If set, there is no state. The value is the sum of each of these coefficients times the same string's evolved one.
    overlap_with: tuple[Term, ...] | None = None


def parts(gate: Gate) -> tuple[Rotation | Clifford, ...]:
    """Of a unitary gate. Code that knows nothing of noise ends here if it meets any."""
    if isinstance(gate, Channel):
        raise TypeError(f"{gate} is no unitary gate")
    return gate.parts if isinstance(gate, Group) else (gate,)


def flattened(gates: Iterable[Gate]) -> list[Rotation | Clifford]:
    """The gates, with each group replaced by its parts."""
    return [part for gate in gates for part in parts(gate)]


def flattened_with_channels(gates: Iterable[Gate]) -> list[Rotation | Clifford | Channel]:
    return [part for gate in gates for part in (gate.parts if isinstance(gate, Group) else (gate,))]


def label(string: Term | Rotation, num_qubits: int) -> str:
    """One letter of IXYZ per qubit, qubit 0 first."""
    letters = ["I"] * num_qubits
    for letter, site in zip(string.letters, string.sites, strict=True):
        letters[site] = letter
    return "".join(letters)


def mask(sites: Iterable[int]) -> int:
    return sum(1 << site for site in sites)


def bits(string: Term | Rotation) -> tuple[int, int]:
    """The x and z masks of a Pauli string."""
    pairs = list(zip(string.letters, string.sites, strict=True))
    return mask(q for p, q in pairs if p != "Z"), mask(q for p, q in pairs if p != "X")


def majorana_phase(length: int) -> complex:
    """The factor between a Majorana string and the bare product of its operators."""
    return 1j if length % 4 >= 2 else 1
