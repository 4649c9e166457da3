"""Initial states as text."""

from __future__ import annotations

import re

from runbench.errors import BadOption


def read_state(state: str, width: int, most_qubits: int | None = None) -> list[int]:
    """The qubits set to 1. From a bit per qubit, qubit 0 first, or from X gates on |0…0⟩ as in "X0 X5"."""
    most_qubits = most_qubits or width
    text = "".join(state.split()).upper()
    if re.fullmatch(r"[01]+", text) and len(text) == width:
        return [site for site, bit in enumerate(text) if bit == "1"]
    if not re.fullmatch(r"(X\d{1,9},?)+", text):
        raise BadOption(
            "initial_state",
            f"give {width} bits with qubit 0 first, or the qubits set to 1 as in 'X0 X3', not {state!r}",
        )
    sites = sorted(map(int, re.findall(r"\d+", text)))
    if sites[-1] >= most_qubits or len(set(sites)) < len(sites):
        raise BadOption("initial_state", f"{state!r} must name different qubits from 0 to {most_qubits - 1}")
    return sites
