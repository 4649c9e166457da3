"""Noise, read-outs and models against values that were obtained independently, on every engine that has the ability."""

import pytest

import runbench
from helpers import installed, run
from runbench.exact import pauli_vector
from runbench.exact.state_vector import exact_values
from runbench.problems.specifying import specify
from runbench_drivers.reference.light_cones import light_cone

NOISY = ["ppvm", "paulistrings", "qiskit", "propaq:onecall", "propaq:stepped", "juliapp", "juliapp:fused"]
NOISY += ["cupauliprop", "cupauliprop:bindings"]
PAULI = [*NOISY, "monoprop", "fastfermion"]
MAJORANA = ["monoprop", "propaq", "fastfermion", "juliamp"]
CUT_MERGED = ["ppvm", "paulistrings", "juliapp", "cupauliprop"]
NOISY_VALUES = [
    ({"depolarizing": 0.01}, 0.5824394611),
    ({"dephasing": 0.01}, 0.8100494480),
    ({"damping": 0.02}, 0.8249759014),
    ({"gate1": 0.001, "gate2": 0.01}, 0.5125453256),
]
LACKS = {"qiskit": {"damping"}, "propaq": {"dephasing", "damping", "gate1", "gate2"}, "juliapp": {"gate2"}}


def last_step(engine, **options):
    installed(engine)
    (record,) = run(engines=engine, **options)
    assert record.status == "ok", record.detail
    return record.steps[-1]


@pytest.mark.parametrize("engine", NOISY)
def test_each_kind_of_noise_gives_the_exact_value_or_is_refused_with_the_reason(engine):
    lacks = LACKS.get(installed(engine).name, set())
    for noise, value in NOISY_VALUES:
        (record,) = run(engines=engine, sizes=2, steps=12, atol=0, noise=noise)
        if lacks.isdisjoint(noise):
            assert record.steps[-1].value == pytest.approx(value, abs=1e-10)
        else:
            assert record.status == "unsupported"
            assert f"cannot apply {min(lacks & noise.keys())} noise: it has only" in record.detail


@pytest.mark.parametrize("engine", ["monoprop", "fastfermion", "statevector", "mps", "peps"])
def test_an_engine_without_noise_is_never_timed_on_a_noisy_problem(engine):
    (record,) = run(engines=engine, sizes=2, steps=1, noise="dephasing=0.1")
    assert (record.status, record.steps) == ("unsupported", [])


@pytest.mark.parametrize(("noise", "value"), NOISY_VALUES)
def test_accuracy_has_the_exact_noisy_reference(noise, value):
    (record, *_) = run(command="accuracy", engines="paulistrings", sizes=2, steps=12, atol=1e-7, noise=noise)
    assert (record.reference.kind, record.reference.values[12]) == ("exact", pytest.approx(value, abs=1e-10))


@pytest.mark.parametrize(
    ("engine", "terms", "value"),
    [
        *((engine, 68_088, 0.6714690356) for engine in CUT_MERGED),
        ("qiskit", 73_276, 0.6716856018),
        ("propaq", 67_772, 0.6714412742),
    ],
)
def test_a_threshold_under_noise_keeps_the_known_terms(engine, terms, value):
    step = last_step(engine, sizes=4, steps=12, noise="depolarizing=0.01")
    assert (step.terms, step.value) == (terms, pytest.approx(value, abs=1e-10))


@pytest.mark.parametrize("engine", ["propaq:onecall", "propaq:stepped"])
@pytest.mark.parametrize("truncation", [{"atol": 0}, {"atol": 1e-12}, {"atol": 1e-12, "cutoff": 100}])
def test_propaq_damps_by_the_weight_that_a_quarter_turn_leaves(engine, truncation):
    problem = {"model": "kicked-ising", "steps": 3, "noise": "depolarizing=0.05"}
    expected = last_step("paulistrings", atol=1e-14, **problem).value
    assert last_step(engine, **problem, **truncation).value == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("engine", [*CUT_MERGED, "fastfermion"])
@pytest.mark.parametrize(
    ("problem", "terms", "value"),
    [
        ({"model": "xxz", "sizes": 24, "steps": 6, "atol": 1e-5}, 48_599, 0.0250209395),
        ({"model": "kicked-ising", "set": "theta=7pi/32", "atol": 2**-10}, 8_046, 0.3958875798),
    ],
    ids=["xxz", "kicked-ising"],
)
def test_cutting_after_merging_keeps_the_published_terms(engine, problem, terms, value):
    step = last_step(engine, **problem)
    assert (step.terms, step.value) == (terms, pytest.approx(value, abs=1e-10))


@pytest.mark.parametrize("engine", PAULI)
def test_xxz_gives_the_exact_value_on_a_grid_and_the_exact_autocorrelation(engine):
    assert last_step(engine, model="xxz", sizes="3x2", steps=5, atol=0).value == pytest.approx(-0.0571381477, abs=1e-10)
    correlated = last_step(engine, model="xxz", sizes=8, steps=6, atol=0, quantity="autocorrelation")
    assert correlated.value == pytest.approx(0.0372929131, abs=1e-10)


