"""What is asked of a circuit's gates: a quantity, in a state, under noise. Some of these cannot go together."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence

from runbench import units
from runbench.errors import BadOption, RunbenchWarning
from runbench.problems.noise import WrittenGate
from runbench.work.fields import AUTOCORRELATION, ProblemFields
from runbench_drivers.problem import Term


def check_question(problem: ProblemFields) -> None:
    if problem.quantity == AUTOCORRELATION and problem.initial_state is not None:
        raise BadOption("initial_state", "an autocorrelation is taken over all states alike, so it needs none")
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


def autocorrelation_weights(observable: Sequence[Term]) -> tuple[Term, ...]:
    """Tr(O(t) O) / Tr(O²) is the overlap of O(t) with these."""
    squared_norm = sum(term.coefficient**2 for term in observable)
    if not 0 < squared_norm < float("inf"):
        raise BadOption("observable", "its coefficients are too small or too large to be squared; rescale it")
    return tuple(term._replace(coefficient=term.coefficient / squared_norm) for term in observable)
