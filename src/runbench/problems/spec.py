"""A problem by name: small enough to hash, store and send to a compute node, which builds it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from runbench.errors import BadOption, unknown
from runbench.files import read_text
from runbench.hashing import digest
from runbench.limits import MAX_QUBITS
from runbench.problems import observable as observables
from runbench.problems.circuit import UserCircuit
from runbench.problems.model import Model
from runbench.problems.models import MODELS
from runbench_drivers.problem import Problem


class ProblemSpec(BaseModel, frozen=True):
    model: str
    size: str
    num_qubits: int
    family: str
    cutoff_kind: str
    parameters: dict[str, float]
    steps: int
    observable: str
    default_observable: bool
    initial_state: tuple[int, ...] | None
    circuit: Path | None = None
    circuit_hash: str | None = None

    @cached_property
    def hash(self) -> str:
        return digest(self.model_dump(exclude={"circuit"}))

    def build(self) -> Problem:
        model = _instance(self.model, self.size, self.parameters, self.circuit)
        if isinstance(model, UserCircuit) and model.content_hash != self.circuit_hash:
            raise BadOption("circuit", f"{self.circuit} has changed since the campaign was planned")
        terms = model.generated_observable() if self.default_observable else None
        return Problem(
            family=self.family,
            num_qubits=self.num_qubits,
            gates=tuple(model.gates()),
            steps=self.steps,
            observable=tuple(terms or observables.terms(self.observable, self.family, self.num_qubits)),
            occupied=model.occupied() if self.initial_state is None else self.initial_state,
        )


def specify(
    model: str,
    size: str = "",
    steps: int | None = None,
    changes: Mapping[str, float] | None = None,
    observable: str | Path | None = None,
    initial_state: str | None = None,
    circuit: Path | None = None,
) -> ProblemSpec:
    parameters = _parameters(UserCircuit if circuit else MODELS[model], changes or {})
    instance = _instance(model, size, parameters, circuit)
    width = instance.num_qubits
    if width > MAX_QUBITS:
        raise BadOption("circuit" if circuit else "sizes", f"{width:,} qubits is beyond the limit of {MAX_QUBITS:,}")
    if observable is None:
        text = instance.observable()
    elif isinstance(observable, Path):
        text = observables.canonical(read_text(observable), instance.family, width, str(observable))
    else:
        text = observables.canonical(observable, instance.family, width)
    return ProblemSpec(
        model=instance.name,
        size=instance.size,
        num_qubits=width,
        family=instance.family,
        cutoff_kind=instance.cutoff_kind,
        parameters=parameters,
        steps=steps or instance.steps,
        observable=text,
        default_observable=observable is None,
        initial_state=None if initial_state is None else _occupied(initial_state, width),
        circuit=circuit and circuit.absolute(),
        circuit_hash=instance.content_hash if isinstance(instance, UserCircuit) else None,
    )


def _instance(model: str, size: str, parameters: Mapping[str, float], circuit: Path | None) -> Model:
    return UserCircuit(circuit.absolute()) if circuit else MODELS[model](size, parameters)


def _parameters(model: type[Model], changes: Mapping[str, float]) -> dict[str, float]:
    for name, value in changes.items():
        if name not in model.defaults:
            raise BadOption("set", unknown(f"{model.name} parameter", name, model.defaults))
        if isinstance(model.defaults[name], int) and value != int(value):
            raise BadOption("set", f"{name} must be a whole number, not {value}")
    return {name: float(changes.get(name, default)) for name, default in model.defaults.items()}


def _occupied(state: str, width: int) -> tuple[int, ...]:
    """From a bit per qubit, qubit 0 first, or from X gates on |0…0⟩ as in "X0 X5"."""
    text = "".join(state.split()).upper()
    if re.fullmatch(r"[01]+", text) and len(text) == width:
        return tuple(site for site, bit in enumerate(text) if bit == "1")
    if not re.fullmatch(r"(X\d{1,9},?)+", text):
        raise BadOption(
            "initial_state",
            f"give {width} bits with qubit 0 first, or the qubits set to 1 as in 'X0 X3', not {state!r}",
        )
    sites = sorted(map(int, re.findall(r"\d+", text)))
    if sites[-1] >= width or len(set(sites)) < len(sites):
        raise BadOption("initial_state", f"{state!r} must name different qubits from 0 to {width - 1}")
    return tuple(sites)
