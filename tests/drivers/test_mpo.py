"""The matrix product in the Pauli basis, run in this process against exact values and closed forms."""

import math
import os
import random
import sys
from unittest.mock import patch

import numpy as np
import pytest

from helpers import installed
from runbench.exact.density_matrix import density_values, exact_terms
from runbench.problems.questions import with_noise
from runbench.verification.probes import asymmetric_problem, declared_probes
from runbench.work.quantities import quantity_of
from runbench_drivers import Problem, Rotation, Settings, Term
from runbench_drivers.channels import NOISES
from runbench_drivers.engines.mpo import HeisenbergProduct, SchrodingerProduct
from runbench_drivers.problem import Channel, Clifford

in_both_pictures = pytest.mark.parametrize("picture", [HeisenbergProduct, SchrodingerProduct])


@pytest.fixture(scope="module", autouse=True)
def loaded_as_in_a_worker():
    """Undo afterwards what loading does to the process, so that other tests get the whole of quimb, compiled."""
    numba = pytest.importorskip("numba")
    installed("mpo")
    before = set(sys.modules)
    with patch.dict(os.environ), patch.object(numba.config, "DISABLE_JIT", True):
        HeisenbergProduct.load(1)
    for name in set(sys.modules) - before:
        if name.partition(".")[0] == "quimb":
            del sys.modules[name]
    numba.config.reload_config()


def evolved(picture, problem, bond=None):
    driver = picture(problem, Settings(0.0, None, "weight", 1, 2**30, truncation=bond))
    driver.build()
    values = []
    for _ in range(problem.steps):
        driver.advance()
        values.append(driver.read_out())
    return driver, values


def random_problem(seed, quantity):
    draw = random.Random(seed)
    width = draw.randint(2, 5)

    def string(kind):
        sites = tuple(sorted(draw.sample(range(width), draw.randint(1, min(width, 4)))))
        return kind("".join(draw.choices("XYZ", k=len(sites))), sites, draw.uniform(-2, 2))

    gates = [string(Rotation) for _ in range(draw.randint(0, 6))]
    gates += [Clifford(name, tuple(draw.sample(range(width), 2))) for name in draw.sample(["cx", "cz", "swap"], 2)]
    draw.shuffle(gates)
    noise = {key: draw.uniform(0, 0.3) for key in NOISES if draw.random() < 0.4}
    observable = (Term("", (), draw.uniform(-1, 1)), *(string(Term) for _ in range(draw.randint(1, 6))))
    occupied = tuple(site for site in range(width) if draw.random() < 0.5)
    bases = "".join(draw.choices("XYZ", k=width))
    problem = Problem("pauli", width, with_noise(gates, noise, range(width)), 3, observable, occupied, bases)
    return quantity_of(quantity).build(problem)


def parity(letter, width):
    return Term(letter * width, tuple(range(width)), 1.0)


def ghz(width):
    return [Clifford("h", (0,)), *(Clifford("cx", (site, site + 1)) for site in range(width - 1))]


@in_both_pictures
@pytest.mark.parametrize("quantity", ["expectation", "autocorrelation"])
def test_with_no_bond_dimension_it_is_exact_and_says_so(picture, quantity):
    fermions = quantity_of(quantity).probe(asymmetric_problem("majorana"))
    for problem in [fermions, *(random_problem(seed, quantity) for seed in range(25))]:
        driver, values = evolved(picture, problem)
        assert values == pytest.approx(list(density_values(problem)), abs=1e-11)
        assert (driver.kept_norm(), driver.error_bound()) == (1.0, 0.0)


@in_both_pictures
@pytest.mark.parametrize("quantity", ["expectation", "autocorrelation"])
def test_the_bound_covers_the_error_at_every_step(picture, quantity):
    cut = 0
    for seed in range(40):
        problem = random_problem(seed, quantity)
        driver, values = evolved(picture, problem, bond=1 + seed % 6)
        cut += driver.chain.was_cut
        if quantity == "expectation" and driver.chain.was_cut:
            assert driver.error_bound() is None
        else:
            assert values == pytest.approx(list(density_values(problem)), abs=driver.error_bound() + 1e-11)
    assert 10 < cut < 40


def test_the_distance_from_the_exact_observable_is_bounded_under_every_noise():
    for seed in range(15):
        problem = random_problem(seed, "expectation")
        problem = problem._replace(observable=problem.observable[1:])
        driver, _ = evolved(HeisenbergProduct, problem, bond=2 + seed % 4)
        exact = exact_terms(problem)
        held = np.array([each.number() for each in driver.chain.coefficients(exact, driver.step.places)])
        elsewhere = math.exp(2 * driver.chain.log_norm) - held @ held
        squared_distance = sum((held - [term.coefficient for term in exact]) ** 2) + elsewhere
        assert squared_distance <= driver.chain.distance**2 + 1e-11


