"""Initial states as text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from runbench.errors import BadOption

# A basis state is the qubits that are 1. Any other is a label: a letter for each qubit, or one for all.
State = list[int] | str

_BASIS_OF = {"0": "Z", "1": "Z", "+": "X", "-": "X", "r": "Y", "l": "Y"}
_MINUS_ONE = "1-l"  # the eigenvalue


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
