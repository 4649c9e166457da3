import json
import math
from pathlib import Path

import pytest

import runbench
from helpers import ROOT, campaign, cli, installed, shared
from runbench.errors import RunbenchWarning
from runbench.execution.order import longest_first
from runbench.supervision.machine import usable_cores

TWO = ["monoprop", "qiskit"]


def points(**options):
    return [item.point for item in runbench.plan(campaign(**options))]


def planned(*arguments):
    return json.loads(cli(*arguments, "--dry-run", "--json").stdout)["points"]


def from_file(text, name="campaign.toml", **flags):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [item.point for item in runbench.plan(runbench.read_campaign(name, **flags))]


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


def test_lists_take_spaces_commas_or_a_repeated_flag():
    spaced = planned("scaling", "--engines", *TWO, "--sizes", 2, "3x2")
    assert len(spaced) == 4
    assert spaced == planned("scaling", "--backends=monoprop,qiskit", "--sizes", "3X2", "--sizes", "2, 2x2")


def test_a_dry_run_gives_the_worst_case_and_writes_nothing():
    assert (
        "Worst case: 40.0 s" in cli("scaling", "--engines", *TWO, "--sizes", 2, 3, "--timeout", 10, "--dry-run").stdout
    )
    assert not list(Path().iterdir())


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


def test_the_reference_harnesss_flags_parse_and_threads_are_cut_to_the_mask():
    flags = ("--backends", "monoprop", "juliapp", "ppvm", "qiskit", "--threads", "monoprop=5600", "juliapp=28")
    first, *others = planned("scaling", "--sizes", 6, *flags)
    assert (first["threads"], len(others)) == (len(usable_cores()), 3)


def test_an_allocation_sets_the_cores_and_memory(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "1")
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "1000")
    (point,) = planned("depth", "--engines", "monoprop")
    assert (point["threads"], point["memory_limit_bytes"]) == (1, 750 * 2**20)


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


def test_a_named_engine_that_is_absent_is_recorded_and_fails(monkeypatch):
    monkeypatch.setenv("RUNBENCH_CACHE", "empty")
    assert (
        "runbench setup --engines juliamp"
        in cli("depth", "--model", "hubbard", "--engines", "juliamp", expect=1).stdout
    )


def test_curves_take_a_stepped_variant_and_totals_the_one_call_one():
    installed("propaq")
    variants = [
        points(command=command, engines="propaq")[0].engine.variant for command in ("scaling", "depth", "accuracy")
    ]
    assert variants == ["onecall", "stepped", "stepped"]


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


@pytest.mark.parametrize("arguments", ["scaling --sizes 100000", "scaling --size 4", "plot scaling absent.jsonl"])
def test_bad_input_is_one_line_and_exit_status_2(arguments):
    result = cli(*arguments.split(), expect=2)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


def test_a_campaign_beyond_the_limit_is_refused_before_it_is_built():
    with pytest.raises(runbench.BadInput, match="limit of 200,000 points"):
        points(engines=TWO, repeats=200_000)


CAMPAIGN = """
engines = ["monoprop", "qiskit"]
threads = { monoprop = 1 }
set = { dt = 0.1 }

[[sweep]]
sizes = [2, "3x2"]
memory-limit = "1G"

[[sweep]]
command = "depth"
sizes = 3
set = { hx = "pi/2" }
"""


def test_a_file_holds_several_sweeps_and_flags_go_on_top():
    plan = from_file(CAMPAIGN, steps=3, set=["j=2"])
    assert [(point.command, point.problem.size) for point in plan[::2]] == [
        ("scaling", "2x2"), ("scaling", "3x2"), ("depth", "3x3"),
    ]  # fmt: skip
    assert plan[-1].problem.parameters == {"hx": math.pi / 2, "hz": 1, "j": 2, "dt": 0.1}
    assert {(point.problem.steps, point.threads) for point in plan} == {(3, 1)}


def test_a_file_as_windows_saves_it_gives_the_same_points():
    untidy = CAMPAIGN.replace("engines", "  Engines").replace('"depth"', '" Depth "').replace("\n", " \r\n\r\n")
    assert from_file(untidy.encode("utf-8-sig")) == from_file(CAMPAIGN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stpes = 3", "unknown key 'stpes'; did you mean 'steps'"),
        ("[[sweep]]\nrepeat = 3", "did you mean 'repeats'"),
        ("[[sweep]]\njobs = 2", "above the first"),
        ("steps = true", "steps: expected a number"),
        ("\n\nsteps = ", "line 3|end of document"),
        ("steps = 3".encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_a_mistake_in_a_file_names_the_file_and_the_cause(text, message):
    with pytest.raises(runbench.BadInput, match=f"campaign.toml.*({message})"):
        from_file(text)


def test_the_reference_harnesss_observable_holds_only_for_depth_at_its_own_size():
    text = shared("published/settings.json").read_text()

    def problems(**flags):
        plan = from_file(text, "settings.json", engines="monoprop", **flags)
        assert {point.problem.steps for point in plan} == {28}
        return [(point.problem.size, point.problem.observable) for point in plan]

    assert problems(command="depth") == [("12x12", "Z20 Z21")]
    assert problems(command="depth", sizes=[6, 12]) == [("6x6", "Z20 Z21"), ("12x12", "Z20 Z21")]
    assert problems(command="depth", sizes=8) == [("8x8", "Z35 Z36")]
    assert problems(command="scaling")[3] == ("12x12", "Z77 Z78")


@pytest.mark.filterwarnings("ignore::runbench.errors.RunbenchWarning")
@pytest.mark.parametrize(
    "path", sorted(set((ROOT / "settings").glob("*.toml")) - {ROOT / "settings/cluster.toml"}), ids=str
)
def test_every_shipped_campaign_plans_by_name(path):
    assert runbench.plan(runbench.read_campaign(path.stem))


def test_side_by_side_runs_keep_repeats_interleaved():
    order = longest_first(runbench.plan(campaign(engines=TWO, sizes=[2, 3], repeats=2)))
    assert [(item.point.problem.size, item.engine.name[0]) for item in order] == [
        (size, initial) for size in ("3x3", "2x2") for initial in "mqqm"
    ]


def test_thread_counts_that_are_cut_to_the_same_one_run_once():
    cores = len(usable_cores())
    with pytest.warns(RunbenchWarning):
        agenda = runbench.plan(campaign(engines="monoprop", sizes=2, threads=[cores + 1, cores, cores + 2]))
    assert [item.runs for item in agenda] == [False, True, False]