def test_the_bound_grows_with_what_damping_makes_of_a_discarded_part():
    """The cut drops Z0 + Z1, less than X0 X1 is, and full damping then adds its terms up in the identity."""
    observable = (Term("XX", (0, 1), 3.0), Term("Z", (0,), 1.0), Term("Z", (1,), 1.0))
    gates = (Channel("damping", (0,), 1.0), Channel("damping", (1,), 1.0))
    problem = Problem("pauli", 2, gates, 1, observable, overlap_with=(Term("", (), 1.0),))
    driver, (value,) = evolved(HeisenbergProduct, problem, bond=1)
    assert (value, list(density_values(problem))) == (pytest.approx(0), [pytest.approx(2)])
    assert driver.error_bound() >= 2


def test_the_kept_norm_counts_cuts_and_not_noise():
    turn = Rotation("XX", (0, 1), 0.6)
    noise = Channel("depolarizing", (0, 1), 0.2)
    problem = Problem("pauli", 2, (turn, noise), 3, (Term("Z", (0,), 2.0), Term("", (), 5.0)))
    assert evolved(HeisenbergProduct, problem, bond=1)[0].kept_norm() == pytest.approx(math.cos(0.6) ** 6)
    pure = problem._replace(gates=(turn,))
    assert evolved(SchrodingerProduct, pure, bond=1)[0].kept_norm() == pytest.approx(math.cos(0.3) ** 12)


@in_both_pictures
def test_all_but_the_centre_stay_isometries_under_noise(picture):
    for seed in range(15):
        problem = random_problem(seed, "expectation")
        alone = tuple(Channel("damping", (site,), 0.3) for site in range(problem.num_qubits))
        for gates in (problem.gates, alone):
            chain = evolved(picture, problem._replace(gates=gates), bond=3)[0].chain
            for place, tensor in enumerate(chain.tensors):
                outer = [0, 1, 2] if place == chain.centre else [0, 1] if place < chain.centre else [1, 2]
                square = np.atleast_2d(np.tensordot(tensor, tensor, (outer, outer)))
                assert square == pytest.approx(np.eye(len(square)))


@in_both_pictures
@pytest.mark.parametrize("width", [100, 2200])
def test_a_wide_fringe_is_exact_at_bond_four(picture, width):
    gates = [*ghz(width), *(Rotation("Z", (site,), 1 / width) for site in range(width))]
    problem = Problem("pauli", width, with_noise(gates, {"dephasing": 1e-4}, range(width)), 1, (parity("X", width),))
    driver, values = evolved(picture, problem, bond=4)
    assert values == [pytest.approx(math.cos(1) * (1 - 2e-4) ** width, abs=1e-11)]
    assert driver.error_bound() == 0.0


@in_both_pictures
def test_a_part_that_fades_into_rounding_but_carries_the_value_is_not_called_lossless(picture):
    """Damping makes the parity a projector. For the state, a coin decides whether all other qubits are mixed."""
    width = 120
    if picture is HeisenbergProduct:
        gates = [Channel("damping", (site,), 0.5) for site in range(width)]
        observable, exact = (parity("Z", width), Term("ZZ", (0, width - 1), 1.0)), 2.0
    else:
        gates = [Clifford("h", (0,))]
        for site in range(1, width):
            gates += [Rotation("Y", (site,), math.pi / 4), Rotation("ZY", (0, site), -math.pi / 4)]
            gates += [Channel("dephasing", (site,), 0.5)]
        observable, exact = (Term("Z", (0,), 1.0),), 0.0
    driver, (value,) = evolved(picture, Problem("pauli", width, tuple(gates), 1, observable), bond=16)
    assert abs(value - exact) > 0.1
    assert (driver.kept_norm(), driver.error_bound()) == (pytest.approx(1), None)


@in_both_pictures
def test_nothing_but_a_constant_and_noise_that_takes_everything(picture):
    problem = Problem("pauli", 3, tuple(ghz(3)), 2, (Term("", (), 1.5),))
    assert evolved(picture, problem, bond=4)[1] == [1.5, 1.5]
    erased = problem._replace(gates=(Channel("depolarizing", (1,), 0.75),), observable=(Term("Z", (1,), 1.0),))
    assert evolved(picture, erased, bond=4)[1] == [0.0, 0.0]


def test_a_failed_svd_gets_a_second_try():
    problem = asymmetric_problem("pauli")
    with patch.object(np.linalg, "svd", side_effect=np.linalg.LinAlgError), pytest.warns(match="gesvd"):
        _, values = evolved(HeisenbergProduct, problem)
    assert values == pytest.approx(list(density_values(problem)))


@in_both_pictures
@pytest.mark.parametrize("applied", [lambda bond: bond, lambda bond: None, lambda bond: bond + 1, lambda bond: 1])
def test_the_probes_pass_only_the_bond_dimension_that_was_asked_for(picture, applied):
    matches = []
    for probe in declared_probes(installed(f"mpo:{picture.variant}")):
        if probe.truncation:
            expected = list(probe.values or density_values(probe.problem))
            matches.append(evolved(picture, probe.problem, applied(probe.truncation))[1] == pytest.approx(expected))
    assert all(matches) == (applied(2) == 2)
