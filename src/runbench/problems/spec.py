"""A problem by description: small enough to hash, record and send to a compute node."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, PrivateAttr

from runbench.hashing import digest
from runbench.problems.models import MODELS
from runbench.problems.observables import Observable, Register, read_observable
from runbench.problems.questions import Noise, WrittenGate, occupied_and_bases, with_noise
from runbench.problems.sources import checked_state
from runbench.work.fields import ProblemFields
from runbench.work.ids import problem_id
from runbench.work.quantities import quantity_of
from runbench_drivers.channels import NOISES
from runbench_drivers.driver import further_fields
from runbench_drivers.problem import Gate, Problem, Term
from runbench_drivers.renumbering import on_kept_qubits

_LONGEST_RECORDED_OBSERVABLE = 1000


class Content(NamedTuple):
    """What a model or a circuit gives at one size, in the user's numbering."""

    gates: tuple[Gate, ...]
    state: Sequence[int] | str = ()
    observable: list[Term] | None = None  # where the default one's text only describes it
    written: Sequence[WrittenGate] | None = None  # of a circuit


class ProblemSpec(BaseModel, ProblemFields):
    """A built-in problem can be built from this alone. Any other needs the process that read it, or a store."""

    model_config = ConfigDict(frozen=True, protected_namespaces=())

    cutoff_kind: str
    has_product_state: bool = False  # as against a basis state, or none
    _content: Content | None = PrivateAttr(None)
    _observable: Observable | None = PrivateAttr(None)

    def holding(self, content: Content | None, observable: Observable | None) -> ProblemSpec:
        """Itself, with what has been read for it, so that a later edit cannot change the planned problem."""
        self._content, self._observable = content, observable
        return self

    def under_noise(self, noise: Noise) -> ProblemSpec:
        """A new one, since a copy would keep the old hash. A strength of 0 is no noise."""
        fields = {name: getattr(self, name) for name in ProblemSpec.model_fields}
        fields["noise"] = {key: noise[key] for key in NOISES if noise.get(key)}
        return ProblemSpec(**fields).holding(self._content, self._observable)

    def on_ladder(self, ladder: list[str]) -> ProblemSpec:
        return self.model_copy(update={"ladder": ladder})

    @cached_property
    def hash(self) -> str:
        return problem_id(self, self.cutoff_kind)

    @property
    def steps(self) -> int:
        assert self.requested_steps
        return self.requested_steps

    @property
    def is_built_in(self) -> bool:
        return self.circuit_hash is None

    @cached_property
    def recorded_observable(self) -> str | None:
        """A long one would fill every record, so it is abridged there and stored whole once."""
        if self.observable is None or len(self.observable) <= _LONGEST_RECORDED_OBSERVABLE:
            return self.observable
        return f"{self.observable[:60]}… (hash {digest(self.observable)})"

    @property
    def can_build(self) -> bool:
        return self.is_built_in or self._content is not None

    def build(self) -> Problem:
        """Return the problem as drivers get it: with its noise, its state and what its quantity needs."""
        content = self._content or self._built_in_content()
        problem = Problem(
            family=self.family,
            num_qubits=self.num_qubits,
            gates=with_noise(content.gates, self.noise, self.qubits or range(self.num_qubits), content.written),
            steps=self.steps,
            observable=tuple(self._terms(content)),
            **{name: getattr(self, name) for name in further_fields(Problem)},
        )
        quantity = quantity_of(self.quantity)
        if quantity.has_initial_state:
            state = content.state if self.initial_state is None else self.initial_state
            occupied, bases = occupied_and_bases(state, self.register_qubits or self.num_qubits)
            problem = problem._replace(occupied=occupied, bases=bases)
        problem = quantity.build(problem)
        return problem if self.qubits is None else on_kept_qubits(problem, self.qubits)

    def _built_in_content(self) -> Content:
        model = MODELS[self.model](self.size, self.parameters)
        return Content(tuple(model.gates()), checked_state(model), model.generated_observable())

    def _terms(self, content: Content) -> list[Term]:
        if self.default_observable and content.observable:
            return content.observable
        observable = self._observable or read_observable(self.observable, Register(self.family, self.num_qubits))
        return observable.terms()
