from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit, qasm2, qasm3, qpy
from qiskit.circuit import Gate, Parameter
from qiskit.circuit.library import PauliEvolutionGate, get_standard_gate_name_mapping
from qiskit.quantum_info import Operator, SparsePauliOp, Statevector

import runbench
from helpers import installed, run, shared
from runbench.exact.tensors import unitary
from runbench.problems.circuit_file import read_circuit
from runbench.problems.circuit_gates import lower_circuit
from runbench.problems.sources import circuit_source
from runbench.problems.spec import specify
from runbench_drivers import Rotation
from runbench_drivers.lowering import lower, rotations

STANDARD = [gate for gate in get_standard_gate_name_mapping().values() if isinstance(gate, Gate) and gate.num_qubits]
QASM2 = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[3];\ncreg c[3];\n'
QASM3 = 'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[3] q;\nbit[3] c;\n'


@st.composite
def circuits(draw, width=4):
    circuit = QuantumCircuit(width)
    for gate in draw(st.lists(st.sampled_from([g for g in STANDARD if g.num_qubits <= 4]), min_size=1, max_size=6)):
        angles = [draw(st.floats(0.01, 7)) for _ in gate.params]
        circuit.append(gate.base_class(*angles), draw(st.permutations(range(width)))[: gate.num_qubits])
    return circuit


def same_unitary(gates, circuit):
    return Operator(unitary(gates, circuit.num_qubits)).reverse_qargs().equiv(Operator(circuit))


def load(text, **options):
    Path("c.qasm").write_bytes(text if isinstance(text, bytes) else text.encode())
    return specify(circuit_source(Path("c.qasm")), **{"observable": "Z0"} | options)


@pytest.mark.parametrize("gate", STANDARD, ids=lambda gate: gate.name)
def test_every_standard_gate_lowers_to_qiskits_unitary(gate):
    circuit = QuantumCircuit(gate.num_qubits)
    circuit.append(gate.base_class(*[0.3, -1.1, 2.2, 0.7][: len(gate.params)]), range(gate.num_qubits)[::-1])
    assert same_unitary(lower_circuit(circuit), circuit)


@given(circuits())
def test_every_lowering_keeps_the_unitary(circuit):
    gates = lower_circuit(circuit)
    ladders = [part for group in lower(gates, ("h", "sx", "sxdg", "cx"), ["Z"]) for part in group.parts]
    assert same_unitary(rotations(gates), circuit)
    assert same_unitary(ladders, circuit)


def test_the_three_formats_give_the_same_point():
    circuit = QuantumCircuit(3, 3)
    circuit.h(0)
    circuit.rzz(0.25, 2, 0)
    circuit.sxdg(1)
    circuit.barrier()
    circuit.measure([0, 1, 2], [0, 1, 2])
    with Path("c.qpy").open("wb") as file:
        qpy.dump(circuit, file)
    untidy = qasm2.dumps(circuit).replace("\n", " // é\r\n\r\n").encode("utf-8-sig")
    from_qpy = specify(circuit_source(Path("c.qpy")), observable="Z0")
    assert {load(text).hash for text in (qasm2.dumps(circuit), qasm3.dumps(circuit), untidy)} == {from_qpy.hash}
    assert from_qpy.hash != load(qasm2.dumps(circuit).replace("0.25", "0.26")).hash


@pytest.mark.parametrize(
    ("body", "needs_full_parser"),
    [
        ("gate g(_t) _a, b { cx _a, b; rz(-_t) b; }\ng(3*pi/8) q[2], q[0];\nh q;\nc[0] = measure q[0];", False),
        ("rx(4/2) q[0]; ry(1.0/3) q[1]; rz(pi*3/4) q[2];", True),
        ("inv @ s q[0]; ctrl @ rx(0.2) q[0], q[1]; phase(0.1) q[2];", True),
    ],
)
def test_plain_openqasm_3_takes_the_quick_parser_and_agrees_with_the_full_one(body, needs_full_parser):
    Path("c.qasm").write_text(QASM3 + body)
    with patch.object(qasm3, "loads", wraps=qasm3.loads) as full_parser:
        gates = lower_circuit(read_circuit(Path("c.qasm")))
    assert full_parser.called == needs_full_parser
    assert gates == lower_circuit(qasm3.loads(QASM3 + body))


def test_a_files_own_definition_wins_over_the_standard_gate_of_that_name():
    assert load(QASM2 + "gate rzz(t) a, b { rx(t) a; }\nrzz(0.5) q[1], q[2];").build().gates == (
        Rotation("X", (1,), 0.5),
    )


