"""What is asked of a circuit's gates: a quantity, in a state, under noise. Some of these cannot go together."""

from __future__ import annotations

import warnings
from collections.abc import Iterable

from runbench import units
from runbench.errors import BadOption, RunbenchWarning
from runbench.problems.noise import WrittenGate
from runbench.work.fields import ProblemFields
from runbench.work.quantities import quantity_of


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
        message = f"gate noise leaves out {units.plural(wide, 'gate')} of {name} on three or more qubits"
        warnings.warn(message, RunbenchWarning, stacklevel=2)
