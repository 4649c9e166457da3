"""Propagation and contraction against the solvers that hold everything, and the choice among them."""

import math
import random
from importlib.util import find_spec

import pytest

from helpers import MIB, lines, made_up, run, write
from runbench.exact import choice, contraction, propagation
from runbench.exact.density_matrix import density_values
from runbench.exact.state_vector import exact_values
from runbench.execution import references
from runbench.problems.questions import with_noise
from runbench.problems.specifying import specify
from runbench.records.questions import exact_reference_in
from runbench.records.schema import Reference
from runbench.supervision.outcome import Limits
from runbench.verification.correctness import Checker
from runbench.verification.probes import asymmetric_problem
from runbench.work.quantities import OPERATOR, Solver, quantity_of
from runbench_drivers import Clifford, Problem, Rotation, Settings, Term
from runbench_drivers.channels import NOISES
from runbench_drivers.driver import Unsupported
from runbench_drivers.jordan_wigner import on_qubits
from runbench_drivers.reference.offers import Offer

SETTINGS = Settings(0.0, None, "weight", 1, 2048 * MIB, timeout_s=60)
needs_cotengra = pytest.mark.skipif(not find_spec("cotengra"), reason="cotengra is not installed")


def small(family="pauli", noises=(), quantity="expectation", bases="", seed=0):
    problem = asymmetric_problem(family, seed)
    gates = problem.gates
    if quantity == "autocorrelation":  # the Cliffords would leave nothing of it
        gates = [gate for gate in gates if not isinstance(gate, Clifford)]
    gates = with_noise(gates, dict.fromkeys(noises, 0.07), range(problem.num_qubits))
    observable = (*problem.observable[:5], Term("", (), 0.3))
    return quantity_of(quantity).probe(problem._replace(gates=gates, steps=2, bases=bases, observable=observable))


SMALL = {
    "plain": small(),
    "product state": small(bases="XYZYX", seed=1),
    "fermions": small("majorana"),
    "fermions' autocorrelation": small("majorana", quantity="autocorrelation"),
    "autocorrelation": small(quantity="autocorrelation", seed=2),
    "noisy autocorrelation": small(noises=NOISES, quantity="autocorrelation", seed=3),
    **{noise: small(noises=[noise], bases="YZXXZ", seed=seed) for seed, noise in enumerate(NOISES)},
}


def values_of(offer):
    return offer.values(lambda share: None)


@pytest.mark.parametrize("way", [propagation, pytest.param(contraction, marks=needs_cotengra)])
@pytest.mark.parametrize("name", SMALL)
def test_each_way_agrees_with_the_density_matrix(way, name):
    offer = way.offer(SMALL[name], SETTINGS, 60)
    assert (values_of(offer), offer.bound) == (pytest.approx(list(density_values(SMALL[name])), abs=1e-12), 0)


@pytest.mark.parametrize("name", SMALL)
def test_the_dropped_weight_bounds_the_error(name):
    problem, truth = on_qubits(SMALL[name]), list(density_values(SMALL[name]))
    attempts = [propagation.propagate(problem, terms, math.inf) for terms in (2, 16, 64, 256, 700)]
    errors = [max(abs(a - b) for a, b in zip(each.values, truth, strict=True)) for each in attempts]
    assert max(errors) > 1e-4
    assert all(error <= each.bound + 1e-12 for error, each in zip(errors, attempts, strict=True))


@pytest.mark.parametrize("noise", [{}, {"damping": 0.1, "gate2": 0.1}])
def test_strings_may_span_several_words(noise):
    def spread(place):
        problem = asymmetric_problem("pauli")
        gates = [part for gate in problem.gates for part in getattr(gate, "parts", [gate])]
        gates = [gate._replace(sites=tuple(place[site] for site in gate.sites)) for gate in gates]
        terms = tuple(term._replace(sites=tuple(place[site] for site in term.sites)) for term in problem.observable)
        return Problem("pauli", place[-1] + 1, with_noise(gates, noise, place), 2, terms, occupied=(place[3],))

    found = propagation.propagate(spread([0, 63, 64, 100, 191]), 2**11, 1e-10)
    assert found.values == pytest.approx(list(density_values(spread(range(5)))), abs=1e-12)


def nearly_clifford_echo(quarter_turn, width=70, layers=14):
    """It undoes its own Cliffords but for their rounding, so the value is close to that of the true rotations."""
    draw, there = random.Random(0), []
    for layer in range(layers):
        there += [Rotation(draw.choice("XY"), (site,), quarter_turn) for site in range(width)]
        there += [Clifford("cz", (site, (site + 1 + layer) % width)) for site in range(0, width, 2)]
    back = [gate._replace(angle=3 * gate.angle) if isinstance(gate, Rotation) else gate for gate in reversed(there)]
    turns = [Rotation("X", (site,), 0.4) for site in range(3)]
    return Problem("pauli", width, (*there, *back, *turns), 1, (Term("ZZZ", (0, 1, 2), 1.0),))


