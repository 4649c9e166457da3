"""Whole runs against figures that were obtained independently."""

import csv
import json
import math

import pytest

from helpers import ROOT, installed, run, shared
from runbench.exact.state_vector import exact_values
from runbench.problems.models import heavy_hex_edges
from runbench.problems.specifying import specify
from runbench_drivers.reference.light_cones import light_cone

EXACT = {(case["model"], case["size"]): case for case in json.loads((ROOT / "tests/data/exact.json").read_text())}
PAULI = ["monoprop", "ppvm", "qiskit", "paulistrings", "propaq", "juliapp", "cupauliprop", "cupauliprop:bindings"]
PAULI += ["fastfermion"]
MAJORANA = ["monoprop", "propaq", "juliamp", "fastfermion"]


def measure(engine, **options):
    installed(engine)
    (record,) = run(engines=engine, **options)
    assert record.status == "ok", record.detail
    return record


@pytest.mark.parametrize("case", EXACT.values(), ids=map(" ".join, EXACT))
def test_models_give_the_exact_values(case):
    problem = specify(case["model"], case["size"], len(case["values"]), observable=case.get("observable")).build()
    assert list(exact_values(light_cone(problem))) == pytest.approx(case["values"], abs=1e-12)


@pytest.mark.parametrize("engine", PAULI)
def test_pauli_engines_give_the_exact_values_for_an_odd_observable(engine):
    case = EXACT["tfim", "4x2"]
    record = measure(engine, sizes="4x2", steps=10, atol=0, observable=case["observable"])
    assert [s.value for s in record.steps] == pytest.approx(
        [case["values"][s.step - 1] for s in record.steps], abs=1e-10
    )


@pytest.mark.parametrize(("sites", "steps"), [("4", 10), ("6", 4)])
@pytest.mark.parametrize("engine", MAJORANA)
def test_majorana_engines_give_the_exact_hubbard_values(engine, sites, steps):
    record = measure(engine, model="hubbard", sizes=sites, steps=steps, atol=1e-11, cutoff="none")
    exact = [EXACT["hubbard", sites]["values"][step.step - 1] for step in record.steps]
    assert [step.value for step in record.steps] == pytest.approx(exact, abs=1e-8)


@pytest.mark.parametrize(
    ("engine", "terms", "value"),
    [
        *((engine, 623_062, 0.9711125261) for engine in ("monoprop", "propaq")),
        *((engine, 619_391, 0.9713666468) for engine in ("ppvm", "paulistrings", "juliapp", "cupauliprop")),
        ("fastfermion", 619_391, 0.9713666468),
        ("cupauliprop:bindings", 619_391, 0.9713666468),
        ("qiskit", 732_135, 0.9712962537),
    ],
)
@pytest.mark.slow
def test_each_truncation_rule_gives_its_known_terms_and_value(engine, terms, value):
    last = measure(engine, sizes=6, steps=15).steps[-1]
    assert (last.step, last.terms, last.value) == (15, terms, pytest.approx(value, abs=1e-10))


def test_monoprop_reproduces_ten_steps_of_the_published_hubbard_series():
    published = json.loads(shared("published/majorana_results.json").read_text())
    steps = measure("monoprop", command="depth", model="hubbard", steps=10).steps
    assert [step.terms - 1 for step in steps] == published["num_terms"]["monoprop"][1:11]
    assert [step.value for step in steps] == pytest.approx(published["expectation_value"]["monoprop"][1:11], abs=1e-9)


def test_monoprop_reproduces_ten_steps_of_the_published_depth_series():
    published = json.loads(shared("published/pauli_results.json").read_text())
    steps = measure("monoprop", command="depth", steps=10, observable="Z20 Z21").steps
    assert [step.terms for step in steps] == published["num_terms"]["monoprop"][:10]
    assert [step.value for step in steps] == pytest.approx(published["expvals"]["monoprop"][:10], abs=1e-9)


def test_the_heavy_hex_lattice_is_ibms():
    with shared("kicked-ising/eagle_edges.csv").open() as file:
        assert heavy_hex_edges() == sorted(tuple(sorted((int(r["a"]), int(r["b"])))) for r in csv.DictReader(file))


@pytest.mark.parametrize("engine", PAULI)
def test_kicked_ising_lands_on_the_published_exact_value(engine):
    exact = 0.951978325843811  # Begušić, Gray and Chan, arXiv:2308.05077, figure 5a
    record = measure(engine, model="kicked-ising", steps=9, atol=1e-5, set={"theta": 3 * math.pi / 32})
    assert record.steps[-1].value == pytest.approx(exact, abs=3e-4)
