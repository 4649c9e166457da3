"""The ids of problems and points.

Record format 1 hashed the fields that it had in a fixed way, which is kept here for good. Every later field is
hashed by name, and only when it is not at its default. So a new field moves no stored id.
"""

from __future__ import annotations

from collections.abc import Collection

from runbench.hashing import digest
from runbench.work.declaration import Role, WorkField
from runbench.work.fields import ProblemFields, RunFields, identifying

_FORMAT_1_PROBLEM = (
    "model", "size", "num_qubits", "family", "parameters", "observable", "default_observable", "initial_state",
    "circuit_hash", "requested_steps",
)  # fmt: skip
_FORMAT_1_RUN = ("cutoff", "threads", "ranks", "operation", "picture", "pare", "label")
_FORMAT_1_CUTOFF_NAMES = {"support": "unpaired"}

_PROBLEM = identifying(Role.PROBLEM)
_RUN = identifying(Role.TRUNCATION, Role.OPERATION, Role.RESOURCE)


def problem_id(problem: ProblemFields, cutoff_kind: str) -> str:
    named = {name: getattr(problem, name) for name in _FORMAT_1_PROBLEM}
    named["steps"] = named.pop("requested_steps")
    named["cutoff_kind"] = _FORMAT_1_CUTOFF_NAMES.get(cutoff_kind, cutoff_kind)
    return digest(named | _later_fields(problem, _PROBLEM, _FORMAT_1_PROBLEM))


def point_id(problem: str, run: RunFields, engine: str, repeat: int) -> str:
    """`problem` is the problem's id."""
    hashed = [problem, run.atol, repeat, engine, *(getattr(run, name) for name in _FORMAT_1_RUN)]
    if later := _later_fields(run, _RUN, ("atol", *_FORMAT_1_RUN)):
        hashed.append(later)
    return digest(hashed)


def rung_id(problem: ProblemFields, recorded_observable: str | None) -> str:
    """What a ladder knows one of its circuits by, under any noise."""
    values = {field.name: getattr(problem, field.name) for field in _PROBLEM}
    values |= {"observable": recorded_observable, "noise": {}}
    return digest({field.name: values[field.name] for field in _PROBLEM if values[field.name] != field.default})[:10]


def _later_fields(work: object, fields: tuple[WorkField, ...], format_1: Collection[str]) -> dict[str, object]:
    later = {}
    for field in fields:
        if field.name not in format_1 and getattr(work, field.name) != field.default:
            later[field.name] = getattr(work, field.name)
    return later
