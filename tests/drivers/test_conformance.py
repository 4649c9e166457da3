"""The conformance suite: every driver on its real engine. One that is absent is skipped, never stood in for."""

import pytest

from helpers import installed
from runbench.exact.density_matrix import exact_terms
from runbench.exact.state_vector import exact_values
from runbench.verification import correctness
from runbench.verification.correctness import first_difference
from runbench.verification.probes import Cutoff, Probe, asymmetric_problem, declared_probes
from runbench_drivers import Group, Problem, Rotation, Term
from runbench_drivers.channels import STEP_NOISES
from runbench_drivers.driver import PROPAGATION
from runbench_drivers.engines import BUILT_IN
from runbench_drivers.imports import drivers_in
from runbench_drivers.problem import Channel

DRIVERS = {
    ":".join(filter(None, (name, driver.variant))): driver
    for name in BUILT_IN
    for driver in drivers_in(f"runbench_drivers.engines.{name}")
}
CASES = [(name, family) for name, driver in DRIVERS.items() for family in driver.families]
PROPAGATING = [(name, family) for name, family in CASES if DRIVERS[name].method == PROPAGATION]


def spread_out(problem, places, width):
    def moved(item):
        if isinstance(item, Group):
            return Group(tuple(map(moved, item.parts)))
        return item._replace(sites=tuple(places[site] for site in item.sites))

    return problem._replace(
        num_qubits=width,
        gates=tuple(map(moved, problem.gates)),
        observable=tuple(map(moved, problem.observable)),
        occupied=tuple(places[site] for site in problem.occupied),
    )


def finished(engine, problem, atol=0.0, cutoff=None):
    outcome = correctness.propagate(engine, Probe("test", problem, cutoff), atol)
    assert outcome.status == "ok", (outcome.detail, outcome.log_tail)
    return outcome


@pytest.mark.parametrize(("name", "family"), CASES)
def test_every_term_matches_the_exact_operator(name, family):
    engine, problem = installed(name), asymmetric_problem(family, seed=7)
    outcome = finished(engine, problem)
    assert outcome.steps[-1].value == pytest.approx(list(exact_values(problem))[-1], abs=1e-10)
    if engine.stepped and engine.method == PROPAGATION:
        terms = outcome.result.terms
        assert first_difference(terms, exact_terms(problem), 1e-10, same_strings=False) is None
        assert outcome.steps[-1].terms == len(terms)


@pytest.mark.parametrize("name", [name for name, family in PROPAGATING if family == "pauli" and DRIVERS[name].stepped])
def test_strings_that_span_several_machine_words_are_merged(name):
    width = min(131, DRIVERS[name].max_qubits or 131)
    small, places = asymmetric_problem("pauli", seed=3), (2, 31, 40, 64, width - 2)
    exact = spread_out(small._replace(observable=tuple(exact_terms(small))), places, width).observable
    outcome = finished(installed(name), spread_out(small, places, width))
    assert first_difference(outcome.result.terms, exact, 1e-10, same_strings=False) is None
    assert outcome.steps[-1].value == pytest.approx(list(exact_values(small))[-1], abs=1e-10)


@pytest.mark.parametrize("name", [name for name, driver in DRIVERS.items() if "weight" in driver.cutoffs])
def test_a_weight_cutoff_keeps_weight_two_and_drops_weight_three(name):
    gates = (Rotation("ZZ", (0, 2), 0.3), Rotation("ZZ", (0, 1), 0.4))
    problem = Problem("pauli", 3, gates, 1, (Term("X", (0,), 1.0),))
    assert finished(installed(name), problem, atol=1e-9, cutoff=Cutoff("weight", 2)).steps[-1].terms == 3


@pytest.mark.parametrize(("name", "family"), PROPAGATING)
def test_a_threshold_above_every_branch_is_survived(name, family):
    problem = asymmetric_problem(family)
    problem = problem._replace(observable=problem.observable[1:])
    assert finished(installed(name), problem, atol=0.9).steps[-1].terms <= len(problem.observable)


@pytest.mark.parametrize("picture", ["heisenberg", "schrodinger"])
@pytest.mark.parametrize("operation", ["build_graph", "propagate", "energy", "gradient"])
def test_monoprops_operations_match_the_state_vector_and_parameter_shift(operation, picture):
    probe = Probe("test", asymmetric_problem("majorana"), operation=operation, picture=picture)
    verdict = correctness.check(installed("monoprop"), probe, use_cache=False)
    assert verdict.status == "ok", verdict.detail
    assert ("gradient" in verdict.detail) == (operation == "gradient")


@pytest.mark.parametrize(("name", "family"), PROPAGATING)
def test_a_threshold_below_every_term_changes_nothing(name, family):
    problem = asymmetric_problem(family, seed=5)
    value = finished(installed(name), problem, atol=1e-14).steps[-1].value
    assert value == pytest.approx(list(exact_values(problem))[-1], abs=1e-10)


@pytest.mark.parametrize("name", [name for name, driver in DRIVERS.items() if driver.cutoffs])
def test_each_declared_cutoff_passes_its_probe(name):
    engine = installed(name)
    verdicts = [correctness.check(engine, probe) for probe in declared_probes(engine) if probe.cutoff]
    assert [verdict.detail for verdict in verdicts] == ["the value matches"] * len(engine.cutoffs)


@pytest.mark.parametrize("name", ["qiskit", "paulistrings", "fastfermion", "ppvm", "propaq:stepped"])
def test_the_kept_norm_is_that_of_the_terms_held_less_the_constant(name):
    problem = asymmetric_problem("pauli")
    outcome = finished(installed(name), problem, atol=0.02)
    held = sum(term.coefficient**2 for term in outcome.result.terms if term.sites)
    whole = sum(term.coefficient**2 for term in problem.observable if term.sites)
    assert [step.kept_norm for step in outcome.steps] == [None, pytest.approx(held / whole)]
    assert 0.5 < held / whole < 0.99


@pytest.mark.parametrize("name", ["qiskit", "paulistrings"])
def test_what_noise_takes_is_not_lost(name):
    engine, problem = installed(name), asymmetric_problem("pauli")
    noise = [Channel(kind, (site,), 0.03) for kind in STEP_NOISES[:2] for site in range(problem.num_qubits)]
    noisy = problem._replace(gates=(*problem.gates, *noise))
    assert finished(engine, noisy).steps[-1].kept_norm == pytest.approx(1, abs=1e-12)
    assert finished(engine, noisy, atol=0.1).steps[-1].kept_norm < 0.95
    between_gates = problem._replace(gates=(*noise, *problem.gates))
    assert finished(engine, between_gates).steps[-1].kept_norm is None


@pytest.mark.parametrize("family", ["pauli", "majorana"])
def test_monoprop_keeps_the_whole_norm_until_it_cuts(family):
    engine, problem = installed("monoprop"), asymmetric_problem(family)
    assert finished(engine, problem).steps[-1].kept_norm == pytest.approx(1)
    assert finished(engine, problem, atol=0.1).steps[-1].kept_norm < 0.95
