"""The shipped suites, and the references that campaign files give."""

import json
from pathlib import Path

import numpy as np
import pytest

import runbench
from fake_executor import FakeExecutor
from helpers import campaign, cli, run
from simulated_engines import SimulatedEngines

SUITE = runbench.read_campaign("suite")


def test_the_suite_is_varied_has_every_reference_and_ends_within_half_an_hour():
    plan = json.loads(cli("run", "suite", "--dry-run", "--json").stdout)
    assert plan["worst_case_s"] < 28 * 60
    assert all(sweep.reference is not None and sweep.target_error for sweep in SUITE.sweeps)
    assert {point["model"] for point in plan["points"]} == {
        "tfim",
        "xxz",
        "kicked-ising",
        "qaoa",
        "hubbard",
        "random",
        "circuit",
    }


def test_the_large_suite_has_a_counterpart_of_each_problem():
    def kinds(whole):
        return [(sweep.model_name, sweep.quantity, sorted(sweep.noise)) for sweep in whole.sweeps]

    large = runbench.read_campaign("suite-large", engines="ppvm", threads=1)
    assert (kinds(large), len(runbench.plan(large))) == (kinds(SUITE), len(SUITE.sweeps))


@pytest.mark.slow
@pytest.mark.parametrize(
    "number", [number for number, sweep in enumerate(SUITE.sweeps) if isinstance(sweep.reference, tuple)]
)
def test_the_suites_first_steps_are_what_an_engine_gives(number):
    """So a change to a model cannot leave the suite with the values of another problem."""
    sweep = SUITE.sweeps[number]
    problem = {name: getattr(sweep, name) for name in ("model", "sizes", "noise", "quantity", "cutoff")}
    engine = "monoprop" if sweep.model == "hubbard" else "paulistrings"
    (record,) = run(engines=engine, steps=2, atol=1e-8, **problem)
    assert [step.value for step in record.steps] == pytest.approx(sweep.reference[:2], abs=1e-6)


def test_an_authors_engine_meets_all_the_others_on_every_problem(toy):
    planned = runbench.plan(runbench.read_campaign("suite", engines=[toy, "all"]))
    for name in ("toy", "ppvm", "mps"):
        assert len({each.point.problem.hash for each in planned if each.engine.name == name}) == len(SUITE.sweeps)


def test_quick_leaves_the_suite_its_references():
    assert all(sweep.reference for sweep in runbench.read_campaign("suite", quick=True).sweeps)


def test_a_list_gives_the_true_value_after_each_step():
    records = FakeExecutor().run(command="accuracy", sizes=2, atol=1e-6, reference=[0.25, 0.5])
    assert records[0].reference.values == {1: 0.25, 2: 0.5}
    with pytest.raises(runbench.BadInput, match="a value for each of the 2 steps"):
        FakeExecutor().run(command="accuracy", sizes=2, reference=[0.5])


@pytest.mark.parametrize(
    "flags", [{"steps": 3}, {"set": "dt=0.2"}, {"noise": "gate1=0.1"}, {"observable": "Z0"}, {"sizes": 3}]
)
def test_a_flag_that_changes_the_problem_drops_the_files_reference(flags):
    Path("c.toml").write_text('command = "accuracy"\nsizes = 2\nsteps = 2\nreference = 0.5\n')
    with pytest.warns(UserWarning, match="changes the problem"):
        assert runbench.read_campaign("c.toml", **flags).sweeps[0].reference is None
    assert runbench.read_campaign("c.toml", steps=2, atol=1e-3, quick=True).sweeps[0].reference == 0.5


@pytest.mark.filterwarnings("ignore:.*changes the problem")
@pytest.mark.parametrize("reference", ["", "reference = 0.5"])
def test_an_array_can_replace_a_files_observable(reference):
    Path("c.toml").write_text(f'sizes = "2x1"\nsteps = 2\nobservable = "Z0"\n{reference}')
    (sweep,) = runbench.read_campaign("c.toml", observable=np.diag([1, -1, -1, 1]), qubit_order="left").sweeps
    assert sweep.reference is None


def test_with_repeats_slow_engines_are_timed_finely_but_after_the_verdict():
    engines = SimulatedEngines(speeds={"ppvm": 1.2, "qiskit": 9})
    (answer,) = engines.search(engines="monoprop,ppvm,qiskit", repeats=3)["accuracy"]
    assert (
        answer["cheapest"]["Qiskit pauli-prop"]["repeats"],
        answer["cheapest"]["Qiskit pauli-prop"]["slack"] <= 1.2,
    ) == (3, True)
    repeated = [run.record.engine for run in engines.runs if run.record.repeat]
    assert repeated[-2:] == ["qiskit", "qiskit"]


def test_an_engine_without_a_setting_is_not_repeated_once_it_has_timed_out():
    executor = FakeExecutor(status=lambda point: "timeout")
    executor.run(campaign(command="accuracy", engines="statevector", sizes=2, steps=2, repeats=3))
    assert len(executor.runs) == 1
