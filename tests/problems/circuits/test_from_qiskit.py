from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from qiskit import QuantumCircuit, qasm2, qasm3, qpy
from qiskit.circuit import AnnotatedOperation, InverseModifier, Parameter, library
from qiskit.circuit.library import PauliEvolutionGate
from qiskit.quantum_info import Operator, SparseObservable, SparsePauliOp, Statevector, random_clifford, random_unitary
from scipy.linalg import expm

import runbench
from helpers import installed, run, shared
from random_circuits import QISKITS_GATES, lower_circuit, qiskit_circuits
from runbench.errors import RunbenchWarning
from runbench.problems.circuits.loading import load_circuit
from runbench.problems.specifying import specify_circuit
from runbench.problems.tensors import unitary
from runbench_drivers.lowering import lower, rotations

QASM2 = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[3];\ncreg c[3];\n'


def same_unitary(gates, circuit):
    return Operator(unitary(gates, circuit.num_qubits)).reverse_qargs().equiv(Operator(circuit))


def load(text, observable="Z0"):
    Path("c.qasm").write_bytes(text if isinstance(text, bytes) else text.encode())
    return specify_circuit(load_circuit(Path("c.qasm")), observable)


@pytest.mark.parametrize("gate", QISKITS_GATES, ids=lambda gate: gate.name)
def test_every_standard_gate_lowers_to_qiskits_unitary(gate):
    circuit = QuantumCircuit(gate.num_qubits)
    circuit.append(gate.base_class(*[0.3, -1.1, 2.2, 0.7][: len(gate.params)]), range(gate.num_qubits)[::-1])
    circuit.h(0)
    assert same_unitary(lower_circuit(circuit), circuit)


@given(qiskit_circuits())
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
    from_qpy = specify_circuit(load_circuit(Path("c.qpy")), "Z0")
    assert {load(text).hash for text in (qasm2.dumps(circuit), qasm3.dumps(circuit), untidy)} == {from_qpy.hash}
    assert from_qpy.hash != load(qasm2.dumps(circuit).replace("0.25", "0.26")).hash


def test_a_pauli_evolution_stays_one_rotation():
    circuit = QuantumCircuit(4)
    circuit.append(PauliEvolutionGate(SparsePauliOp(["XIZY"], [0.5]), 0.3), [2, 0, 3, 1])
    assert len(lower_circuit(circuit)) == 1
    assert same_unitary(lower_circuit(circuit), circuit.decompose())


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


def test_the_public_loschmidt_echo_runs_on_its_49_qubits():
    """The hash is of the gates as Qiskit's own reader gives them."""
    path = shared("qasm/49Q_OLE_circuit_L_3_b_0.25_delta0.15.qasm")
    with pytest.warns(RunbenchWarning, match="49 of its 156 qubits"):
        (record,) = run(engines="monoprop", circuit=path, observable="Z52 Z59 Z72", atol=1e-2)
    assert (record.status, record.size, record.observable) == ("ok", "49", "Z52 Z59 Z72")
    assert record.circuit_hash == "346a7e36e4bcfb99"


@pytest.mark.parametrize(("engine", "status"), [("monoprop", "unsupported"), ("propaq", "unsupported"), ("ppvm", "ok")])
def test_a_weight_cutoff_never_cuts_inside_a_swap(engine, status):
    installed(engine)
    load(QASM2 + "rx(0.3) q[1]; swap q[0], q[1];")
    (record,) = run(engines=engine, circuit="c.qasm", observable="Z0", cutoff=1)
    assert record.status == status
    assert [step.value for step in record.steps] == pytest.approx([np.cos(0.3)] * (status == "ok"))


def evolution(labels, time=0.3):
    return PauliEvolutionGate(SparsePauliOp(labels, [0.5, -0.2][: len(labels)]), time)


NEARLY_SPECIAL = library.UnitaryGate(expm(-1j * SparsePauliOp(["XX", "YY", "ZI"], [0.4, 1e-6, 0.2]).to_matrix()))
OPERATIONS = {
    "clifford": random_clifford(3, seed=1),
    "inverse clifford": AnnotatedOperation(random_clifford(2, seed=2), InverseModifier()),
    "permutation": library.PermutationGate([2, 0, 3, 1]),
    "controlled permutation": library.PermutationGate([1, 2, 0]).control(1, annotated=True),
    "two controls": library.RYGate(0.3).control(2, ctrl_state="01", annotated=True),
    "open control": library.HGate().control(1, ctrl_state=0, annotated=False),
    "many controls": library.MCXGate(3),
    "controlled u": library.UGate(0.1, 0.2, 0.3).control(1, annotated=True),
    "unitary": library.UnitaryGate(random_unitary(8, seed=3)),
    "nearly special unitary": NEARLY_SPECIAL,
    "controlled unitary": NEARLY_SPECIAL.control(1, annotated=False),
    "commuting evolution": evolution(["XX", "YY"]),
    "controlled evolution": evolution(["XX", "II"]).control(1),
    "projector evolution": PauliEvolutionGate(SparseObservable("1X"), 0.3),
    "fourier": library.QFTGate(3),
    "linear": library.LinearFunction([[1, 1], [0, 1]]),
}


@pytest.mark.parametrize("name", OPERATIONS)
@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_an_operation_lowers_to_its_matrix(name):
    circuit = QuantumCircuit(4)
    circuit.append(OPERATIONS[name], [2, 0, 3, 1][: OPERATIONS[name].num_qubits])
    ours = Operator(unitary(lower_circuit(circuit), 4)).reverse_qargs()
    assert ours.equiv(Operator(circuit), rtol=0, atol=1e-10)


def test_boxes_loops_and_leading_resets_are_written_out():
    circuit = QuantumCircuit(3, 1)
    circuit.reset([0, 2])
    with circuit.box():
        circuit.cx(2, 0)
    with circuit.for_loop((1, 2)) as counter:
        circuit.rx(0.5 * counter, 1)
    circuit.measure(0, 0)
    assert lower_circuit(circuit) == [("cx", (2, 0)), ("X", (1,), 0.5), ("X", (1,), 1.0)]


def wrapped(gate):
    circuit = QuantumCircuit(gate.num_qubits)
    circuit.append(gate, range(gate.num_qubits))
    return circuit


@pytest.mark.parametrize(
    "make",
    [
        lambda gate: gate,
        lambda gate: wrapped(gate).to_gate(),
        lambda gate: gate.control(1),
        lambda gate: wrapped(gate).to_gate().control(1, annotated=False),
        lambda gate: gate.inverse(annotated=True),
        lambda gate: PauliEvolutionGate([SparsePauliOp("X"), SparsePauliOp("Z")], 1.0),
    ],
)
def test_an_evolution_whose_terms_do_not_commute_is_refused_wherever_it_hides(make):
    with pytest.raises(runbench.BadInput, match="do not commute"):
        lower_circuit(wrapped(make(evolution(["X", "Z"]))))
    assert lower_circuit(wrapped(evolution(["X", "Z"])).decompose())


def test_a_qpy_file_that_is_cut_off_or_too_new_is_refused_with_the_cause():
    with Path("c.qpy").open("wb") as file:
        qpy.dump(wrapped(library.HGate()), file)
    whole = Path("c.qpy").read_bytes()
    for content, cause in ((whole[:40], "cannot read it as QPY"), (b"QISKIT\xc8" + whole[7:], "upgrade Qiskit")):
        Path("c.qpy").write_bytes(content)
        with pytest.raises(runbench.BadInput, match=cause):
            load_circuit(Path("c.qpy"))
