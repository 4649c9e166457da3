"""Exact references, from a supervised process."""

import pytest

from helpers import MIB, ROOT, run
from runbench.exact.state_vector import exact_values
from runbench.execution import references
from runbench.problems.specifying import specify
from runbench.supervision.outcome import Limits
from runbench.verification.correctness import Checker, Verdict
from runbench.work.quantities import STATE_VECTOR
from runbench_drivers import Clifford, Problem, Rotation, Term
from runbench_drivers.reference.light_cones import light_cones

INPUTS = ROOT / "tests/data/inputs"
AMPLE = Limits(60, 2048 * MIB)


def reference(problem, limits=AMPLE, checker=None):
    said = []
    found = references.exact_reference(problem, STATE_VECTOR, 0.0, limits, 1, checker or Checker(), said.append)
    return found and list(found.values.values()), " ".join(said)


def test_a_wide_sum_of_narrow_terms_has_an_exact_value():
    problem = {"circuit": INPUTS / "qaoa-64.qpy", "observable": INPUTS / "qaoa-64-cut.txt"}
    (record,) = run(command="accuracy", engines="monoprop", atol=1e-2, **problem)
    assert (record.reference.kind, record.reference.values) == ("exact", {1: pytest.approx(72.1321837522, abs=1e-9)})


def test_the_cones_of_the_terms_add_up_at_every_step():
    problem = specify("tfim", "18x1", 2, observable="2 + Z0 Z1 - 0.5*X9 + Y16 Z17 + Z17").build()
    cones = light_cones(problem, 8)
    assert max(cone.num_qubits for cone in cones) <= 8
    assert reference(problem)[0] == pytest.approx(list(exact_values(problem)), abs=1e-12)


def test_many_terms_on_few_qubits_take_one_cone():
    problem = specify("random", "6", 1, {"obs_terms": 200}).build()
    assert [len(cone.observable) for cone in light_cones(problem, 26)] == [200]


def test_cliffords_that_only_spell_a_rotation_do_not_widen_a_cone():
    def spelt(width):
        gates = [Rotation("Y", (site,), 0.7) for site in range(width)]
        for site in range(width - 1):
            pair = Clifford("cx", (site, site + 1))
            gates += [pair, Rotation("Z", (site + 1,), 0.4), pair]
        return Problem("pauli", width, tuple(gates), 1, (Term("X", (width - 1,), 1.0),))

    assert reference(spelt(60))[0] == pytest.approx(list(exact_values(spelt(6))), abs=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limits", "cause"), [(Limits(60, 200 * MIB), "the memory limit holds 23"), (Limits(2, 2048 * MIB), "would take")]
)
def test_the_users_limits_hold(limits, cause):
    values, said = reference(specify("tfim", "6x4", 12).build(), limits)
    assert (values, cause in said) == (None, True)


def test_it_is_computed_once(monkeypatch):
    problem = specify("tfim", "3x2", 3, {"dt": 0.11}).build()
    first, _ = reference(problem)
    monkeypatch.setattr(references, "run_to_end", None)
    assert reference(problem) == (first, "")


def test_an_aer_that_fails_its_check_is_not_used(monkeypatch):
    class Failing:
        def check(self, engine, needs):
            return Verdict("wrong", "as the test said")

    jobs, run_to_end = [], references.run_to_end

    def noting(command, job, *arguments, **options):
        jobs.append(job)
        return run_to_end(command, job, *arguments, **options)

    monkeypatch.setattr(references, "run_to_end", noting)
    problem = specify("hubbard", "3", 3, {"dt": 0.12}).build()
    assert reference(problem, checker=Failing())[0] == pytest.approx(list(exact_values(problem)), abs=1e-12)
    assert [job.variant for job in jobs] == ["numpy"]
