"""Changed code is never taken for the old."""

import shutil
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

import runbench
from helpers import campaign, installed, run

DRIVER = """
from dictionary_engine import Dictionary
{top}

class Mine(Dictionary):
    name = "mine"
    {declared}

    def rotate(self, gx, gz, angle):
        {inside}
        super().rotate(gx, gz, SIGN * angle)
"""
POINT = {"engines": "mine.py", "sizes": 2, "steps": 1}


@pytest.fixture
def write_driver(toy, monkeypatch):
    def write(files, top="", declared="", inside=""):
        shutil.copy(Path(toy).with_name("dictionary_engine.py"), ".")
        Path("mine.py").write_text(DRIVER.format(top=top, declared=declared, inside=inside))
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)

    monkeypatch.setenv("PYTHONPATH", str(Path("site-packages").absolute()))
    return write


COMPILED = {f"site-packages/core/_native{EXTENSION_SUFFIXES[0]}": ""}
LAYOUTS = {
    "helper": ({"signs.py": "SIGN = 1"}, {"top": "from signs import SIGN"}),
    "lazy helper": ({"signs.py": "SIGN = 1"}, {"inside": "from signs import SIGN"}),
    "helper's helper": ({"outer.py": "from signs import SIGN", "signs.py": "SIGN = 1"}, {"top": "from outer import *"}),
    "by name": ({"signs.py": "SIGN = 1"}, {"top": "import importlib; SIGN = importlib.import_module('signs').SIGN"}),
    "layer over a compiled core": (
        COMPILED | {"site-packages/core/__init__.py": "SIGN = 1"},
        {"declared": "module = 'core'", "inside": "SIGN = sys.modules['core'].SIGN", "top": "import sys"},
    ),
    "undeclared package": (
        COMPILED | {"site-packages/core/__init__.py": "SIGN = 1"},
        {"inside": "from core import SIGN"},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_broken_code_is_neither_reused_nor_timed(write_driver, layout):
    files, parts = LAYOUTS[layout]
    write_driver(files, **parts)
    (first,) = run(**POINT)
    assert (first.status, run(**POINT)[0].attempt) == ("ok", first.attempt)
    Path(list(files)[-1]).write_text("SIGN = -1")
    assert [run(output=output, **POINT)[0].status for output in ("out.jsonl", "new.jsonl")] == ["wrong"] * 2


def test_a_failed_check_drops_the_cached_pass(write_driver, monkeypatch):
    write_driver({}, top="import os; SIGN = int(os.environ.get('MINE_SIGN', 1))")
    assert run(**POINT)[0].status == "ok"
    monkeypatch.setenv("MINE_SIGN", "-1")
    assert [result.status for result in runbench.verify("mine.py")] == ["wrong"]
    assert run(output="new.jsonl", **POINT)[0].status == "wrong"


def test_code_that_is_edited_in_mid_campaign_is_not_timed_under_the_old_hash(write_driver):
    write_driver({"signs.py": "SIGN = 1"}, top="from signs import SIGN")
    records = runbench.run(
        campaign(**POINT | {"sizes": ["2x1", 2]}), lambda _: Path("signs.py").write_text("SIGN = -1")
    )
    assert [record.status for record in records] == ["ok", "unavailable"]
    assert "signs.py was edited" in records[1].detail


@pytest.mark.slow
def test_a_cache_entry_of_the_wrong_shape_is_a_miss(monkeypatch):
    monkeypatch.setenv("RUNBENCH_CACHE", "cache")
    point = {"command": "accuracy", "engines": "monoprop", "sizes": 2, "steps": 2, "atol": 1e-3}
    (first,) = run(**point)
    entries = {path: path.read_text() for path in Path("cache").rglob("*.json")}
    for number, entry in enumerate(
        ["true", '"wrong"', '{"a": 1}', "[]", "[0.5]", '["0.5", "0.5"]', "[NaN, NaN]", "\xff"]
    ):
        for path in entries:
            path.write_text(entry)
        assert run(output=f"{number}.jsonl", **point)[0].reference == first.reference, entry
        assert {path: path.read_text() for path in entries} == entries, entry


def test_a_monoprop_whose_insides_are_unknown_is_driven_by_its_public_calls():
    installed("monoprop")
    Path("newer.py").write_text(
        "from runbench_drivers.engines.monoprop import Monoprop\n"
        "class Newer(Monoprop):\n"
        "    def build(self):\n"
        "        import monoprop\n"
        "        monoprop.__version__ = '1.0.0'\n"
        "        del monoprop.expand_monomials\n"
        "        super().build()\n"
    )
    newer, known = (record.steps[-1] for record in run(engines=["newer.py", "monoprop"], sizes=3, steps=4))
    assert (newer.terms, newer.value, newer.native_bytes) == (known.terms, known.value, None)


def test_install_hints_need_no_clone():
    hints = [engine.install for engine in runbench.engines()]
    assert all(hint and '".[' not in hint for hint in hints)
