"""The state vector, the matrix product state and the PEPS, on their real packages."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import ROOT, installed, run
from random_circuits import lower_circuit, qiskit_circuits
from runbench.exact.state_vector import exact_values, fused_values
from runbench.verification import correctness
from runbench.verification.probes import asymmetric_problem
from runbench_drivers import Problem, Rotation, Settings, Term
from runbench_drivers.imports import drivers_in
from runbench_drivers.states.blocks import local_blocks, narrowed
from runbench_drivers.states.routing import routed

EXACT = {(case["model"], case["size"]): case for case in json.loads((ROOT / "tests/data/exact.json").read_text())}


def values(engine, **options):
    installed(engine)
    (record,) = run(engines=engine, **options)
    assert record.status == "ok", record.detail
    assert {step.terms for step in record.steps} == {None}
    return [step.value for step in record.steps]


@pytest.mark.parametrize("case", EXACT.values(), ids=map(" ".join, EXACT))
@pytest.mark.parametrize("engine", ["statevector", "mps", "mps:canonical"])
def test_the_exact_values_come_out(engine, case):
    problem = {"model": case["model"], "sizes": case["size"], "observable": case.get("observable")}
    lossless = {"bond_dimension": 256} if engine != "statevector" else {}
    assert values(engine, steps=len(case["values"]), **problem, **lossless) == pytest.approx(case["values"], abs=1e-9)


@pytest.mark.slow
def test_peps_is_exact_on_a_chain_for_far_and_wide_terms():
    problem = {"sizes": "9x1", "steps": 6, "set": "dt=0.2", "observable": "0.3 + X0 Y8 - 0.5*Z1 X2 Z4 Y5 Z7 + Z3"}
    assert values("peps", bond_dimension=16, **problem) == pytest.approx(values("statevector", **problem), abs=1e-9)


@pytest.mark.slow
def test_peps_takes_fermions():
    exact = EXACT["hubbard", "4"]["values"]
    assert values("peps", model="hubbard", sizes=4, steps=len(exact), bond_dimension=16) == pytest.approx(
        exact, abs=1e-9
    )


@pytest.mark.slow
@pytest.mark.parametrize("bond", [{"bond_dimension": 2}, {}], ids=["smallest", "default"])
def test_peps_is_within_a_millionth_on_the_grid(bond):
    assert values("peps", sizes=4, steps=12, **bond)[-1] == pytest.approx(0.9355430278, abs=1e-6)


def test_a_problem_that_does_not_suit_is_unsupported_with_the_reason():
    (too_wide,) = run(engines="statevector", sizes=5, steps=1, memory_limit="200M")
    assert (too_wide.status, too_wide.detail[-23:]) == ("unsupported", "of 23 qubits, not of 25")
    installed("peps")
    (crowded,) = run(engines="peps", model="random", sizes=24, set="obs_terms=5,num_generators=300")
    assert (crowded.status, "join a qubit to" in crowded.detail) == ("unsupported", True)


@pytest.fixture(scope="module")
def state_drivers():
    """In this process, since a worker for each of many circuits would be slow."""
    installed("mps")
    return [kind for name in ("statevector", "mps") for kind in drivers_in(f"runbench_drivers.engines.{name}")]


@given(qiskit_circuits(width=7), st.lists(st.text("IXYZ", min_size=7, max_size=7), min_size=1, max_size=5, unique=True))
def test_fusing_and_routing_change_no_value(state_drivers, circuit, labels):
    observable = tuple(Term.from_label(label, 0.3 + index) for index, label in enumerate(labels))
    problem = Problem(
        "pauli", 7, (*lower_circuit(circuit), Rotation("XZZYZZX", tuple(range(7)), 0.4)), 2, observable, (1, 4)
    )
    expected = list(exact_values(problem))
    assert list(fused_values(problem)) == pytest.approx(expected, abs=1e-10)
    for kind in state_drivers:
        driver = kind(problem, Settings(0.0, None, "weight", 1, 2**30))
        driver.build()
        assert [driver.advance() or driver.value() for _ in expected] == pytest.approx(expected, abs=1e-7)


def test_a_hop_past_one_mode_takes_three_blocks():
    hop = [Rotation("XZY", (0, 1, 2), 0.3), Rotation("YZX", (0, 1, 2), -0.3)]
    assert [block.sites for block in local_blocks(narrowed(hop, 2))] == [(1, 2), (0, 1), (1, 2)]


def test_routing_leaves_each_block_on_neighbours():
    draw = random.Random(0)
    blocks = local_blocks([Rotation("XY", tuple(sorted(draw.sample(range(9), 2))), 0.1) for _ in range(40)])
    line = list(range(9))
    for step in routed(blocks, 9, 3):
        for block, move in zip(blocks, step.moves, strict=True):
            for place in move.swaps:
                line[place : place + 2] = line[place + 1], line[place]
            assert ([line[place] for place in move.places], abs(move.places[0] - move.places[1])) == ([*block.sites], 1)


def test_a_one_call_driver_is_replayed_to_its_own_values():
    engine, problem = installed("propaq"), asymmetric_problem("pauli")
    job = correctness.RunJob(engine.source, "onecall", problem, Settings(0.0, None, "weight", 1, 2**30), replay=True)
    outcome = correctness.run_to_end(correctness.worker_command(engine.python), job, correctness.Limits(60, 2**30))
    assert [step.value for step in outcome.steps] == pytest.approx(list(exact_values(problem)), abs=1e-10)


@pytest.mark.slow
def test_peps_reads_a_long_string_from_a_dense_graph():
    """Its bonds of 1 would give a contraction more indices than NumPy takes."""
    installed("peps")
    parameters = ["obs_terms=60", "num_generators=40"]
    (record,) = run(model="random", sizes=20, set=parameters, cutoff="none", engines="peps", bond_dimension=1)
    assert record.status == "ok", record.detail
