import json
import math
import os
import re
from pathlib import Path

import pytest
from qiskit import QuantumCircuit

import runbench
from helpers import ROOT, campaign, cli, qasm_file, run
from runbench.analysis.titles import describe
from runbench_drivers import Rotation, wire

MANUALS_MODEL = re.search(r"```python\n(.*?)```", (ROOT / "docs/models.md").read_text(), re.DOTALL)[1]
ONE_POINT = {"engines": "monoprop", "atol": 0}


def model_file(text=MANUALS_MODEL):
    Path("mine.py").write_text(text)
    return "mine.py"


def stored_problem(folder, record):
    return wire.decode(Path(folder, record.problem_file).read_bytes())


def test_the_manuals_model_runs_a_ladder_with_its_own_parameters():
    records = run(model=model_file(), steps=1, set="kick=0.5", **ONE_POINT)
    assert [(record.model, record.size) for record in records] == [("ring", "4"), ("ring", "8"), ("ring", "16")]
    assert [record.steps[-1].value for record in records] == pytest.approx([math.cos(0.5)] * 3)
    assert len(runbench.figures("scaling", records)) == 1
    assert stored_problem("out.problems", records[0]).gates[0] == Rotation("X", (0,), 0.5)


def test_an_edited_model_is_another_problem_and_a_reworded_one_is_not():
    def measure(text):
        return run(model=model_file(text), sizes=4, **ONE_POINT)[0]

    first = measure(MANUALS_MODEL)
    assert measure(f"# Notes\n{MANUALS_MODEL}").attempt == first.attempt
    edited = measure(MANUALS_MODEL.replace('"ZZ"', '"YY"'))
    assert edited.id != first.id
    assert describe(edited) != describe(first)
    assert len(runbench.figures("scaling", runbench.load("out.jsonl"))) == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("% self.num_qubits", "", "different sites from 0 to 3"),
        ('"ZZ"', '"Z"', "for each site"),
        ('["kick"]', '["kik"]', "raised KeyError: 'kik'"),
        ('"Z0"', '"Z9"', "outside the register"),
        ('"ring"', '"tfim"', "built-in name"),
        ("(Model)", "", "must define one subclass"),
        ("def gates", "deff gates", "SyntaxError"),
    ],
)
def test_a_mistake_in_a_model_is_named_before_anything_runs(old, new, cause):
    assert old in MANUALS_MODEL
    with pytest.raises(runbench.BadInput, match=cause):
        run(model=model_file(MANUALS_MODEL.replace(old, new)), sizes=4, **ONE_POINT)
    assert not Path("out.jsonl").exists()


def test_another_packages_entry_point_adds_a_model():
    Path("site/plug-1.0.dist-info").mkdir(parents=True)
    Path("site/plug-1.0.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: plug\nVersion: 1.0\n")
    Path("site/plug-1.0.dist-info/entry_points.txt").write_text("[runbench.models]\nring = ring_model:Ring\n")
    Path("site/ring_model.py").write_text(MANUALS_MODEL)
    command = ("depth", "--model", "ring", "--engines", "monoprop", "--dry-run", "--json")
    (point,) = json.loads(cli(*command, env=os.environ | {"PYTHONPATH": "site"}).stdout)["points"]
    assert (point["model"], point["size"]) == ("ring", "16")


def test_a_circuit_in_memory_is_the_same_point_as_its_file():
    circuit = QuantumCircuit(3)
    circuit.rx(0.3, 0)
    (from_memory,) = run(circuit=circuit, observable="Z0", **ONE_POINT)
    (from_file,) = run(circuit=qasm_file("rx(0.3) q[0];"), observable="Z0", **ONE_POINT)
    assert from_memory.steps[-1].value == pytest.approx(math.cos(0.3))
    assert from_file.attempt == from_memory.attempt


def test_a_long_observable_is_abridged_in_the_record_and_stored_whole():
    observable = " + ".join(f"0.123456789*Z{site}" for site in range(81))
    (record,) = run(sizes=9, steps=1, observable=observable, engines="monoprop")
    assert len(record.observable) < 100
    assert len(stored_problem("out.problems", record).observable) == 81
    assert run(sizes=2, steps=1, engines="monoprop")[0].problem_file is None


def submitted(**options):
    sweep = campaign(**options).sweeps[0]
    return runbench.submit(runbench.Campaign(sweeps=[sweep], slurm="cluster", output="cluster"), dry_run=True).folder


def test_a_slurm_task_runs_what_was_planned_after_the_file_has_gone():
    folder = submitted(circuit=qasm_file("rx(0.3) q[0];"), observable="Z0", **ONE_POINT)
    Path("c.qasm").unlink()
    cli("slurm-task", folder, "cpu", 0, own_process=True)
    (record,) = runbench.load("cluster")
    assert record.steps[-1].value == pytest.approx(math.cos(0.3))
    assert stored_problem("cluster/problems", record).gates == (Rotation("X", (0,), 0.3),)


def test_a_stored_problem_that_was_tampered_with_is_not_run():
    folder = submitted(circuit=qasm_file("rx(0.3) q[0];"), observable="Z0", **ONE_POINT)
    (stored,) = Path("cluster/problems").iterdir()
    stored.write_text(stored.read_text().replace("0.3", "0.4"))
    assert "missing or has been changed" in cli("slurm-task", folder, "cpu", 0, expect=1).stderr


def test_a_model_may_take_grids_and_start_from_a_product_state():
    text = MANUALS_MODEL.replace("    steps = 6", "    takes_grids = True").replace('"Z0"', '"X1"')
    text += '\n    def initial_state(self):\n        return "-"\n'
    text += '\n    def gates(self):\n        return [Rotation("ZZ", bond, 0.4) for bond in self.bonds()]\n'
    (record,) = run(model=model_file(text), sizes="3x2", **ONE_POINT)
    assert (record.size, record.steps[-1].value) == ("3x2", pytest.approx(-(math.cos(0.4) ** 3)))


def test_a_count_reaches_a_model_as_an_integer_and_a_mistake_is_told_by_its_line():
    text = """import runbench, runbench_drivers
class Repeated(runbench.Model):
    name, defaults = "repeated", {"reps": 1}
    def gates(self):
        return [runbench_drivers.Rotation("X", (0,), 0.25)] * self.parameters["reps"]
    def observable(self):
        return "Z0"
"""
    (record,) = run(model=model_file(text), sizes=2, set="reps=2", **ONE_POINT)
    assert record.steps[-1].value == pytest.approx(math.cos(0.5))
    with pytest.raises(runbench.BadInput, match=r"KeyError: 'repz', at line 5"):
        run(model=model_file(text.replace('["reps"]', '["repz"]')), sizes=2, **ONE_POINT)