def test_a_rounded_quarter_turn_gives_a_small_bound():
    offer = propagation.offer(nearly_clifford_echo(1.5708), SETTINGS._replace(atol=1e-4), 60)
    assert 0 < offer.bound < 1e-4
    assert values_of(offer) == pytest.approx([math.cos(0.4) ** 3], abs=1e-4)
    assert propagation.offer(nearly_clifford_echo(math.pi / 2), SETTINGS, 60).bound == 0


def test_propagation_gives_up_on_an_ordinary_problem():
    with pytest.raises(Unsupported, match="drops too much"):
        propagation.offer(specify("tfim", "6x5", 12).build(), SETTINGS._replace(atol=1e-4), 60)


@needs_cotengra
def test_slices_add_up():
    problem = specify("tfim", "3x2", 3).build()
    sliced = contraction.Contraction(problem, 60, math.inf)
    sliced.slice_to(2**5)
    parts = [part for part, _ in sliced.parts()]
    assert len(parts) > 1
    assert sum(parts) == pytest.approx(list(exact_values(problem))[-1], abs=1e-12)


def chosen(problem, **settings):
    driver = choice.WithNumPy(problem, SETTINGS._replace(**settings))
    driver.build()
    driver.advance()
    return driver


@needs_cotengra
def test_a_cone_of_forty_qubits_is_contracted():
    driver = chosen(specify("kicked-ising", "127", 7, {"theta": math.pi / 4}).build())
    assert (driver.method, driver.values[-1]) == ("contraction", pytest.approx(0.4698628360335, abs=1e-11))


def test_nothing_else_is_tried_beside_a_quick_state_vector(monkeypatch):
    monkeypatch.setattr(choice, "_OTHER_WAYS", ("no.such.module",))
    assert chosen(specify("tfim", "3x2", 3).build()).method == "state vector"


@pytest.mark.parametrize(("costs", "method"), [((5, 2), "second"), ((2, 5), "first"), ((0.5, 0.1), "first")])
def test_the_cheapest_offer_is_taken_unless_an_earlier_one_is_quick(monkeypatch, costs, method):
    monkeypatch.setattr(propagation, "offer", lambda *_: Offer("first", costs[0], lambda report: [0.0]))
    monkeypatch.setattr(contraction, "offer", lambda *_: Offer("second", costs[1], lambda report: [0.0]))
    assert chosen(specify("tfim", "6x6", 20).build()).method == method


def test_every_cause_is_given_if_nothing_fits(monkeypatch):
    monkeypatch.setattr(contraction, "find_spec", lambda name: None)
    with pytest.raises(Unsupported, match=r"a light cone has 36 qubits.*; propagation drops.*; contraction needs"):
        chosen(specify("tfim", "6x6", 20).build())


def test_a_bounded_reference_is_reused_only_while_it_is_sure_enough(monkeypatch):
    def find(tolerance):
        problem, limits = nearly_clifford_echo(1.5708), Limits(60, 2048 * MIB)
        return references.exact_reference(problem, OPERATOR, tolerance, limits, 1, Checker(), lambda text: None)

    found = find(1e-4)
    assert (found.kind, found.method, 0 < found.uncertainty < 1e-4) == ("bounded", "propagation", True)
    monkeypatch.setattr(references, "run_to_end", None)
    assert find(found.uncertainty) == found
    with pytest.raises(TypeError, match="not callable"):
        find(found.uncertainty / 2)


def test_a_new_solver_gets_no_expectation_value_in_its_place():
    said, solver = [], Solver("variance", "elsewhere:values")
    assert references.exact_reference(small(), solver, 1.0, Limits(60, 2048 * MIB), 1, Checker(), said.append) is None
    assert "the exact variance" in said[0]


def test_the_surest_stored_reference_is_found():
    kinds = [("given", 0.0), ("bounded", 1e-4), ("bounded", 1e-6), ("exact", 0.0)]
    stored = [Reference(kind=kind, values={4: 0.5}, uncertainty=bound) for kind, bound in kinds]
    records = [made_up(reference=reference) for reference in stored]
    assert [exact_reference_in(records[:count]) for count in (1, 2, 3, 4)] == [None, *stored[1:]]


def test_an_amended_copy_of_an_older_record_is_in_the_present_format():
    options = {"engines": "monoprop", "sizes": "2x2", "steps": 1}
    (record,) = run(**options)
    write("out.jsonl", [record.model_copy(update={"schema_version": 2})])
    run(**options, tag=["again"])
    assert [line["schema"] for line in lines()] == [2, 3]
