import math
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.circuit import library

import runbench
from helpers import campaign, cli, installed, qasm_file, run, shared
from runbench.exact.state_vector import exact_values
from runbench.problems.specifying import specify
from runbench_drivers import Clifford, Group, Problem, Rotation, Term
from runbench_drivers.cliffords.moving import without_cliffords
from runbench_drivers.engines.ppvm import AXES
from runbench_drivers.lowering import CLIFFORDS, as_ladder, rotation_on

PAULI = ["monoprop", "ppvm", "qiskit", "paulistrings", "propaq", "propaq:stepped", "juliapp", "cupauliprop"]


def random_gates(draw, count, width=4):
    def rotation(angle):
        sites = draw.sample(range(width), draw.randint(1, 3))
        return rotation_on("".join(draw.choices("XYZ", k=len(sites))), sites, angle)

    gates = []
    for _ in range(count):
        name = draw.choice(sorted(CLIFFORDS))
        clifford = Clifford(name, tuple(draw.sample(range(width), 2 if name in ("cx", "cz", "swap") else 1)))
        gates += draw.choice([
            [clifford], [rotation(draw.uniform(-4, 4))], [rotation(draw.randint(-5, 5) * math.pi / 2)],
            as_ladder(rotation(draw.uniform(-4, 4))), as_ladder(rotation(math.pi / 2)),
            [Group((rotation(0.3), rotation(math.pi)))], [Group((rotation(0.3), clifford))] * (draw.random() < 0.2),
        ])  # fmt: skip
    return tuple(gates)


@pytest.mark.parametrize("axes", [None, AXES])
@pytest.mark.parametrize("steps", [1, 3])
@given(seed=st.integers(0, 2**32))
def test_every_steps_value_stays(seed, steps, axes):
    draw = random.Random(seed)
    observable = tuple(Term.from_label(draw.choices("IXYZ", k=4), draw.gauss()) for _ in range(30))
    problem = Problem("pauli", 4, random_gates(draw, draw.randint(1, 10)), steps, observable, (1, 2))
    moved = without_cliffords(problem, axes)
    assert list(exact_values(moved)) == pytest.approx(list(exact_values(problem)), abs=1e-11)


@pytest.mark.parametrize("axes", [None, AXES])
@pytest.mark.parametrize("steps", [1, 5])
def test_a_circuit_spelt_with_cliffords_becomes_its_rotation_form(steps, axes):
    by_hand = specify("tfim", "4x3", steps).build()
    spelt = by_hand._replace(gates=tuple(part for gate in by_hand.gates for part in as_ladder(gate)))
    assert without_cliffords(spelt, axes) == by_hand
    assert without_cliffords(by_hand, axes) is by_hand


def test_cliffords_that_would_make_an_engine_build_ladders_stay():
    entangle = tuple(Clifford("cx", (site, site + 1)) for site in range(9))
    layer = tuple(Rotation("Y", (site,), 0.3) for site in range(10))
    spelt = tuple(as_ladder(Rotation("XX", (0, 1), 0.2)))
    problem = Problem("pauli", 10, (*entangle, *layer, *spelt), 1, (Term("Z", (0,), 1.0),))
    assert without_cliffords(problem, AXES).gates == (*entangle, *layer, Rotation("XX", (0, 1), 0.2))
    assert len(without_cliffords(problem, None).gates) == 11


def test_an_angle_that_is_only_near_a_quarter_turn_is_no_clifford():
    problem = Problem("pauli", 1, (Rotation("X", (0,), 1.5707963),), 1, (Term("Z", (0,), 1.0),))
    assert without_cliffords(problem, None) is problem


@pytest.mark.parametrize("engine", PAULI)
def test_a_circuit_of_cliffords_alone_takes_one_term(engine):
    installed(engine)
    chain = "".join(f"cx q[{site}], q[{site + 1}];" for site in range(39))
    Path("ghz.qasm").write_text(f'include "qelib1.inc"; qreg q[40]; h q[0]; {chain}')
    observable = " ".join(f"X{site}" for site in range(40))
    (record,) = run(engines=engine, circuit="ghz.qasm", observable=observable, atol=0, timeout=20)
    assert (record.status, record.cliffords) == ("ok", "moved"), record.detail
    assert (record.steps[-1].value, record.steps[-1].terms) == (1, 1)
    assert record.cliffords_s > 0


@pytest.mark.slow
@pytest.mark.parametrize("engine", PAULI[:5])
def test_both_spellings_of_the_chemistry_circuit_give_one_value(engine):
    installed(engine)
    options = {"engines": engine, "observable": shared("inputs/h6.txt"), "atol": 1e-3}
    spelt, by_hand = (run(circuit=shared(f"inputs/{name}.qpy"), **options)[0] for name in ("lucj", "lucj-as-rotations"))
    assert spelt.steps[-1].value == pytest.approx(by_hand.steps[-1].value, abs=1e-9)
    assert spelt.steps[-1].value == pytest.approx(-3.0150114392, abs=0.1)


@pytest.mark.parametrize(
    "options", [{"keep_cliffords": True}, {"cutoff": 1}, {"command": "ops", "operations": "gradient"}], ids=str
)
def test_cliffords_stay_where_that_is_asked_for_or_a_result_could_tell(options):
    circuit = qasm_file("ry(0.3) q; cx q[0], q[1]; rz(0.4) q[1]; cx q[0], q[1];")
    (record,) = run(engines="monoprop", circuit=circuit, observable="X0", **options)
    assert (record.status, record.cliffords) == ("ok", "kept")


def test_kept_and_moved_are_two_points_that_a_report_tells_apart():
    point = ("depth", "--circuit", qasm_file("h q[0]; rz(0.3) q[0]; h q[0];"), "--observable", "Z0", "--no-plot")
    for flags in ([], ["--keep-cliffords"]):
        cli(*point, "--engines", "monoprop", "-o", "out.jsonl", *flags)
    assert [record.cliffords for record in runbench.load("out.jsonl")] == ["moved", "kept"]
    report = cli("report", "out.jsonl", "--format", "md").stdout
    assert "monoprop, Cliffords kept" in report
    assert "Clifford gates were moved out" in report


def test_a_built_in_model_runs_as_published_either_way():
    point = {"engines": "monoprop", "model": "kicked-ising", "steps": 1}
    (record,) = run(**point)
    assert record.cliffords == "kept"
    assert runbench.plan(campaign(keep_cliffords=True, **point))[0].reused


@pytest.mark.parametrize("gate", ["XXPlusYYGate", "XXMinusYYGate"])
def test_an_exchange_gate_becomes_xx_then_yy(gate):
    circuit = QuantumCircuit(2)
    circuit.append(getattr(library, gate)(0.3), [0, 1])
    (point,) = runbench.plan(campaign(engines="monoprop", circuit=circuit, observable="Z0"))
    assert [rotation.letters for rotation in without_cliffords(point.point.problem.build(), None).gates] == ["XX", "YY"]
