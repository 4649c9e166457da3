import pytest

from runbench.verification.probes import asymmetric_problem
from runbench_drivers import wire


@pytest.mark.parametrize("family", ["pauli", "majorana"])
def test_a_problem_survives_the_trip_to_the_worker(family):
    problem = asymmetric_problem(family)
    assert repr(wire.decode(wire.encode(problem))) == repr(problem)


@pytest.mark.parametrize(
    "text",
    [
        '{"type": "Channel", "letters": "X", "sites": [0], "angle": 0.1}',
        '{"type": "Rotation", "letters": "X", "sites": [0], "angle": 0.1, "noise": 0.1}',
        '{"type": "Rotation", "letters": "X", "sites": [0]}',
    ],
)
def test_an_unknown_gate_or_field_is_refused_and_never_taken_for_a_rotation(text):
    with pytest.raises(ValueError, match="there is no message"):
        wire.decode(text)
