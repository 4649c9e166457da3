"""Which records may be compared with which."""

from __future__ import annotations

from collections.abc import Hashable

from runbench import units
from runbench.problems.models import MODELS
from runbench.records.schema import Record


def study_key(record: Record) -> tuple[Hashable, ...]:
    """The physics, at any size."""
    return (
        record.model,
        record.circuit_hash,
        tuple(sorted(record.parameters.items())),
        None if record.default_observable else record.observable,
        None if record.initial_state is None else tuple(record.initial_state),
        record.requested_steps,
        record.cutoff,
    )


def task_key(record: Record) -> tuple[Hashable, ...]:
    return record.operation, record.picture, record.pare


def ladder_key(record: Record) -> tuple[Hashable, ...]:
    """The same work at any size."""
    return study_key(record), task_key(record), record.atol


def problem_key(record: Record) -> tuple[Hashable, ...]:
    """The same question at any threshold."""
    return study_key(record), task_key(record), record.size, record.observable


def work_key(record: Record) -> tuple[Hashable, ...]:
    """The same question at the same threshold: what engines race on."""
    return problem_key(record), record.atol


def size_name(record: Record) -> str:
    return record.size.replace("x", "×")


def task_name(record: Record) -> str:
    pieces = [record.operation or "", f"pared at {units.threshold(record.pare)}" if record.pare else ""]
    return ", ".join(filter(None, [*pieces, "Schrödinger" if record.picture == "schrodinger" else ""]))


def changed_parameters(record: Record) -> dict[str, float]:
    defaults = MODELS[record.model].defaults if record.model in MODELS else {}
    return {name: value for name, value in record.parameters.items() if defaults.get(name) != value}


def describe(record: Record, size: bool = True, atol: bool = True, task: bool = True) -> str:
    """The problem in a line, naming whatever is not the model's default."""
    subject = record.circuit or record.model
    observable = record.observable or ""
    pieces = [
        f"{subject} {size_name(record)}" if size and not record.circuit else subject,
        *(f"{name}={value:g}" for name, value in changed_parameters(record).items()),
        not record.default_observable and f"⟨{observable if len(observable) < 40 else observable[:36] + '…'}⟩",
        record.initial_state is not None and f"{units.plural(len(record.initial_state), 'qubit')} set to 1",
        record.requested_steps and units.plural(record.requested_steps, "step"),
        atol
        and record.atol is not None
        and (f"threshold {units.threshold(record.atol)}" if record.atol else "no threshold"),
        record.cutoff and f"cutoff {record.cutoff}",
        task and task_name(record),
    ]
    return ", ".join(piece for piece in pieces if piece and isinstance(piece, str))
