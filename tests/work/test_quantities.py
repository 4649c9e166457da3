"""A quantity is one row, and nothing treats one quantity as another."""

import dataclasses
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import installed, made_up
from runbench.analysis.titles import value_name
from runbench.engines.abilities import Needs, why_unsupported
from runbench.errors import BadInput
from runbench.problems.specifying import specify
from runbench.verification.correctness import Checker
from runbench.verification.probes import asymmetric_problem, probes_for
from runbench.work import quantities
from runbench.work.quantities import QUANTITIES, Quantity, Solver, quantity_of

PIECES = [field.name for field in dataclasses.fields(Quantity)]


@pytest.mark.parametrize("piece", PIECES)
def test_a_row_with_a_piece_missing_fails_at_import(piece):
    source = Path(quantities.__file__).read_text()
    before, _, rest = source.rpartition(f"\n        {piece}=")
    Path("table.py").write_text(before + rest[rest.index("\n") :])
    result = subprocess.run([sys.executable, "-c", "import table"], capture_output=True, text=True)
    assert f"missing 1 required keyword-only argument: '{piece}'" in result.stderr


@pytest.mark.parametrize("change", [*({piece: None} for piece in PIECES), {"title": ""}, {"read_out": "variance"}])
def test_a_placeholder_is_no_piece(change):
    with pytest.raises(TypeError, match="the quantity"):
        dataclasses.replace(quantity_of("autocorrelation"), **change)


@pytest.mark.parametrize("quantity", QUANTITIES.values(), ids=list(QUANTITIES))
def test_a_rows_two_solvers_agree_on_its_probe(quantity):
    problem = quantity.probe(asymmetric_problem("pauli"))
    solvers = (quantity.exact_solver(is_noisy) for is_noisy in (False, True))
    one, other = (list(pkgutil.resolve_name(solver.function)(problem)) for solver in solvers)
    assert max(map(quantity.distance, one, other)) < 1e-12 < quantity.distance(*one)


def test_a_name_without_a_row_is_never_taken_for_an_expectation():
    for use in (
        lambda: value_name(made_up(quantity="variance")),
        lambda: specify("tfim", "2", 1, quantity="variance"),
        lambda: probes_for(Needs("pauli", quantity="variance")),
    ):
        with pytest.raises(BadInput, match="unknown quantity 'variance'"):
            use()


def test_a_new_row_reaches_problems_titles_abilities_and_checks(monkeypatch):
    """This one claims to be half the expectation value, which the engine does not give."""
    Path("halved.py").write_text(
        "from runbench.exact.state_vector import exact_values\n"
        "def values(problem): return [value / 2 for value in exact_values(problem)]\n"
    )
    monkeypatch.syspath_prepend(".")
    half = dataclasses.replace(
        quantity_of("expectation"),
        name="half",
        noun="a half",
        title="Half",
        operations=(),
        build=lambda problem: problem._replace(steps=7),
        solver=Solver("half", "halved:values"),
    )
    monkeypatch.setitem(QUANTITIES, "half", half)
    assert specify("tfim", "2", 1, quantity="half").build().steps == 7
    assert value_name(made_up(quantity="half")) == "Half"

    engine, needs = installed("monoprop"), Needs("pauli", quantity="half")
    assert "cannot give a half" in why_unsupported(engine, needs, 4)
    engine = engine.model_copy(update={"quantities": ("expectation", "half")})
    assert why_unsupported(engine, needs, 4) is None
    assert "a half by the energy operation" in why_unsupported(engine, needs._replace(operation="energy"), 4)
    verdict = Checker().check(engine, needs)
    assert (verdict.status, "the value after step 1" in verdict.detail) == ("wrong", True)


def test_the_table_imports_no_numpy():
    program = "import sys, runbench.work.quantities; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)
