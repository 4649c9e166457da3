"""The initial state and the noise that a problem is asked under, and which of them can go with which quantity."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from runbench import units
from runbench.errors import BadOption, warn
from runbench.work.fields import ProblemFields
from runbench.work.quantities import quantity_of
from runbench_drivers.channels import DEPOLARIZING, GATE_NOISES, STEP_NOISES
from runbench_drivers.problem import Channel, Gate, parts

# A basis state is the qubits that are 1. Any other is a label: a letter for each qubit, or one for all.
State = list[int] | str

_BASIS_OF = {"0": "Z", "1": "Z", "+": "X", "-": "X", "r": "Y", "l": "Y"}
_MINUS_ONE = "1-l"  # the eigenvalue
Noise = Mapping[str, float]  # by the keys of --noise


def read_state(state: str, width: int, most_qubits: int | None = None) -> State:
    """From a letter per qubit, qubit 0 first; from one of + - r l for all; or from X gates on |0…0⟩ as in "X0 X5"."""
    most_qubits = most_qubits or width
    text = "".join(state.split()).lower().replace("−", "-").removeprefix("|").rstrip(">⟩")
    if re.fullmatch(r"[01]+", text) and len(text) == width:
        return [site for site, bit in enumerate(text) if bit == "1"]
    if re.fullmatch(r"[-+rl]", text) or (re.fullmatch(r"[-+rl01]+", text) and len(text) == width):
        return text[0] if len(set(text)) == 1 else text
    if not re.fullmatch(r"(x\d{1,9},?)+", text):
        raise BadOption(
            "initial_state",
            f"give {width} bits, or letters of 0 1 + - r l, with qubit 0 first; one of + - r l for every qubit; "
            f"or the qubits set to 1 as in 'X0 X3'; not {state!r}",
        )
    sites = sorted(map(int, re.findall(r"\d+", text)))
    if sites[-1] >= most_qubits or len(set(sites)) < len(sites):
        raise BadOption("initial_state", f"{state!r} must name different qubits from 0 to {most_qubits - 1}")
    return sites


def occupied_and_bases(state: Sequence[int] | str, width: int) -> tuple[tuple[int, ...], str]:
    """As the problem format has them."""
    if not isinstance(state, str):
        return tuple(state), ""
    letters = state * width if len(state) == 1 else state
    occupied = tuple(site for site, letter in enumerate(letters) if letter in _MINUS_ONE)
    return occupied, "".join(map(_BASIS_OF.__getitem__, letters))


def excited_qubits(state: State, width: int) -> set[int]:
    """Those that are not in |0⟩."""
    occupied, bases = occupied_and_bases(state, width)
    return {*occupied, *(site for site, basis in enumerate(bases) if basis != "Z")}


class WrittenGate(NamedTuple):
    """A gate as a file has it. It may have become several of ours, or none."""

    end: int  # how many of ours there are up to its end
    sites: tuple[int, ...]


def has_gate_noise(noise: Noise) -> bool:
    return any(key in noise for key in GATE_NOISES)


def one_by_one(gates: Sequence[Gate]) -> list[WrittenGate]:
    """A model's gates are written as we have them, and a group is one."""
    sites = [{site for part in parts(gate) for site in part.sites} for gate in gates]
    return [WrittenGate(end, tuple(sorted(own))) for end, own in enumerate(sites, start=1)]


def with_noise(
    gates: Sequence[Gate], noise: Noise, qubits: Sequence[int], written: Sequence[WrittenGate] | None = None
) -> tuple[Gate, ...]:
    """One step: depolarising after each gate on one or two qubits, and then the other channels on every qubit."""
    step = _with_gate_noise(gates, noise, written or one_by_one(gates)) if has_gate_noise(noise) else list(gates)
    for kind in STEP_NOISES:
        if kind in noise:
            step += [Channel(kind, (site,), noise[kind]) for site in qubits]
    return tuple(step)


def _with_gate_noise(gates: Sequence[Gate], noise: Noise, written: Sequence[WrittenGate]) -> list[Gate]:
    by_width = {width: noise[key] for width, key in enumerate(GATE_NOISES, start=1) if key in noise}
    step: list[Gate] = []
    start = 0
    for end, sites in written:
        step += gates[start:end]
        start = end
        if len(sites) in by_width:
            step.append(Channel(DEPOLARIZING, tuple(sorted(sites)), by_width[len(sites)]))
    return step


def check_question(problem: ProblemFields) -> None:
    """Refuse a problem whose quantity, state and noise cannot go together."""
    quantity = quantity_of(problem.quantity)
    if not quantity.has_initial_state and problem.initial_state is not None:
        raise BadOption("initial_state", f"{quantity.noun} is taken over all states alike, so it needs none")
    if problem.family == "pauli":
        return
    if problem.noise:
        raise BadOption("noise", f"its channels act on qubits, and {problem.model} has fermionic modes")
    if isinstance(problem.initial_state, str):
        raise BadOption("initial_state", f"{problem.model} has fermionic modes, each of which is 0 or 1")


def point_out_wide_gates(name: str, written: Iterable[WrittenGate]) -> None:
    if wide := sum(len(gate.sites) > 2 for gate in written):
        warn(f"gate noise leaves out {units.plural(wide, 'gate')} of {name} on three or more qubits")
