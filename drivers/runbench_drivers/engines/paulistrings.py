from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from runbench_drivers.channels import DAMPING, DEPHASING, NOISES, alternating_runs, has_channels
from runbench_drivers.driver import CUT_MERGED, Driver
from runbench_drivers.lowering import lower
from runbench_drivers.problem import Channel, Gate, Rotation, Term, label
from runbench_drivers.step_noise import TERMS_AT_ONCE, StepNoise, step_noise

CLIFFORDS = {name: name for name in ("h", "s", "sdg", "x", "y", "z", "cz", "swap")} | {"cx": "cnot"}
STATES = {"X": "+-", "Y": "rl", "Z": "01"}


class _Circuit(NamedTuple):
    """One of its circuits, and whether that holds channels whose effect on the norm is to be measured."""

    circuit: Any
    is_watched: bool


class PauliStrings(Driver):
    """paulistrings-rs, with one call for each step."""

    name = module = "paulistrings"
    distribution = "paulistrings-rs"
    install = "pip install paulistrings-rs==0.1.2"
    rule = CUT_MERGED
    witness = True
    cutoffs = ("weight",)
    noises = NOISES
    quantities = ("expectation", "autocorrelation")
    product_states = True
    max_qubits = 1024
    threaded = True
    thread_variable = "RAYON_NUM_THREADS"
    relative_cost = 2.4

    def build(self) -> None:
        from paulistrings import PauliSum, truncation

        problem, settings = self.problem, self.settings
        width = problem.num_qubits
        self.sum = PauliSum.from_strings({label(term, width): term.coefficient for term in problem.observable})
        bases = problem.bases or "Z" * width
        self.state = "".join(STATES[basis][site in problem.occupied] for site, basis in enumerate(bases))
        if problem.overlap_with:
            self.weights = PauliSum.from_strings(
                {label(term, width): term.coefficient for term in problem.overlap_with}
            )
        fewest_gates = 60 + width // 2  # a call copies the sum: about one gate's work, and two at 150 qubits
        stretches = self.stretches.cut(problem.gates, fewest_gates)
        self.step_noise = step_noise(problem)
        self.watches_channels = settings.track_norm and has_channels(problem.gates) and not self.step_noise
        self.taken_by_noise = 0.0 if self.step_noise or self.watches_channels else None
        self.circuits = [self._circuits(stretch) for stretch in stretches]
        self.policy = truncation.coeff(settings.atol) if settings.atol else None
        if settings.cutoff is not None:
            weight = truncation.weight(settings.cutoff)
            self.policy = weight if self.policy is None else self.policy & weight

    def _circuits(self, gates: Sequence[Gate]) -> list[_Circuit]:
        """In the order in which the observable meets them. Channels stand apart only to show what they take."""
        if not self.watches_channels:
            return [_Circuit(self._circuit(gates), is_watched=False)]
        runs = [piece for run in alternating_runs(gates) for piece in _with_one_damping_each(run)]
        return [_Circuit(self._circuit(run), is_watched=has_channels(run)) for run in reversed(runs)]

    def _circuit(self, gates: Sequence[Gate]) -> Any:
        from paulistrings import Circuit

        circuit = Circuit(self.problem.num_qubits)
        for gate in gates:
            if isinstance(gate, Channel):
                _add_channel(circuit, gate)
                continue
            for part in lower([gate], CLIFFORDS)[0].parts:
                if isinstance(part, Rotation):
                    circuit.pauli_rotation(part.letters, list(part.sites), part.angle)
                else:
                    getattr(circuit, CLIFFORDS[part.name])(*part.sites)
        return circuit

    def advance(self) -> None:
        if self.step_noise and self.taken_by_noise is not None:
            with self.stretches.off_the_clock():
                self.taken_by_noise += self._taken_by(self.step_noise)
        for circuits in self.stretches.in_turn(self.circuits):
            for circuit, is_watched in circuits:
                if is_watched and self.taken_by_noise is not None:
                    uncut = self.sum.propagate(circuit, None, direction="heisenberg")
                    self.taken_by_noise += _squared_norm(self.sum) - _squared_norm(uncut)
                self.sum = self.sum.propagate(circuit, self.policy, direction="heisenberg")

    def _taken_by(self, noise: StepNoise) -> float:
        """Return what the noise is about to take. The arrays are smaller than the copy that a step makes."""
        import numpy as np

        arrays, taken = self.sum.to_arrays(), 0.0
        for start in range(0, len(self.sum), TERMS_AT_ONCE):
            x, z, coefficients = (array[start : start + TERMS_AT_ONCE] for array in arrays)
            letters, xs_and_ys = (np.bitwise_count(words).sum(axis=1, dtype=np.intp) for words in (x | z, x))
            taken += noise.taken(coefficients.real**2, letters, xs_and_ys)
        return taken

    def value(self) -> float:
        return float(self.sum.expectation(self.state).real)

    def overlap(self) -> float:
        """The other way round, it would first regroup every term as the weights are."""
        return float(self.sum.overlap(self.weights).real)

    def count_terms(self) -> int:
        return len(self.sum)

    def squared_norm(self) -> float:
        return _squared_norm(self.sum)

    def export(self) -> Iterator[Term]:
        for x, z, coefficient in zip(*self.sum.to_arrays(), strict=True):
            yield Term.from_bits(int.from_bytes(x.data, "little"), int.from_bytes(z.data, "little"), coefficient.real)


def _with_one_damping_each(run: Sequence[Gate]) -> Iterator[Sequence[Gate]]:
    """Watched channels are applied uncut, and k dampings would make 2^k strings of one."""
    start = 0
    for end, gate in enumerate(run, start=1):
        if end == len(run) or (isinstance(gate, Channel) and gate.kind == DAMPING):
            yield run[start:end]
            start = end


def _add_channel(circuit: Any, channel: Channel) -> None:
    kind, sites, probability = channel
    if len(sites) == 2:
        circuit.depolarize2(probability, [sites])
    else:
        name = {DEPHASING: "dephase", DAMPING: "amplitude_damping"}.get(kind, "depolarize")
        getattr(circuit, name)(probability, list(sites))


def _squared_norm(pauli_sum: Any) -> float:
    """Less the identity's part, which damping adds to."""
    return float(pauli_sum.overlap(pauli_sum).real - abs(pauli_sum.identity_coefficient()) ** 2)
