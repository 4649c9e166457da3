"""Fills in the fields that records of earlier releases lack. It is the only code that reads facts out of their text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from runbench.work.wording import UNPAIRED_FOR_SUPPORT

if TYPE_CHECKING:
    from runbench.records.schema import Record

_WITNESSES = ("monoprop", "paulistrings", "qiskit", "fastfermion", "statevector", "mps")


def shape_of(size: str) -> tuple[int, ...]:
    """From a size such as 12x4."""
    return tuple(int(side) for side in size.split("x") if side.isdecimal())


def fill_in(record: Record) -> None:
    stored = record.model_fields_set
    found: dict[str, object] = {}
    if "shape" not in stored:
        found["shape"] = shape_of(record.size)
    if "engine_pin" not in stored:
        spec = record.engine_spec or ""
        after_file = spec.rpartition(".py")[2] if ".py@" in spec or ".py:" in spec or spec.endswith(".py") else spec
        found["engine_pin"] = after_file.partition("@")[2] or None
    if "rule_declared" not in stored:
        found["rule_declared"] = not (record.rule or "undeclared").startswith("undeclared")
    if "over_memory_limit" not in stored:
        found["over_memory_limit"] = record.status == "out_of_memory" and "over the limit" in (record.detail or "")
    if "cutoff_kind" not in stored and record.cutoff is not None:
        found |= _cutoff_facts(record)
    if "cliffords" not in stored and record.steps:
        found["cliffords"] = "kept"
    if "witness" not in stored:
        found |= _traits(record)
    if "stopped_for" not in stored and record.status in ("stopped", "skipped") and record.detail:
        is_miss = record.status == "stopped" and "missed" in record.detail
        found["stopped_for"] = "miss" if is_miss else "budget" if "budget" in record.detail else None
    for name, value in found.items():
        setattr(record, name, value)


def _traits(record: Record) -> dict[str, object]:
    """Drivers did not yet declare these. A driver from a user's file can have any name, so its spec is checked."""
    is_built_in = record.runbench_version and (record.engine_spec or record.engine) == record.engine
    truncates = "observable" if record.method == "propagation" else "state"
    return {
        "witness": bool(is_built_in and record.engine in _WITNESSES),
        "truncates": record.truncated_by and truncates,
        "whole_setting": record.bond_dimension is not None,
    }


def _cutoff_facts(record: Record) -> dict[str, object]:
    """That release called hubbard's cutoff "unpaired" for every engine, though monoprop bounded the support."""
    if record.model != "hubbard":
        return {"cutoff_kind": "weight" if record.family == "pauli" else "length"}
    if record.engine != "monoprop" and record.status != "unsupported":
        return {"cutoff_kind": "unpaired", "other_problem": UNPAIRED_FOR_SUPPORT}
    return {"cutoff_kind": "support", "rule": record.rule and record.rule.replace("unpaired cutoff", "support cutoff")}
