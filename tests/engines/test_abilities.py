import pytest

import runbench
from helpers import campaign


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"engines": "qiskit", "cutoff": 4}, "no weight cutoff"),
        ({"engines": "propaq", "model": "hubbard"}, "Jordan-Wigner weight"),
        ({"engines": "ppvm", "model": "hubbard"}, "does not propagate Majorana"),
        ({"engines": "monoprop", "sizes": 40}, "at most 1024 qubits"),
        ({"engines": "qiskit", "ranks": 2}, "no MPI"),
    ],
)
def test_a_setting_that_an_engine_cannot_honour_is_unsupported(options, reason):
    (record,) = runbench.run(campaign(command="depth", **options))
    assert record.status == "unsupported"
    assert reason in record.detail
