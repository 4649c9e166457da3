import json
from pathlib import Path

import jsonschema
import pytest

import runbench
from helpers import MIB, made_up, shared
from runbench.errors import RunbenchWarning


def repeats(count=6, seconds=1.0, **fields):
    return [made_up(repeat=n, seconds=seconds * (1 + 0.002 * (n % 3)), **fields) for n in range(count)]


def test_bmf_has_stable_names_and_leaves_out_failures_and_inexact_memory():
    records = [*repeats(3), made_up("ppvm", memory_exact=False), made_up("qiskit", status="timeout", steps=1)]
    with pytest.warns(RunbenchWarning) as warned:
        benchmarks = json.loads(runbench.report(records, "bmf"))
    assert len(warned) == 2
    monoprop, ppvm = benchmarks.values()
    assert next(iter(benchmarks)) == "monoprop/tfim-6x6/steps/heisenberg/steps=4/atol=1e-6/threads=1"
    assert monoprop["latency"] == pytest.approx({"value": 1.002e9, "lower_value": 1e9, "upper_value": 1.004e9})
    assert (monoprop["operation-memory"]["value"], monoprop["peak-memory"]["value"]) == (70 * MIB, 100 * MIB)
    assert set(ppvm) == {"latency", "peak-memory", "terms"}


def test_bmf_validates_against_benchers_schema():
    schema = json.loads(Path(shared("bmf.schema.json")).read_text())
    jsonschema.validate(json.loads(runbench.report(repeats(), "bmf")), schema)
