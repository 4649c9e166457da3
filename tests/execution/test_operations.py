import pytest

from helpers import MIB, run
from runbench.supervision.machine import usable_cores


@pytest.mark.slow
def test_operations_agree_and_each_has_its_own_memory_window():
    small = {"command": "ops", "sizes": 10, "set": "obs_terms=50,num_generators=20", "pare": 1e-12}
    records = run(engines=["monoprop"], **small)
    assert len(records) == 2 * 6
    for picture in (records[:6], records[6:]):
        assert [r.steps[0].value for r in picture] == pytest.approx([picture[0].steps[0].value] * 6, abs=1e-9)
    for record in records:
        assert record.memory_exact and record.process_memory_exact
        assert record.baseline_rss_bytes - MIB <= record.peak_rss_bytes <= record.process_peak_rss_bytes


def test_other_engines_run_the_operations_that_they_have():
    records = run(command="ops", engines="qiskit", model="kicked-ising", steps=2)
    assert [record.status for record in records] == ["unsupported", "ok", "unsupported", "unsupported"]
    assert [step.step for step in records[1].steps] == [2]


def test_a_rung_that_does_not_fit_is_refused_not_oversubscribed():
    (record,) = run(
        command="ops", engines="monoprop", model="hubbard", operations="energy", threads=len(usable_cores()) + 1
    )
    assert (record.status, record.steps) == ("skipped", [])
