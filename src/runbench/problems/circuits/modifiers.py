"""Inverses, powers and controls of a list of gates. Its global phase must be in the list."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from math import isfinite, pi
from typing import NamedTuple

from runbench.limits import MAX_CONTROLS
from runbench.problems.circuits.circuit import CircuitError, Parts, refuse_if_too_many
from runbench.problems.circuits.native import add_phase, add_rotation, moved
from runbench_drivers.lowering import as_ladder, rotations
from runbench_drivers.problem import Clifford, Rotation

_INVERSES = {"s": "sdg", "sdg": "s", "sx": "sxdg", "sxdg": "sx"}
# What each Clifford's matrix has over the rotations that `lowering` gives for it.
_PHASES = dict.fromkeys(("x", "y", "z", "h"), pi / 2) | dict.fromkeys(("s", "sx", "cx", "cz", "swap"), pi / 4)
_PHASES |= dict.fromkeys(("sdg", "sxdg"), -pi / 4)
_MOST_CONTROLS_MULTIPLIED_OUT = 8  # k controls make 2^k rotations of one


class Control(NamedTuple):
    """A qubit, and the state in which it lets a gate act."""

    site: int
    state: int = 1


def inverse(parts: Parts) -> Parts:
    inverted: Parts = []
    for part in reversed(parts):
        if isinstance(part, Clifford):
            inverted.append(Clifford(_INVERSES.get(part.name, part.name), part.sites))
        else:
            inverted.append(part._replace(angle=-part.angle))
    return inverted


def power(parts: Parts, exponent: float) -> Parts:
    if not isfinite(exponent):
        raise CircuitError("one of its powers is not a finite number")
    if exponent != int(exponent):
        return _fractional_power(parts, exponent)
    if _are_commuting_rotations(parts):
        scaled: Parts = []
        for rotation in rotations(parts):
            add_rotation(scaled, rotation.letters, rotation.sites, exponent * rotation.angle)
        return scaled
    refuse_if_too_many(len(parts) * abs(int(exponent)))
    return (parts if exponent > 0 else inverse(parts)) * abs(int(exponent))


def _are_commuting_rotations(parts: Parts) -> bool:
    """As far as one letter on each qubit shows it."""
    letter_at: dict[int, str] = {}
    for part in parts:
        if isinstance(part, Clifford):
            return False
        for letter, site in zip(part.letters, part.sites, strict=True):
            if letter_at.setdefault(site, letter) != letter:
                return False
    return True


def _fractional_power(parts: Parts, exponent: float) -> Parts:
    from runbench.problems.circuits.synthesis import fractional_power

    sites = sorted({site for part in parts for site in part.sites})
    local = moved(parts, {site: index for index, site in enumerate(sites)}, with_phase=True)
    # A bare phase has no qubit, and its matrix needs one.
    return moved(fractional_power(tuple(local), exponent, len(sites) or 1), sites, with_phase=True)


def controlled(parts: Parts, controls: Sequence[Control]) -> Parts:
    if len(controls) == 1 and controls[0].state and len(parts) == 1:
        (part,) = parts
        if isinstance(part, Clifford) and part.name in ("x", "z"):
            return [Clifford(f"c{part.name}", (controls[0].site, *part.sites))]
    turns = _as_rotations(parts)
    refuse_if_too_many(len(turns) * 2 ** min(len(controls), _MOST_CONTROLS_MULTIPLIED_OUT))
    control_one = _multiplied_out if len(controls) <= _MOST_CONTROLS_MULTIPLIED_OUT else _through_phase_gates
    result: Parts = []
    for rotation in turns:
        result += control_one(rotation, controls)
        refuse_if_too_many(len(result))
    return result


def _as_rotations(parts: Parts) -> list[Rotation]:
    """With all the global phase in the last one."""
    turns = rotations(parts)
    phase = sum(_PHASES[part.name] for part in parts if isinstance(part, Clifford))
    phase -= sum(turn.angle / 2 for turn in turns if not turn.sites)
    exact: Parts = [turn for turn in turns if turn.sites]
    add_phase(exact, phase)
    return rotations(exact)


def _multiplied_out(rotation: Rotation, controls: Sequence[Control]) -> Parts:
    """Each control is the projector (1 ∓ Z)/2. Their product is a sum of strings of Z, which commute."""
    parts: Parts = []
    for count in range(len(controls) + 1):
        for chosen in combinations(controls, count):
            sign = (-1) ** sum(control.state for control in chosen)
            sites = (*(control.site for control in chosen), *rotation.sites)
            add_rotation(parts, "Z" * count + rotation.letters, sites, sign * rotation.angle / 2 ** len(controls))
    return parts


def _through_phase_gates(rotation: Rotation, controls: Sequence[Control]) -> Parts:
    """RZ(θ) is the phase gate P(θ) times e^(-iθ/2). The Cliffords around it cancel, so they need no control."""
    from runbench.problems.circuits.synthesis import controlled_phase

    def phase_on(angle: float, sites: list[int]) -> Parts:
        return moved(controlled_phase(angle, len(sites)), sites, with_phase=True)

    if len(controls) > MAX_CONTROLS:
        raise CircuitError(f"one of its gates has more than the limit of {MAX_CONTROLS} controls")
    sites = [control.site for control in controls]
    flips: Parts = [Clifford("x", (control.site,)) for control in controls if not control.state]
    parts = phase_on(-rotation.angle / 2, sites)
    for part in as_ladder(rotation) if rotation.sites else []:
        parts += [part] if isinstance(part, Clifford) else phase_on(part.angle, [*sites, *part.sites])
    return flips + parts + flips
