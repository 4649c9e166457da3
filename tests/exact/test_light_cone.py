import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.quantum_info import SparsePauliOp, Statevector

from random_circuits import lower_circuit, qiskit_circuits
from runbench.exact.state_vector import exact_values
from runbench.problems.specifying import specify
from runbench_drivers import Problem, Term
from runbench_drivers.reference.light_cones import light_cone


@given(qiskit_circuits(width=7), st.integers(0, 6), st.sampled_from("XYZ"))
def test_the_light_cone_keeps_the_value_after_every_step(circuit, site, letter):
    problem = Problem("pauli", 7, tuple(lower_circuit(circuit)), 3, (Term(letter, (site,), 1.0),), (1, 4))
    state, expected = Statevector.from_label("0010010"), []
    for _ in range(3):
        state = state.evolve(circuit)
        expected.append(state.expectation_value(SparsePauliOp(letter), [site]).real)
    assert list(exact_values(light_cone(problem))) == pytest.approx(expected, abs=1e-10)


def test_commuting_gates_do_not_widen_the_light_cone():
    assert [light_cone(specify("tfim", "12", steps).build()).num_qubits for steps in (1, 2)] == [8, 18]
