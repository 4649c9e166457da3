"""Random noisy circuits from product states, against Qiskit's density matrix of the circuit as it is written."""

import random
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm2, qasm3
from qiskit.quantum_info import DensityMatrix, Kraus, Pauli, SparsePauliOp

import runbench
from helpers import campaign, installed, qasm_file, run
from runbench.campaign.planner import first_points
from runbench.engines.catalog import Catalog
from runbench.exact import pauli_vector
from runbench.exact.density_matrix import density_values
from runbench_drivers.cliffords.moving import without_cliffords
from runbench_drivers.product_states import from_all_zeros, in_computational_basis
from runbench_drivers.reference.light_cones import light_cones

pytestmark = pytest.mark.filterwarnings("ignore:.*the idle ones")
WIDTH = 5
GATES = {"h": 0, "s": 0, "sx": 0, "id": 0, "t": 0, "rx": 1, "u": 3, "cx": 0, "swap": 0, "crz": 1, "rzz": 1, "cy": 0}
OBSERVABLE = [("XZ", [0, 3], 0.7), ("Y", [1], -0.4), ("Z", [2], 0.5), ("", [], 0.3)]
TEXT = "0.7*X0 Z3 - 0.4*Y1 + 0.5*Z2 + 0.3"
EVERY_NOISE = {"depolarizing": 0.02, "dephasing": 0.05, "damping": 0.07, "gate1": 0.01, "gate2": 0.03}


def random_circuit(seed):
    draw, circuit = random.Random(seed), QuantumCircuit(WIDTH)
    for name in draw.choices(list(GATES), k=22):
        qubits = draw.sample(range(WIDTH - 1), 2 if name in ("cx", "swap", "crz", "rzz", "cy") else 1)
        getattr(circuit, name)(*(draw.choice([np.pi / 2, draw.uniform(-2, 2)]) for _ in range(GATES[name])), *qubits)
    circuit.rzz(0.0, 1, WIDTH - 1)  # which does nothing, and to an idle qubit, but is as noisy as any gate
    circuit.barrier()
    return circuit


def mixture(p, labels):
    return Kraus(
        [np.sqrt(1 - p if i == 0 else p / (len(labels) - 1)) * Pauli(x).to_matrix() for i, x in enumerate(labels)]
    )


def by_qiskit(circuit, steps, noise, state):
    """With no state, the autocorrelation."""
    operator = SparsePauliOp.from_sparse_list(OBSERVABLE, WIDTH).to_matrix()
    rho = DensityMatrix.from_label(state[::-1]) if state else DensityMatrix(operator / np.trace(operator @ operator))
    p = dict.fromkeys(EVERY_NOISE, 0.0) | noise
    after_gate = {1: mixture(p["gate1"], "IXYZ"), 2: mixture(p["gate2"], [a + b for a in "IXYZ" for b in "IXYZ"])}
    decay = Kraus([np.diag([1, np.sqrt(1 - p["damping"])]), np.array([[0, np.sqrt(p["damping"])], [0, 0]])])
    after_step = reduce(Kraus.compose, [mixture(p["depolarizing"], "IXYZ"), mixture(p["dephasing"], "IZ"), decay])
    values = []
    for _ in range(steps):
        for instruction in circuit.data[:-1]:
            qubits = [circuit.find_bit(qubit).index for qubit in instruction.qubits]
            rho = rho.evolve(instruction.operation, qubits).evolve(after_gate[len(qubits)], qubits)
        for qubit in range(WIDTH):
            rho = rho.evolve(after_step, [qubit])
        values.append(np.trace(rho.data @ operator).real)
    return values


def options_for(circuit, steps, noise, state):
    asked = {"initial_state": state} if state else {"quantity": "autocorrelation"}
    return {"circuit": circuit, "observable": TEXT, "steps": steps, "noise": noise, "atol": 0} | asked


def built(**options):
    return first_points(campaign(engines="monoprop", **options), Catalog())[0].problem.build()


