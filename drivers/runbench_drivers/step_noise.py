"""What Pauli noise after each step takes from an observable's norm, which is cheap enough to measure in every run."""

from __future__ import annotations

from itertools import dropwhile
from typing import Any, NamedTuple

from runbench_drivers.channels import DEPHASING, DEPOLARIZING, pauli_loss
from runbench_drivers.problem import Channel, Problem

TERMS_AT_ONCE = 2**13  # so that the working copies stay out of the peak memory


class StepNoise(NamedTuple):
    """The factors by which the noise scales a squared coefficient."""

    per_letter: float
    per_x_or_y: float

    def taken(self, squares: Any, letters: Any, xs_and_ys: Any) -> float:
        """Return the squared norm that it takes from terms, given as arrays with these two counts for each."""
        import numpy as np

        counts = np.arange(int(letters.max(initial=0)) + 1)
        left = (self.per_letter**counts)[letters] * (self.per_x_or_y**counts)[xs_and_ys]
        return float(squares @ (1 - left))


def step_noise(problem: Problem) -> StepNoise | None:
    """Return the problem's noise, if that is only depolarising or dephasing of every qubit alike, after the gates."""
    factors = {DEPOLARIZING: [1.0] * problem.num_qubits, DEPHASING: [1.0] * problem.num_qubits}
    for gate in dropwhile(lambda gate: not isinstance(gate, Channel), problem.gates):
        if not isinstance(gate, Channel) or gate.kind not in factors or len(gate.sites) > 1:
            return None
        factors[gate.kind][gate.sites[0]] *= (1 - pauli_loss(gate)) ** 2
    if any(len(set(by_site)) > 1 for by_site in factors.values()):
        return None
    noise = StepNoise(factors[DEPOLARIZING][0], factors[DEPHASING][0])
    return None if noise == (1, 1) else noise
