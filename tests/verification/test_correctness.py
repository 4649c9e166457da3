import shutil
from pathlib import Path

import pytest

import runbench
from helpers import cli, lines, run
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
        ("wrongnoterms", "the value after step"),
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


@pytest.mark.slow
def test_verify_prints_a_table_and_fails_on_a_wrong_driver(toy):
    output = cli("verify", "--engines", "monoprop", f"{toy}:flipped", expect=1).stdout
    assert "every term matches" in output
    assert "is expected" in output


@pytest.mark.parametrize(("variant", "counts_terms"), [("noexport", True), ("noterms", False)])
@pytest.mark.slow
def test_a_driver_without_terms_is_checked_by_its_values_and_timed(toy, variant, counts_terms):
    cli("depth", "--engines", f"{toy}:{variant}", "--sizes", 2, "--steps", 4, "-o", "out.jsonl")
    (record,) = lines()
    assert (record["status"], record["gate"]) == ("ok", "passed")
    assert [step["terms"] is not None for step in record["steps"]] == [counts_terms] * 4
    assert Path("out.depth.png").exists()
    runbench.verify(f"{toy}:{variant}", save="golden")
    assert [result.status for result in runbench.verify(f"{toy}:{variant}", against="golden")] == ["ok"]


@pytest.mark.parametrize(("variant", "status"), [("cuts", "ok"), ("loose", "wrong"), ("tight", "wrong")])
def test_a_cutoff_is_probed_when_a_point_uses_it(toy, variant, status):
    point = {"engines": f"{toy}:{variant}", "sizes": 2, "steps": 1}
    assert [run(**point)[0].status, run(cutoff=3, **point)[0].status] == ["ok", status]


def test_a_driver_that_refuses_the_probe_is_unsupported(toy):
    (record,) = run(engines=f"{toy}:refuses", sizes=2, steps=1)
    assert (record.status, record.gate, record.steps) == ("unsupported", None, [])


def test_an_ability_without_a_probe_is_never_timed(catalog):
    needs = Needs("pauli", further_fields=("noise",))
    assert correctness.Checker().check(catalog.find(EngineSpec.parse("monoprop")), needs).status == "unsupported"