@pytest.mark.parametrize("engine", [*MAJORANA, "statevector"])
@pytest.mark.parametrize(("size", "steps", "value"), [("2x2", 8, 0.3868255915), ("3x2", 6, 0.7383415820)])
@pytest.mark.slow
def test_hubbard_on_a_grid_gives_the_exact_value(engine, size, steps, value):
    atol = {} if engine == "statevector" else {"atol": 1e-9}
    step = last_step(engine, model="hubbard", sizes=size, steps=steps, cutoff="none", **atol)
    assert step.value == pytest.approx(value, abs=1e-7)


@pytest.mark.parametrize(
    ("problem", "value"),
    [
        ({"model": "xxz", "sizes": 8, "steps": 6, "quantity": "autocorrelation"}, 0.0372929131),
        ({"model": "xxz", "sizes": 16, "steps": 6}, 0.0247797968),  # that of 24 qubits: the ends are too far to matter
    ],
)
def test_accuracy_has_the_exact_xxz_references(problem, value):
    (record, *_) = run(command="accuracy", engines="monoprop", atol=1e-3, **problem)
    assert (record.reference.kind, record.reference.values[6]) == ("exact", pytest.approx(value, abs=1e-10))


@pytest.mark.parametrize("engine", MAJORANA)
def test_a_fermionic_autocorrelation_is_that_of_the_whole_operator(engine):
    observable = "0.7 [0^ 2] + 0.7 [2^ 0] + 0.2j [1^ 5] - 0.2j [5^ 1] + N3"
    spec = specify("hubbard", "3", 5, observable=observable, quantity="autocorrelation")
    *_, expected = pauli_vector.values(light_cone(spec.build()), lambda share: None)
    options = {"observable": observable, "quantity": "autocorrelation", "atol": 0, "cutoff": "none"}
    assert last_step(engine, model="hubbard", sizes=3, steps=5, **options).value == pytest.approx(expected, abs=1e-10)
    assert 0.3 < expected < 0.99


@pytest.mark.parametrize("engine", [*PAULI, "statevector", "mps"])
def test_every_engine_starts_from_a_product_state(engine):
    problem = {"observable": "X2 + 0.5*Y10 Z11 - Y4 X3", "initial_state": "01+-rl10-+lr"}
    *_, expected = exact_values(specify("tfim", "12x1", 3, {"dt": 0.2}, **problem).build())
    exact = {} if engine in ("statevector", "mps") else {"atol": 0}
    step = last_step(engine, sizes="12x1", steps=3, set="dt=0.2", **problem, **exact)
    assert step.value == pytest.approx(expected, abs=1e-7 if engine == "mps" else 1e-10)


def test_one_round_of_qaoa_cuts_the_known_share_of_a_graph_without_triangles():
    """Farhi, Goldstone and Gutmann give 0.6924 of the edges."""
    for seed in range(20):
        problem = specify("qaoa", "40", changes={"seed": seed, "layers": 1}).build()
        edges = {term.sites for term in problem.observable if term.sites}
        if not any((a, c) in edges for a, b in edges for middle, c in edges if middle == b):
            break
    step = last_step("monoprop", model="qaoa", sizes=40, set={"seed": seed, "layers": 1}, atol=0)
    assert step.value / 60 == pytest.approx(0.6924, abs=1e-4)


def test_qaoas_graph_is_three_regular_and_the_same_everywhere():
    edges = [term.sites for term in specify("qaoa", "8").build().observable if term.sites]
    assert edges == [(0, 3), (0, 5), (0, 7), (1, 4), (1, 5), (1, 7), (2, 3), (2, 4), (2, 5), (3, 6), (4, 6), (6, 7)]
    assert sorted(site for edge in edges for site in edge) == sorted([*range(8)] * 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "qaoa", "sizes": 7}, "even number of vertices"),
        ({"model": "qaoa", "set": "layers=0"}, "layers must be from 1"),
        ({"model": "random", "sizes": "4x4"}, "not a size of random"),
        ({"model": "hubbard", "noise": "depolarizing=0.1"}, "fermionic modes"),
        ({"model": "hubbard", "sizes": 2, "initial_state": "+"}, "each of which is 0 or 1"),
        ({"sizes": 2, "quantity": "autocorrelation", "initial_state": "0110"}, "needs none"),
        ({"sizes": 2, "initial_state": "+-"}, "give 4 bits, or letters"),
        ({"noise": "depolarising=1.5"}, "probability from 0 to 1"),
        ({"noise": "damp=0.1"}, "did you mean 'damping'"),
        ({"noise": "0.1"}, "cannot read"),
        ({"quantity": "echo"}, "unknown quantity"),
    ],
)
def test_a_question_that_has_no_meaning_is_refused(options, cause):
    with pytest.raises(runbench.BadInput, match=cause):
        run(engines="monoprop", **options)
