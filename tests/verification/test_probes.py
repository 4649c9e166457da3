import pytest

from runbench.exact.state_vector import exact_values
from runbench.verification.probes import asymmetric_problem
from runbench_drivers import Rotation
from runbench_drivers.lowering import rotations
from runbench_drivers.problem import flattened


@pytest.mark.parametrize("family", ["pauli", "majorana"])
def test_the_final_value_alone_shows_any_one_gate_dropped_or_inverted(family):
    """That is all that a one-call driver without terms reports."""
    problem = asymmetric_problem(family)
    gates = flattened(problem.gates)
    right = list(exact_values(problem))[-1]
    unnoticed = []
    for index, gate in enumerate(gates):
        faults = [[]]
        if isinstance(gate, Rotation) or gate.name.startswith(("sx", "sdg")) or gate.name == "s":
            faults.append([turn._replace(angle=-turn.angle) for turn in reversed(rotations([gate]))])
        for fault in faults:
            faulty = problem._replace(gates=(*gates[:index], *fault, *gates[index + 1 :]))
            if abs(list(exact_values(faulty))[-1] - right) < 1e-6:
                unnoticed.append((gate, fault))
    assert unnoticed == []
