from pathlib import Path

import pytest

import runbench
from helpers import campaign, installed
from runbench.errors import RunbenchWarning

TWO = ["monoprop", "qiskit"]


def points(**options):
    return [item.point for item in runbench.plan(campaign(**options))]


def test_the_default_ladder_is_the_published_one():
    ladder = points(engines="monoprop")
    assert [point.problem.size for point in ladder] == [f"{side}x{side}" for side in range(6, 19, 2)]
    assert {(point.problem.steps, point.atol, point.timeout_s) for point in ladder} == {(28, 1e-6, 300)}


def test_explicit_flags_win_over_quick():
    assert {(p.problem.size, p.problem.steps) for p in points(engines="monoprop", quick=True, sizes=20, steps=40)} == {
        ("20x20", 40)
    }


def test_repeats_are_interleaved_with_the_engines_rotated():
    order = [(point.engine.name, point.repeat) for point in points(engines=TWO, sizes=2, repeats=2)]
    assert order == [("monoprop", 0), ("qiskit", 0), ("qiskit", 1), ("monoprop", 1)]


def test_an_id_ignores_spelling_limits_and_tags_but_not_physics():
    def point_id(**options):
        return points(**{"engines": "monoprop", "sizes": 4, "observable": "Z1 X0 + 2*Y3"} | options)[0].id

    assert point_id() == point_id(
        engines=" MonoProp", sizes="4X4", observable="2 y3+x0 z1", timeout=5, tag="t", set="j=1.5"
    )
    changes = [{}, {"set": "j=1"}, {"atol": 0}, {"steps": 3}, {"cutoff": 4}, {"initial_state": "X2"}, {"label": "a"}]
    assert len({point_id(**change) for change in changes}) == len(changes)


def test_threads_sweep_per_engine_and_a_serial_engine_runs_once(monkeypatch):
    def threads(*counts):
        with pytest.warns(RunbenchWarning, match="affinity mask"):
            return [(p.engine.name, p.threads) for p in points(engines=TWO, sizes=2, threads=counts or ["qiskit=1"])]

    assert threads(1, 9999) == [("monoprop", 1), ("monoprop", 9999), ("qiskit", 1)]
    assert threads("monoprop=5600", "juliapp=28") == [("monoprop", 5600), ("qiskit", 1)]
    monkeypatch.setenv("monoprop_NUM_THREADS", "7777")
    assert threads() == [("monoprop", 7777), ("qiskit", 1)]


def test_curves_take_a_stepped_variant_and_totals_the_one_call_one():
    installed("propaq")
    variants = [
        points(command=command, engines="propaq")[0].engine.variant for command in ("scaling", "depth", "accuracy")
    ]
    assert variants == ["onecall", "stepped", "onecall"]


@pytest.mark.parametrize(
    "flags",
    [
        "--sizes 100000", "--sizes 0", "--sizes -3", "--sizes 6x", "--steps 0", "--steps 2.5", "--atol nan",
        "--timeout inf", "--timeout 0", "--repeats 0", "--threads 0", "--threads monoprp=2",
        "--memory-limit 8", "--observable t.txt", "--atol -1",
        "--set dt=nan", "--set dx=1", "--set dt", "--cutoff -1", "--model ising", "--engines monoprp",
        "--engines monoprop:quick", "--engines absent.py", "--observable Z99", "--observable Z1Z1",
        "--initial-state 01", "--jobs 9999", "--ranks 3", "--circuit absent.qasm",
    ],
)  # fmt: skip
def test_bad_input_is_refused_by_the_options_name(flags):
    option, value = flags.split()
    with pytest.raises(runbench.BadInput, match=f"^{option}: |t.txt"):
        runbench.run(campaign(**{option[2:].replace("-", "_"): value}))
    assert not list(Path().iterdir())


def test_a_campaign_beyond_the_limit_is_refused_before_it_is_built():
    with pytest.raises(runbench.BadInput, match="limit of 200,000 points"):
        points(engines=TWO, repeats=200_000)