def test_a_pauli_evolution_stays_one_rotation():
    circuit = QuantumCircuit(4)
    circuit.append(PauliEvolutionGate(SparsePauliOp(["XIZY"], [0.5]), 0.3), [2, 0, 3, 1])
    assert len(lower_circuit(circuit)) == 1
    assert same_unitary(lower_circuit(circuit), circuit.decompose())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (QASM2 + "measure q[1] -> c[1]; h q[1];", "mid-circuit measurement of qubit 1"),
        (QASM2 + "h q[0]; reset q[0];", "reset"),
        (QASM2 + "if (c == 1) x q[0];", "control flow"),
        (QASM3 + "for int i in [0:2] { x q[0]; }", "control flow"),
        (QASM3 + "input float theta; rx(theta) q[0];", r"unbound parameters \(theta\)"),
        (QASM2 + "opaque magic a; magic q[0];", "'magic' has no definition"),
        (QASM2 + "h q[0]\nh q[1];", "line 6"),
        (QASM3 + "h q[0]\nh q[1];", "line 6"),
        (QASM2 + "qreg huge[1000000000];", "limit"),
        (QASM3 + "rx(3/4*pi) q[0];", "line 5: .* write 3.0/4"),
        (QASM2, "no gates"),
    ],
)
def test_a_circuit_that_cannot_run_gets_a_message_naming_the_cause(text, cause):
    with pytest.raises(runbench.BadInput, match=cause):
        load(text)


def test_unbound_parameters_in_qpy_and_observables_outside_the_register_are_refused():
    circuit = QuantumCircuit(1)
    circuit.rx(Parameter("gamma"), 0)
    with pytest.raises(ValueError, match="gamma"):
        lower_circuit(circuit)
    with pytest.raises(runbench.BadInput, match="Z3 is outside the register"):
        load(QASM2 + "h q[0];", observable="Z3")


@pytest.mark.parametrize("engine", ["monoprop", "ppvm", "qiskit", "paulistrings", "propaq", "juliapp", "cupauliprop"])
@pytest.mark.parametrize("name", ["qaoa_n6.qasm", "ising_n10.qasm"])
def test_small_public_circuits_match_qiskits_state_vector(engine, name):
    path = shared(f"qasm/{name}")
    installed(engine)
    circuit = qasm2.load(path, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS).remove_final_measurements(False)
    operator = SparsePauliOp.from_sparse_list([("ZZ", [0, 1], 1), ("XY", [1, 2], 0.5)], circuit.num_qubits)
    expected = Statevector.from_int(0b100, 2**circuit.num_qubits).evolve(circuit).expectation_value(operator).real
    (record,) = run(engines=engine, circuit=path, observable="Z0 Z1 + 0.5*X1 Y2", initial_state="X2", atol=1e-13)
    assert np.isclose(record.steps[-1].value, expected, rtol=0, atol=1e-9), record.detail


def test_a_wide_public_circuit_gives_the_value_of_its_light_cone():
    """The cone is cut out and simulated by Qiskit alone."""
    path = shared("qasm/ising_n98.qasm")
    circuit = qasm2.load(path, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS).remove_final_measurements(False)
    reached, kept = {48, 49}, []
    for instruction in reversed(circuit.data):
        sites = [circuit.find_bit(qubit).index for qubit in instruction.qubits]
        if instruction.name != "barrier" and reached.intersection(sites):
            reached.update(sites)
            kept.append((instruction.operation, sites))
    place = sorted(reached).index
    state = Statevector.from_int(0, 2 ** len(reached))
    for operation, sites in reversed(kept):
        state = state.evolve(operation, list(map(place, sites)))
    expected = state.expectation_value(SparsePauliOp("XX"), [place(48), place(49)]).real
    (record,) = run(engines="monoprop", circuit=path, observable="X48 X49", atol=1e-13)
    assert abs(expected) > 1e-3
    assert (record.status, record.num_qubits) == ("ok", 98)
    assert record.steps[-1].value == pytest.approx(expected, abs=1e-9)


@pytest.mark.slow
def test_the_public_loschmidt_echo_has_the_gates_that_qiskit_reads():
    path = shared("qasm/49Q_OLE_circuit_L_3_b_0.25_delta0.15.qasm")
    assert lower_circuit(read_circuit(path)) == lower_circuit(qasm3.load(path))


@pytest.mark.parametrize(("engine", "status"), [("monoprop", "unsupported"), ("propaq", "unsupported"), ("ppvm", "ok")])
def test_a_weight_cutoff_never_cuts_inside_a_swap(engine, status):
    installed(engine)
    load(QASM2 + "rx(0.3) q[1]; swap q[0], q[1];")
    (record,) = run(engines=engine, circuit="c.qasm", observable="Z0", cutoff=1)
    assert record.status == status
    assert [step.value for step in record.steps] == pytest.approx([np.cos(0.3)] * (status == "ok"))
