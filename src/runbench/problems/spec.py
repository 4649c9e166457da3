"""A problem by description: small enough to hash, record and send to a compute node."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, PrivateAttr

from runbench.errors import BadOption, unknown
from runbench.files import read_text
from runbench.hashing import digest
from runbench.limits import MAX_QUBITS
from runbench.problems import observable as observables
from runbench.problems.circuit import Circuit
from runbench.problems.model import Model
from runbench.problems.models import MODELS
from runbench.problems.sources import Source, model_source, users_code
from runbench.problems.state import read_state
from runbench.problems.validation import checked_gates, checked_state
from runbench.work.fields import ProblemFields
from runbench.work.ids import problem_id
from runbench_drivers.driver import further_fields
from runbench_drivers.problem import Gate, Problem, Term

_LONGEST_RECORDED_OBSERVABLE = 1000


class _Content(NamedTuple):
    """What a model gives at one size."""

    gates: tuple[Gate, ...]
    occupied: tuple[int, ...] = ()
    observable: list[Term] | None = None  # where its text only describes it


class ProblemSpec(BaseModel, ProblemFields):
    """A built-in problem can be built from this alone. Any other needs the process that read it, or a store."""

    model_config = ConfigDict(frozen=True, protected_namespaces=())

    cutoff_kind: str
    _content: _Content | None = PrivateAttr(None)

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

    def take_gates_from(self, circuit: Circuit) -> None:
        """For a problem that was planned in another process, and whose circuit has been read again."""
        if circuit.content_hash() != self.circuit_hash:
            raise BadOption("circuit", f"{circuit.name} has changed since the campaign was planned")
        self._content = _Content(circuit.gates)

    def build(self) -> Problem:
        assert self.can_build and self.observable
        content = self._content or _built_in_content(MODELS[self.model](self.size, self.parameters))
        terms = content.observable if self.default_observable else None
        return Problem(
            family=self.family,
            num_qubits=self.num_qubits,
            gates=content.gates,
            steps=self.steps,
            observable=tuple(terms or observables.terms(self.observable, self.family, self.num_qubits)),
            occupied=content.occupied if self.initial_state is None else tuple(self.initial_state),
            **{name: getattr(self, name) for name in further_fields(Problem)},
        )


def _built_in_content(model: Model) -> _Content:
    return _Content(tuple(model.gates()), model.occupied(), model.generated_observable())


def specify(
    source: Source | str,
    size: str = "",
    steps: int | None = None,
    changes: Mapping[str, float] | None = None,
    observable: str | Path | None = None,
    initial_state: str | None = None,
    **as_given: Any,
) -> ProblemSpec:
    """Checks what was asked for, and spells it in the one way that hashes alike. `as_given` needs neither."""
    source = model_source(source) if isinstance(source, str) else source
    parameters = _parameters(source.model, changes or {})
    with users_code(source.model.name):
        model = source.instance(size, parameters)
        width = model.num_qubits
    if width > MAX_QUBITS:
        option = "circuit" if source.circuit else "sizes"
        raise BadOption(option, f"{width:,} qubits is beyond the limit of {MAX_QUBITS:,}")
    content, content_hash = _outside_content(source, model)
    spec = ProblemSpec(
        model=model.name,
        size="x".join(map(str, model.shape)),
        shape=model.shape,
        num_qubits=width,
        family=model.family,
        cutoff_kind=model.cutoff_kind,
        parameters=parameters,
        requested_steps=steps or model.steps,
        observable=_observable_text(source, model, observable),
        default_observable=observable is None,
        initial_state=None if initial_state is None else read_state(initial_state, width),
        circuit=source.circuit and source.circuit.name,
        circuit_hash=content_hash,
        model_hash=source.model_hash,
        **as_given,
    )
    spec._content = content
    return spec


def _outside_content(source: Source, model: Model) -> tuple[_Content | None, str | None]:
    """What is not built in is read now, once, so that a later edit cannot change the planned problem."""
    if source.circuit:
        return _Content(source.circuit.gates), source.circuit.content_hash()
    if source.model_hash is None:
        return None, None
    with users_code(model.name):
        content = _Content(checked_gates(model), checked_state(model))
    return content, digest([content.gates, content.occupied])


def _observable_text(source: Source, model: Model, given: str | Path | None) -> str:
    if isinstance(given, Path):
        return observables.canonical(read_text(given), model.family, model.num_qubits, str(given))
    if given is not None:
        return observables.canonical(given, model.family, model.num_qubits)
    if source.model_hash is None:
        return model.observable()
    with users_code(model.name):
        return observables.canonical(model.observable(), model.family, model.num_qubits)


def _parameters(model: type[Model], changes: Mapping[str, float]) -> dict[str, float]:
    """Every parameter of the model. `changes` names them in lower case."""
    defaults = {name.lower(): default for name, default in model.defaults.items()}
    for name, value in changes.items():
        if name not in defaults:
            raise BadOption("set", unknown(f"{model.name} parameter", name, defaults))
        if isinstance(defaults[name], int) and value != int(value):
            raise BadOption("set", f"{name} must be a whole number, not {value}")
    return {name: float(changes.get(name.lower(), default)) for name, default in model.defaults.items()}
