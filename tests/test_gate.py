import json
import os
import shutil
from pathlib import Path

import pytest

import runbench
from helpers import cli, installed, lines, run
from runbench.engines.abilities import Needs
from runbench.engines.catalog import Catalog
from runbench.engines.spec import EngineSpec
from runbench.verification import correctness


@pytest.fixture(scope="module")
def catalog():
    return Catalog()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        *((fault, "the term") for fault in ("reversed", "flipped", "doubled", "mirrored")),
        ("unmerged", "appears twice"),
        ("stateless", "the value after step"),
        ("onecall", "the value after step 2"),
    ],
)
def test_a_faulty_driver_fails_the_check(toy, catalog, fault, message):
    verdict = correctness.Checker().check(catalog.find(EngineSpec.parse(f"{toy}:{fault}")), Needs("pauli"))
    assert verdict.status == "wrong"
    assert message in verdict.detail


def test_a_wrong_engine_is_never_timed_or_plotted(toy):
    cli("scaling", "--engines", f"{toy}:reversed", "--sizes", 2, 3, "--steps", 2, "-o", "out.jsonl", expect=1)
    assert [(r["status"], r["gate"], r["steps"]) for r in lines()] == [("wrong", "failed", [])] * 2
    assert not list(Path().glob("*.png"))
    with pytest.raises(runbench.BadInput, match="needs a point that finished"):
        runbench.figure("scaling", runbench.load("out.jsonl"))


def test_a_pass_is_cached_until_the_driver_changes(toy, monkeypatch):
    driver = Path(shutil.copy(Path(toy).with_name("dictionary_engine.py"), "mine.py"))
    assert run(engines="mine.py", sizes=2, steps=1)[0].gate == "passed"
    with monkeypatch.context() as patch:
        patch.setattr(correctness, "propagate", None)
        assert run(engines="mine.py", sizes=3, steps=1)[0].status == "ok"
    driver.write_text(driver.read_text().replace("reversed(self.gates)", "self.gates"))
    assert run(engines="mine.py", sizes=3, steps=1)[0].status == "wrong"


def test_verify_prints_a_table_and_fails_on_a_wrong_driver(toy):
    output = cli("verify", "--engines", "monoprop", f"{toy}:flipped", expect=1).stdout
    assert "every term matches" in output
    assert "is expected" in output


def test_another_packages_entry_point_adds_an_engine(toy):
    Path("site/plug-1.0.dist-info").mkdir(parents=True)
    Path("site/plug-1.0.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: plug\nVersion: 1.0\n")
    Path("site/plug-1.0.dist-info/entry_points.txt").write_text("[runbench.engines]\ndictionary = dictionary_engine\n")
    shutil.copy(Path(toy).with_name("dictionary_engine.py"), "site")
    environment = os.environ | {"PYTHONPATH": str(Path("site").absolute())}
    plan = json.loads(cli("depth", "--dry-run", "--json", env=environment).stdout)
    assert "dictionary" in [point["engine"] for point in plan["points"]]
    assert "every term matches" in cli("verify", "--engines", "dictionary", env=environment).stdout


def test_a_golden_baseline_passes_and_then_names_the_first_difference():
    installed("monoprop")
    cli("verify", "--engines", "monoprop", "--save", "golden")
    assert "cases match" in cli("verify", "--against", "golden").stdout
    path = Path("golden/monoprop.json")
    baseline = json.loads(path.read_text())
    assert len({str(case["cutoff"]) for case in baseline["cases"]}) > 3

    case = baseline["cases"][0]
    baseline["cases"] = [case]
    case["terms"][1][2] += 1e-8
    path.write_text(json.dumps(baseline))
    assert "is expected" in cli("verify", "--against", "golden", expect=1).stdout
    cli("verify", "--against", "golden", "--tol", 1e-7)
    del case["terms"][1]
    path.write_text(json.dumps(baseline))
    assert "is new" in cli("verify", "--against", "golden", "--tol", 1, expect=1).stdout
