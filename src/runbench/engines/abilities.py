"""Holds what a point needs against what a driver declares. Whatever is not declared is refused."""

from __future__ import annotations

from typing import NamedTuple

from runbench.engines.engine import Engine
from runbench.work.quantities import DEFAULT_QUANTITY, quantity_of
from runbench_drivers.channels import DAMPING, DEPHASING


class Needs(NamedTuple):
    """The abilities that a point uses. Each of them is probed before the point is timed."""

    family: str
    cutoff_kind: str | None = None
    operation: str | None = None
    picture: str = "heisenberg"
    mpi: bool = False
    bond_dimension: bool = False
    operator_in_bonds: str | None = None  # "observable" or "state", if the bonds join its Pauli coefficients
    noise: tuple[str, ...] = ()  # the keys of --noise
    quantity: str = DEFAULT_QUANTITY
    product_state: bool = False
    further_fields: tuple[str, ...] = ()  # of `Problem` and `Settings`, that are not at their default


def applied_cutoff(engine: Engine, kind: str) -> str:
    """A driver that can bound unpaired modes but not the support does that instead, and is marked as doing so."""
    if kind == "support" and "support" not in engine.cutoffs and "unpaired" in engine.cutoffs:
        return "unpaired"
    return kind


def why_unsupported(engine: Engine, needs: Needs, num_qubits: int) -> str | None:
    name = engine.name
    if needs.family not in engine.families:
        return f"{name} does not propagate {needs.family.title()} strings"
    if needs.operation and needs.operation not in engine.operations:
        return f"{name} has no {needs.operation} operation"
    if needs.picture not in engine.pictures:
        return f"{name} has no {needs.picture.title()} picture"
    if cause := _why_not_this_question(engine, needs):
        return cause
    if needs.cutoff_kind and needs.cutoff_kind not in engine.cutoffs:
        cause = engine.cutoff_caveat or "its driver declares no such cutoff"
        return f"{name} cannot apply the {needs.cutoff_kind} cutoff: {cause}; --cutoff none lifts it"
    if engine.max_qubits and num_qubits > engine.max_qubits:
        return f"{name} takes at most {engine.max_qubits} qubits"
    if needs.mpi and not engine.mpi:
        return f"{name} has no MPI mode"
    for field in needs.further_fields:
        if field not in engine.honours:
            return f"the driver of {name} does not declare that it honours {field}"
    return None


def _why_not_this_question(engine: Engine, needs: Needs) -> str | None:
    """Say why the engine cannot take the noise, the quantity or the state.

    A driver that reads no product state gets its qubits' letters renamed, which only depolarising survives.
    """
    name = engine.name
    for key in needs.noise:
        if key not in engine.noises:
            return f"{name} cannot apply {key} noise: {engine.noise_caveat or 'its driver declares no such channel'}"
    quantity = quantity_of(needs.quantity)
    if quantity.name not in engine.quantities:
        return f"{name} cannot give {quantity.noun}: its driver declares no such read-out"
    if needs.operation and needs.operation not in quantity.operations:
        return f"{name} cannot give {quantity.noun} by the {needs.operation} operation"
    if needs.picture not in quantity.pictures:
        return f"{name} cannot give {quantity.noun} in the {needs.picture.title()} picture"
    if needs.product_state and not engine.product_states and not {DEPHASING, DAMPING}.isdisjoint(needs.noise):
        return f"{name} cannot start from this state under dephasing or damping: its driver declares no product states"
    return None
