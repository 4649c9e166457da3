"""The product of some Cliffords, held as what it makes of each X and Z."""

from __future__ import annotations

from math import pi

from runbench_drivers.lowering import rotations
from runbench_drivers.problem import Clifford, Rotation, Term

# Angles that are sums of multiples of π/2 miss them by a few units in the last place.
_ANGLE_TOLERANCE = 1e-13

# (x, z, k) is i^k X^x Z^z, where bit q of a mask is qubit q. They are bare tuples, since millions are made.
Pauli = tuple[int, int, int]


def quarter_turns(rotation: Rotation) -> int | None:
    """From 0 to 3, if the rotation is a Clifford."""
    turns = round(rotation.angle / (pi / 2))
    is_clifford = abs(rotation.angle - turns * pi / 2) <= _ANGLE_TOLERANCE and abs(turns) < 100
    return turns % 4 if is_clifford else None


def _product(left: Pauli, right: Pauli, power_of_i: int = 0) -> Pauli:
    swaps = (left[1] & right[0]).bit_count()
    return left[0] ^ right[0], left[1] ^ right[1], (left[2] + right[2] + 2 * swaps + power_of_i) % 4


class Frame:
    """A Clifford C, which starts as the identity. It holds C†PC for each P of X and Z that it changes."""

    def __init__(self) -> None:
        self._changed: dict[tuple[str, int], Pauli] = {}
        self.fingerprint = 0  # equal for equal frames

    @property
    def is_identity(self) -> bool:
        return not self._changed

    def append(self, gate: Rotation | Clifford) -> None:
        """Let a Clifford act after those so far."""
        for rotation in rotations([gate]):
            turns = quarter_turns(rotation)
            assert turns is not None
            if turns:
                self._turn(rotation, turns)

    def renamed(self, letters: str, sites: tuple[int, ...], amount: float) -> Term:
        """C†PC for a string P, with the sign that it gains put on its coefficient or angle."""
        if not self._changed:
            return Term(letters, sites, amount)
        x, z, power = self._image(letters, sites)
        is_negative = (power - (x & z).bit_count()) % 4 == 2
        return Term.from_bits(x, z, -amount if is_negative else amount)

    def as_pauli_gates(self) -> list[Clifford] | None:
        """The same Clifford as X, Y and Z gates, or None if it changes more than signs."""
        flipped: dict[int, str] = {}
        for (letter, site), image in sorted(self._changed.items()):
            if image[:2] != _unchanged(letter, site)[:2]:
                return None
            flipped[site] = flipped.get(site, "") + letter
        return [Clifford({"X": "z", "Z": "x", "XZ": "y"}[letters], (site,)) for site, letters in flipped.items()]

    def _turn(self, rotation: Rotation, turns: int) -> None:
        """A rotation about P takes each G that anticommutes with it to e^(iθP) G."""
        axis = self._image(rotation.letters, rotation.sites)
        for axis_letter, site in zip(rotation.letters, rotation.sites, strict=True):
            for letter in "XZ".replace(axis_letter, ""):
                before = self._image_of(letter, site)
                self._set(letter, site, _product(axis if turns % 2 else (0, 0, 0), before, turns))

    def _image(self, letters: str, sites: tuple[int, ...]) -> Pauli:
        image = (0, 0, letters.count("Y") % 4)  # Y = iXZ
        for letter, site in zip(letters, sites, strict=True):
            if letter != "Z":
                image = _product(image, self._image_of("X", site))
            if letter != "X":
                image = _product(image, self._image_of("Z", site))
        return image

    def _image_of(self, letter: str, site: int) -> Pauli:
        return self._changed.get((letter, site)) or _unchanged(letter, site)

    def _set(self, letter: str, site: int, image: Pauli) -> None:
        if old := self._changed.pop((letter, site), None):
            self.fingerprint ^= hash((letter == "X", site, old))
        if image != _unchanged(letter, site):
            self._changed[letter, site] = image
            self.fingerprint ^= hash((letter == "X", site, image))


def _unchanged(letter: str, site: int) -> Pauli:
    return (1 << site, 0, 0) if letter == "X" else (0, 1 << site, 0)
