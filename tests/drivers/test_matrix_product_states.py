"""The bound that the canonical matrix product state proves, and the circuits on which Aer's loses its state."""

import math
import random
from itertools import cycle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import catalog, installed, qasm_file, run
from runbench.exact.state_vector import exact_values
from runbench_drivers import Problem, Rotation, Settings, Term
from runbench_drivers.engines import mps
from runbench_drivers.engines.mps import CanonicalMatrixProductState, MatrixProductState


def finished(problem, bond, kind=CanonicalMatrixProductState):
    """Return the driver after its last step, and the value after each."""
    driver = kind(problem, Settings(0.0, None, "weight", 1, 2**30, truncation=bond))
    driver.build()
    return driver, [driver.advance() or driver.value() for _ in range(problem.steps)]


def scattered(seed, largest_angle, width=7):
    draw = random.Random(seed)

    def string(length):
        return "".join(draw.choices("XYZ", k=length)), tuple(sorted(draw.sample(range(width), length)))

    gates = tuple(Rotation(*string(draw.randint(1, 3)), draw.uniform(0, largest_angle)) for _ in range(10))
    observable = (Term("", (), 9.0), Term(*string(1), -0.7), Term(*string(3), 0.4))
    return Problem("pauli", width, gates, 3, observable, (1, 4), "".join(draw.choices("XYZ", k=width)))


@settings(max_examples=100)
@given(st.integers(), st.sampled_from([1e-7, 1e-3, 0.05, 0.3, 3.0]), st.integers(1, 7))
def test_the_bound_covers_the_error_of_every_step(seed, largest_angle, bond):
    problem = scattered(seed, largest_angle)
    driver, values = finished(problem, bond)
    assert values == pytest.approx(list(exact_values(problem)), abs=driver.error_bound() + 1e-13, rel=0)


def test_a_run_that_loses_nothing_has_a_bound_of_rounding():
    driver, _ = finished(scattered(0, 3.0), bond=8)
    assert (driver.error_bound(), driver.kept_norm()) == (pytest.approx(0, abs=1e-12), pytest.approx(1))


@pytest.mark.parametrize(("angle", "bond"), [(0.3, 1), (1e-13, 2)], ids=["by the bond", "as rounding"])
def test_one_cut_has_the_bound_of_its_angle_and_reaches_it(angle, bond):
    problem = Problem("pauli", 2, (Rotation("XY", (0, 1), 2 * angle),), 1, (Term("XX", (0, 1), -3.0),))
    driver, (value,) = finished(problem, bond)
    (exact,) = exact_values(problem)
    assert driver.kept_norm() == pytest.approx(math.cos(angle) ** 2)
    assert driver.error_bound() == pytest.approx(6 * math.sin(angle), abs=0)
    assert abs(value - exact) == pytest.approx(driver.error_bound() * math.cos(angle), abs=1e-15)


def test_an_svd_that_does_not_converge_has_a_second_try(monkeypatch):
    svd, fails = np.linalg.svd, cycle([True, False])

    def fail_every_first_try(*arguments, **options):
        if next(fails):
            raise np.linalg.LinAlgError("SVD did not converge")
        return svd(*arguments, **options)

    problem = scattered(1, 3.0)
    monkeypatch.setattr(np.linalg, "svd", fail_every_first_try)
    assert finished(problem, bond=8)[1] == pytest.approx(list(exact_values(problem)), abs=1e-10)


def test_the_witness_is_the_variant_with_the_bound():
    assert [engine.variant for engine in catalog().witnesses() if engine.name == "mps"] == ["canonical"]


def test_aers_second_try_gives_the_exact_values(monkeypatch):
    installed("mps")
    call = MatrixProductState._call

    def fail_in_the_second_step(driver, blocks, terms=()):
        if len(driver.stretches_done) == 2 and not driver.is_second_try:
            raise mps._SvdFailed
        call(driver, blocks, terms)

    monkeypatch.setattr(MatrixProductState, "_call", fail_in_the_second_step)
    problem = scattered(2, 3.0)
    driver, values = finished(problem, 8, MatrixProductState)
    assert driver.is_second_try
    assert values == pytest.approx(list(exact_values(problem)), abs=1e-7)


def test_a_wide_echo_that_removes_aers_state_still_finishes():
    installed("mps")
    draw = random.Random(0)
    qubits = [*(f"q[{index}]" for index in range(3)), *(f"r[{index}]" for index in range(37))]
    pairs = [draw.sample(qubits, 2) for _ in range(80)]
    there = [gate for a, b in pairs for gate in (f"h {a};", f"cx {a},{b};")]
    circuit = qasm_file("".join(["qreg r[37];", *there, "rz(0.02) q; rz(0.02) r;", *reversed(there)]))
    records = run(circuit=circuit, observable="Z0", steps=1, engines="mps", bond_dimension=[2, 4])
    assert [(record.status, record.detail) for record in records] == [("ok", None)] * 2


def test_aers_estimate_of_memory_refuses_no_wide_circuit():
    installed("mps")
    layers = [Rotation("XY", (site, site + 1), 0.01) for first in (0, 1) * 30 for site in range(first, 53, 2)]
    problem = Problem("pauli", 54, tuple(layers), 1, (Term("Z", (30,), 1.0),))
    assert finished(problem, 4, MatrixProductState)[1] == pytest.approx(finished(problem, 4)[1], abs=1e-3)
