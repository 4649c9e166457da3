import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.circuit import Gate
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.quantum_info import SparsePauliOp, Statevector

from runbench.exact.light_cone import light_cone
from runbench.exact.state_vector import exact_values
from runbench.problems.circuit_gates import lower_circuit
from runbench.problems.spec import specify
from runbench_drivers import Problem, Term

STANDARD = [gate for gate in get_standard_gate_name_mapping().values() if isinstance(gate, Gate) and gate.num_qubits]


@st.composite
def circuits(draw, width=4):
    circuit = QuantumCircuit(width)
    for gate in draw(st.lists(st.sampled_from([g for g in STANDARD if g.num_qubits <= 4]), min_size=1, max_size=6)):
        angles = [draw(st.floats(0.01, 7)) for _ in gate.params]
        circuit.append(gate.base_class(*angles), draw(st.permutations(range(width)))[: gate.num_qubits])
    return circuit


@given(circuits(width=7), st.integers(0, 6), st.sampled_from("XYZ"))
def test_the_light_cone_keeps_the_value_after_every_step(circuit, site, letter):
    problem = Problem("pauli", 7, tuple(lower_circuit(circuit)), 3, (Term(letter, (site,), 1.0),), (1, 4))
    state, expected = Statevector.from_label("0010010"), []
    for _ in range(3):
        state = state.evolve(circuit)
        expected.append(state.expectation_value(SparsePauliOp(letter), [site]).real)
    assert list(exact_values(light_cone(problem))) == pytest.approx(expected, abs=1e-10)


def test_commuting_gates_do_not_widen_the_light_cone():
    assert [light_cone(specify("tfim", "12", steps).build()).num_qubits for steps in (1, 2)] == [8, 18]
