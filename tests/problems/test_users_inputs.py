"""From the options that a user types to the value that an engine gives."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.quantum_info import SparseObservable, SparsePauliOp
from qiskit.transpiler import CouplingMap

import runbench
from fake_executor import FakeExecutor
from helpers import ROOT, campaign, cli, qasm_file, run
from runbench.errors import RunbenchWarning

INPUTS, EXPORTS = ROOT / "tests/data/inputs", ROOT / "tests/data/exports"
CASES = json.loads((INPUTS / "cases.json").read_text())


def value(**options):
    (record,) = run(engines="monoprop", atol=0, **options)
    return record.steps[-1].value


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(case["options"][1::2]))
def test_an_input_gives_its_right_value_or_is_refused(case, tmp_path, monkeypatch):
    monkeypatch.chdir(INPUTS)
    flags, values = case["options"][::2], case["options"][1::2]
    options = {flag[2:].replace("-", "_"): given for flag, given in zip(flags, values, strict=True)}
    try:
        result = pytest.approx(value(output=tmp_path / "out.jsonl", **options), abs=1e-12)
    except runbench.BadInput:
        result = "refused"
    assert result in (case["value"] if isinstance(case["value"], list) else [case["value"]])


@pytest.mark.parametrize(("name", "expected"), json.loads((EXPORTS / "values.json").read_text()).items())
def test_an_sdks_export_gives_the_value_of_that_sdks_own_simulator(name, expected):
    assert value(circuit=EXPORTS / name, observable="X0 Y1 + 0.5*Z1 X2 - 0.3*Z0") == pytest.approx(expected, abs=1e-9)


def test_cirqs_observable_follows_the_renumbering_of_its_export():
    circuit = EXPORTS / "cirq-3.qasm"  # of the qubits 1, 2 and 5
    assert value(circuit=circuit, observable="(1+0j)*Z(q(2))") == value(circuit=circuit, observable="Z1")


def two_turns():
    circuit = QuantumCircuit(2)
    circuit.ry(0.3, 0)
    circuit.ry(0.4, 1)
    return circuit


@pytest.mark.parametrize(
    "options",
    [
        {"observable": SparsePauliOp(["ZZ", "IZ"], [-0.5, 0.25])},
        {"observable": SparseObservable.from_list([("ZZ", -0.5), ("IZ", 0.25)])},
        {"observable": [("ZZ", -0.5), ("ZI", 0.25)], "qubit_order": "left"},
        {"observable": SparsePauliOp(["ZZ", "IZ"], [-0.5, 0.25]).to_matrix(), "qubit_order": "right"},
    ],
)
def test_objects_in_memory_are_the_same_point_as_their_files_and_resume(options):
    first = run(engines="monoprop", circuit=INPUTS / "two-qubits.qasm", observable="-0.5*Z0 Z1 + 0.25*Z0")
    assert run(engines="monoprop", circuit=two_turns(), **options)[0].attempt == first[0].attempt


def test_objects_in_memory_run_in_a_slurm_task():
    sweep = runbench.Sweep(engines="monoprop", circuit=two_turns(), observable=SparsePauliOp("IZ"), threads=1)
    made = runbench.submit(runbench.Campaign(sweeps=[sweep], slurm="cluster", output="cluster"), dry_run=True)
    cli("slurm-task", made.folder, "cpu", 0, own_process=True)
    assert runbench.load("cluster")[0].steps[-1].value == pytest.approx(math.cos(0.3))


def test_numpy_arrays_and_numbers_are_options_like_any_other():
    def ids(**options):
        return [planned.point.id for planned in runbench.plan(campaign(engines="monoprop", **options))]

    assert ids(
        sizes=np.arange(2, 4), atol=np.array([1e-2, 1e-3]), steps=np.int64(3), threads=np.array([1]),
        set={"dt": np.float64(0.1)}, cutoff=np.int32(4), repeats=np.int64(2),
    ) == ids(sizes="2,3", atol="1e-2,1e-3", steps=3, set="dt=0.1", cutoff=4, repeats=2)  # fmt: skip
    assert ids(sizes=2, initial_state=np.array([0, 1, 0, 0])) == ids(sizes=2, initial_state="X1")


def test_idle_qubits_are_dropped_and_reported_in_the_users_numbering():
    Path("c.qasm").write_text('include "qelib1.inc"; qreg q[2000]; ry(0.3) q[1500]; cx q[1500], q[7];')
    with pytest.warns(RunbenchWarning, match="runs on 3 of its 2000 qubits"):
        (record,) = run(engines="monoprop", circuit="c.qasm", observable="Z7 + 2*Z9", initial_state="X3 X7 X9")
    assert record.steps[-1].value == pytest.approx(-math.cos(0.3) - 2)
    assert (record.size, record.qubits, record.register_qubits) == ("3", [7, 9, 1500], 2000)
    assert (record.observable, record.initial_state) == ("Z7 + 2.0*Z9", [3, 7, 9])
    assert "runs on 3 of its 2000 qubits" in runbench.report([record]).decode()


def test_a_transpiled_circuit_takes_the_observable_on_its_own_qubits():
    moved = transpile(two_turns(), coupling_map=CouplingMap.from_line(4), initial_layout=[3, 2], optimization_level=0)
    laid_out = value(circuit=moved, observable=SparsePauliOp("IZ").apply_layout(moved.layout))
    assert laid_out == pytest.approx(math.cos(0.3))
    with pytest.raises(runbench.BadInput, match="moves qubit 0 to 3"):
        value(circuit=moved, observable="Z0")


def test_numbers_that_could_be_the_originals_are_said_to_be_the_transpiled_ones():
    moved = transpile(two_turns(), coupling_map=CouplingMap.from_line(2), initial_layout=[1, 0], optimization_level=0)
    with pytest.warns(RunbenchWarning, match="transpiled numbers"):
        assert value(circuit=moved, observable="Z1") == pytest.approx(math.cos(0.3))


@pytest.mark.parametrize(("options", "cause"), [({"steps": 2}, "mid-circuit"), ({"initial_state": "X0"}, "resets")])
def test_a_leading_reset_is_refused_where_it_would_do_something(options, cause):
    with pytest.raises(runbench.BadInput, match=cause):
        value(circuit=qasm_file("reset q; ry(0.3) q[0];"), observable="Z0", **options)


def ladder_of(*widths, angle=0.3):
    for width in widths:
        Path(f"c{width}.qasm").write_text(f'include "qelib1.inc"; qreg q[{width}]; ry({angle * width}) q;')
    return {"circuit": [f"c{width}.qasm" for width in widths], "observable": [f"Z{width - 1}" for width in widths]}


def test_several_circuits_make_one_ladder_each_with_its_observable():
    options = ladder_of(4, 2, 3)
    flags = ("--circuit", *options["circuit"], "--observable", "Z3", "-Z1", "Z2", "--engines", "monoprop", "qiskit")
    output = cli("scaling", *flags, "--threads", 1, "-o", "out.jsonl").stdout
    records = runbench.load("out.jsonl", engines="monoprop")
    assert [(record.circuit, record.size) for record in records] == [(f"c{n}.qasm", str(n)) for n in (2, 3, 4)]
    assert [r.steps[-1].value for r in records] == pytest.approx([-math.cos(0.6), math.cos(0.9), math.cos(1.2)])
    assert output.count("Size  Circuit") == 1
    assert [path.name for path in Path().glob("*scaling*.png")] == ["out.scaling.png"]
    assert list(runbench.figure("scaling", records).axes[0].lines[0].get_xdata()) == [2, 3, 4]


def test_a_ladder_is_extended_without_measuring_again_and_stays_one():
    executor = FakeExecutor()
    executor.run(engines=["monoprop", "qiskit"], **ladder_of(2))
    executor.run(engines=["monoprop", "qiskit"], **ladder_of(2, 3))
    executor.run(**ladder_of(2, 3, 4))
    assert len(executor.runs) == 5
    assert len(runbench.figures("scaling", runbench.load("out.jsonl"))) == 1
    executor.run(**ladder_of(2, 3, angle=0.1))
    assert len(runbench.figures("scaling", runbench.load("out.jsonl"))) == 2


def test_a_limit_on_a_small_circuit_skips_the_wider_ones():
    records = FakeExecutor(status=lambda point: "timeout").run(**ladder_of(2, 3))
    assert [record.status for record in records] == ["timeout", "skipped"]


def test_circuits_of_one_width_stay_separate_problems():
    circuits = [qasm_file(f"ry(0.{n}) q;", f"{n}.qasm") for n in (1, 2)]
    with pytest.warns(RunbenchWarning, match="not one ladder"):
        records = FakeExecutor(status=lambda point: "timeout").run(circuit=circuits, observable="Z0")
    assert [(record.status, record.ladder) for record in records] == [("timeout", None)] * 2


def test_observables_must_be_one_or_one_for_each_circuit():
    with pytest.raises(runbench.BadInput, match="there are 2 for 3 circuits"):
        runbench.plan(campaign(**ladder_of(2, 3, 4) | {"observable": ["Z0", "Z1"]}))
    with pytest.raises(runbench.BadInput, match=r"for c2\.qasm, .*Z2 is outside"):
        runbench.plan(campaign(**ladder_of(2, 3) | {"observable": "Z2"}))


def test_a_campaign_file_finds_each_circuit_and_observable_beside_it():
    Path("study").mkdir()
    for name in ladder_of(2, 3)["circuit"]:
        Path(name).rename(Path("study", name))
    Path("study/h.json").write_text('[["ZII", 1]]')
    Path("study/c.toml").write_text('circuit = ["c2.qasm", "c3.qasm"]\nobservable = ["Z0", "h.json"]')
    plan = json.loads(cli("run", "study/c.toml", "--qubit-order", "right", "--dry-run", "--json").stdout)
    assert list(dict.fromkeys(point["observable"] for point in plan["points"])) == ["Z0", "Z2"]


def test_an_observable_wholly_off_a_circuits_physical_qubits_is_refused():
    Path("c.qasm").write_text('include "stdgates.inc"; ry(0.7) $4; cx $4, $5;')
    with pytest.raises(runbench.BadInput, match=r"physical qubits such as \$4"):
        value(circuit="c.qasm", observable="Z0")


def test_a_laid_out_observable_may_name_a_qubit_that_was_idle_before():
    circuit = QuantumCircuit(3)
    circuit.ry(0.7, 0)
    moved = transpile(circuit, coupling_map=CouplingMap.from_line(7), initial_layout=[4, 5, 6], optimization_level=0)
    observable = SparsePauliOp("ZIZ").apply_layout(moved.layout)
    assert value(circuit=moved, observable=observable) == pytest.approx(math.cos(0.7))


def test_arrays_of_circuits_and_observables_are_lists_of_them():
    options = ladder_of(2, 3)
    records = FakeExecutor().run(**{name: np.array(given) for name, given in options.items()})
    assert [record.observable for record in records] == ["Z1", "Z2"]


def test_ladders_that_share_a_circuit_each_keep_it_and_a_part_splits_none():
    def drawn():
        figures = runbench.figures("scaling", runbench.load("out.jsonl")).values()
        return sorted(list(figure.axes[0].lines[0].get_xdata()) for figure in figures)

    executor = FakeExecutor()
    for widths in ((2, 3, 4), (2, 5), (3, 4)):
        executor.run(**ladder_of(*widths))
    assert drawn() == [[2, 3, 4], [2, 5]]
    executor.run(steps=3, **ladder_of(2, 6))
    assert drawn() == [[2, 3, 4], [2, 5], [2, 6]]
