from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from runbench_drivers.channels import DAMPING, DEPHASING, NOISES, alternating_runs
from runbench_drivers.driver import CUT_MERGED, Driver
from runbench_drivers.imports import skip_package_init
from runbench_drivers.lowering import lower
from runbench_drivers.problem import Channel, Clifford, Gate, Rotation, Term, label

FEWEST_GATES = 10  # it takes one gate at a time in any case
_MOST_TERMS_FOR_THE_NORM = 20_000  # listing these takes about 20 ms and 5 MB
AXES = ("X", "Y", "Z", "XX", "YY", "ZZ")
CLIFFORDS = {name: name for name in ("h", "s", "x", "y", "z", "cx", "cz")} | {
    "sdg": "s_dag",
    "sx": "sqrt_x",
    "sxdg": "sqrt_x_dag",
}


class Ppvm(Driver):
    """QuEra's ppvm, which takes one gate at a time, in reverse."""

    name = "ppvm"
    module = "ppvm.paulisum"
    distribution = "bloqade-ppvm"
    install = "pip install --no-deps bloqade-ppvm==0.1.1"
    rule = CUT_MERGED
    cutoffs = ("weight",)
    noises = NOISES
    quantities = ("expectation", "autocorrelation")
    product_states = prefers_zero_state = True
    axes = AXES
    relative_cost = 3.4

    @classmethod
    def load(cls, threads: int) -> None:
        skip_package_init("ppvm")
        super().load(threads)

    def build(self) -> None:
        from ppvm.paulisum import PauliSum

        width = self.problem.num_qubits
        terms = [(label(term, width), term.coefficient) for term in self.problem.observable]
        self.sum = PauliSum.new(width, terms, self.settings.atol, self.settings.cutoff)
        self.calls = [self._calls(stretch) for stretch in self.stretches.cut(self.problem.gates, FEWEST_GATES)]
        bases = self.problem.bases
        self.pattern = "".join(f"{basis}?{site}" for site, basis in enumerate(bases))  # that letter or none, on each
        flipped_by_z = [site for site in self.problem.occupied if bases and bases[site] == "X"]
        flipped_by_x = sorted({*self.problem.occupied}.difference(flipped_by_z))
        flips = ((self.sum.x, flipped_by_x), (self.sum.z, flipped_by_z))
        self.flips = [partial(gate, *sites, truncate=False) for gate, sites in flips if sites]
        if self.problem.overlap_with:
            weights = [(label(term, width), term.coefficient) for term in self.problem.overlap_with]
            self.weights = PauliSum.new(width, weights, 0.0)

    def _calls(self, gates: Sequence[Gate]) -> list[Callable[[], None]]:
        calls = []
        for run in reversed(list(alternating_runs(gates))):
            channels = [gate for gate in run if isinstance(gate, Channel)]
            calls += self._channel_calls(channels) if channels else self._gate_calls(run)
        return calls

    def _channel_calls(self, channels: Sequence[Channel]) -> list[Callable[[], None]]:
        """Pauli noise only shrinks terms, so one cut after a layer of it leaves what a cut after each channel would."""
        calls: list[Callable[[], None]] = []
        for (kind, width, p), layer in groupby(reversed(channels), lambda c: (c.kind, len(c.sites), c.probability)):
            sites = [site for channel in layer for site in channel.sites]
            if kind == DAMPING:
                calls += [partial(self.sum.amplitude_damping, site, p) for site in sites]
            else:
                name = "z_error" if kind == DEPHASING else f"depolarize{width}"
                calls.append(partial(getattr(self.sum, name), *sites, p=p))
        return calls

    def _gate_calls(self, gates: Sequence[Gate]) -> list[Callable[[], None]]:
        calls = []
        # S and SX are twice as quick as rotations, given a threshold to clear the terms that those leave at zero.
        named = ("h", "x", "y", "z", "cx", "cz") if self.settings.atol else CLIFFORDS
        for group in reversed(lower(gates, named, AXES)):
            # A Clifford changes no magnitude, so only a weight cutoff has anything to cut after it.
            cuts = self.settings.cutoff is not None or any(isinstance(part, Rotation) for part in group.parts)
            calls += [self._call(part, False) for part in reversed(group.parts[1:])]
            calls.append(self._call(group.parts[0], cuts))
        return calls

    def _call(self, gate: Rotation | Clifford, truncate: bool) -> Callable[[], None]:
        if isinstance(gate, Clifford):
            return partial(getattr(self.sum, CLIFFORDS[gate.name]), *gate.sites, truncate=truncate)
        rotate = getattr(self.sum, f"r{gate.letters.lower()}")
        return partial(rotate, *gate.sites, theta=gate.angle, truncate=truncate)

    def advance(self) -> None:
        for calls in self.stretches.in_turn(self.calls):
            for call in calls:
                call()

    def value(self) -> float:
        """It reads only states whose eigenvalues are all +1, so the other qubits are flipped meanwhile."""
        for flip in self.flips:
            flip()
        value = float(self.sum.trace(self.pattern) if self.pattern else self.sum.overlap_with_zero())
        for flip in self.flips:
            flip()
        return value

    def overlap(self) -> float:
        """It goes through the first sum's terms, and looks each up in the second."""
        return float(self.weights.overlap(self.sum))

    def count_terms(self) -> int:
        return len(self.sum)

    def squared_norm(self) -> float | None:
        """List the terms, if they are few. Its overlap of a sum with itself takes quadratic time."""
        if len(self.sum) > _MOST_TERMS_FOR_THE_NORM:
            return None
        return float(sum(coefficient**2 for _, coefficient in self.sum.terms)) - self.squared_constant()

    def export(self) -> Iterator[Term]:
        return (Term.from_label(string, coefficient) for string, coefficient in self.sum.terms)