@pytest.mark.parametrize("seed", range(12))
def test_every_exact_method_and_every_rewriting_keeps_the_values(seed):
    draw = random.Random(seed)
    noise = {key: EVERY_NOISE[key] for key in draw.sample(sorted(EVERY_NOISE), seed % 4)}
    state = None if seed % 3 == 0 else "".join(draw.choices("01+-rl", k=WIDTH))
    circuit, steps = random_circuit(seed), 1 + seed % 2
    expected = pytest.approx(by_qiskit(circuit, steps, noise, state), abs=1e-12)
    problem = built(**options_for(circuit, steps, noise, state))
    renamed = in_computational_basis(problem)
    equals = [problem, without_cliffords(problem, None), renamed, renamed and from_all_zeros(renamed)]
    for equal in filter(None, equals):
        assert list(density_values(equal)) == expected
    cones = [cone for cone in light_cones(problem, WIDTH - 1) if cone.num_qubits]
    assert list(map(sum, zip(*(pauli_vector.values(cone, lambda _: None) for cone in cones), strict=True))) == expected


@pytest.mark.parametrize("state", ["-r1l+", None])
@pytest.mark.parametrize("engine", ["ppvm", "paulistrings", "qiskit", "propaq", "monoprop", "juliapp", "cupauliprop"])
def test_an_engine_is_right_under_all_the_noise_that_it_declares(engine, state):
    noise = {key: EVERY_NOISE[key] for key in installed(engine).noises}
    circuit = random_circuit(50)
    (record,) = run(engines=engine, **options_for(circuit, 2, noise, state))
    assert record.steps[-1].value == pytest.approx(by_qiskit(circuit, 2, noise, state)[-1], abs=1e-10)


@pytest.mark.parametrize("dumps", [qasm2.dumps, qasm3.dumps])
def test_gate_noise_follows_the_gates_of_a_file_and_not_their_rotations(dumps):
    circuit, noise = random_circuit(7), {"gate1": 0.02, "gate2": 0.05}
    Path("c.qasm").write_text(dumps(circuit))
    problem = built(**options_for("c.qasm", 1, noise, "0+0r1"))
    assert list(density_values(problem)) == pytest.approx(by_qiskit(circuit, 1, noise, "0+0r1"), abs=1e-12)


def test_two_spellings_of_one_unitary_are_different_problems_only_under_gate_noise():
    whole = qasm_file("u3(0.1,0.2,0.3) q[0];", "whole.qasm")
    apart = qasm_file("rz(0.3) q[0]; ry(0.1) q[0]; rz(0.2) q[0];", "apart.qasm")

    def ids(noise):
        plans = [
            runbench.plan(campaign(engines="ppvm", circuit=f, observable="Z0", noise=noise)) for f in (whole, apart)
        ]
        return {plan[0].point.id for plan in plans}

    assert [len(ids(noise)) for noise in ("gate1=0", "damping=0.1", "gate1=0.1")] == [1, 1, 2]


def test_gate_noise_says_what_it_leaves_out_and_does_not_guess_inside_a_wide_gate():
    options = {"observable": "Z2", "noise": "gate2=0.1"}
    with pytest.warns(UserWarning, match="leaves out 1 gate of c.qasm on three or more qubits"):
        assert list(density_values(built(circuit=qasm_file("x q; ccx q[0],q[1],q[2];"), **options))) == [
            pytest.approx(1)
        ]
    with pytest.raises(runbench.BadInput, match="gates inside 'layer'"):
        built(circuit=qasm_file("gate layer a,b,c { cx a,b; cx b,c; } layer q[0],q[1],q[2];"), **options)


def test_cliffords_that_cancel_between_channels_are_still_moved():
    circuit = qasm_file("rx(0.4) q; cx q[0],q[1]; rz(0.3) q[1]; cx q[0],q[1];")
    options = {
        "engines": "qiskit",
        "circuit": circuit,
        "observable": "X0 Z2 + Y1",
        "steps": 3,
        "noise": "dephasing=0.1",
    }
    (moved,), (kept,) = run(**options), run(**options, keep_cliffords=True)
    assert (moved.cliffords, kept.cliffords) == ("moved", "kept")
    assert moved.steps[-1].value == pytest.approx(kept.steps[-1].value, abs=1e-12)


def test_a_driver_that_declares_nothing_gets_a_product_state_but_no_noise_and_no_overlap(toy):
    engine = str(Path(toy).with_name("dictionary_engine.py"))
    circuit = random_circuit(3)
    (plain,) = run(engines=engine, **options_for(circuit, 1, {}, "+l0-r"))
    assert plain.steps[-1].value == pytest.approx(by_qiskit(circuit, 1, {}, "+l0-r")[-1], abs=1e-10)
    for noise, state in (({"gate1": 0.1}, "00000"), ({}, None)):
        (refused,) = run(engines=engine, **options_for(circuit, 1, noise, state))
        assert (refused.status, "declares no such" in refused.detail) == ("unsupported", True)
