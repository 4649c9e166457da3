"""Fills in the fields that records of release 0.1.0 lack. It is the only code that reads facts out of their text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from runbench.work.wording import UNPAIRED_FOR_SUPPORT

if TYPE_CHECKING:
    from runbench.records.schema import Record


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
    for name, value in found.items():
        setattr(record, name, value)


def _cutoff_facts(record: Record) -> dict[str, object]:
    """That release called hubbard's cutoff "unpaired" for every engine, though monoprop bounded the support."""
    if record.model != "hubbard":
        return {"cutoff_kind": "weight" if record.family == "pauli" else "length"}
    if record.engine != "monoprop" and record.status != "unsupported":
        return {"cutoff_kind": "unpaired", "other_problem": UNPAIRED_FOR_SUPPORT}
    return {"cutoff_kind": "support", "rule": record.rule and record.rule.replace("unpaired cutoff", "support cutoff")}
