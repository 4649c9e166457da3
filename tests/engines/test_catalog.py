import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import cli
from runbench.engines.catalog import Catalog
from runbench.engines.spec import EngineSpec
from runbench.errors import BadInput


def test_another_packages_entry_point_adds_an_engine(toy):
    Path("site/plug-1.0.dist-info").mkdir(parents=True)
    Path("site/plug-1.0.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: plug\nVersion: 1.0\n")
    Path("site/plug-1.0.dist-info/entry_points.txt").write_text("[runbench.engines]\ndictionary = dictionary_engine\n")
    shutil.copy(Path(toy).with_name("dictionary_engine.py"), "site")
    environment = os.environ | {"PYTHONPATH": str(Path("site").absolute())}
    plan = json.loads(cli("depth", "--dry-run", "--json", env=environment).stdout)
    assert "dictionary" in [point["engine"] for point in plan["points"]]
    assert "every term matches" in cli("verify", "--engines", "dictionary", env=environment).stdout


@given(st.from_regex(r"[a-z]{1,6}(:[a-z]{1,4})?(@(\d\.\d|/[a-z:]{1,5}/python))?", fullmatch=True))
def test_an_engine_spec_prints_as_it_was_typed(text):
    assert str(EngineSpec.parse(text)) == text


def test_the_unrun_gpu_variant_is_marked_and_is_not_the_default():
    assert Catalog(probe_gpus=False).find(EngineSpec.parse("cupauliprop"), stepped=True).variant is None
    listing = " ".join(cli("engines", "--engines", "cupauliprop").stdout.split())
    assert "cupauliprop:bindings: this variant has not yet been run" in listing


@pytest.mark.parametrize(("package", "name"), [("pauli_prop", "qiskit"), ("bloqade-ppvm", "ppvm")])
def test_an_engine_that_is_named_by_its_package_gets_a_hint(package, name):
    with pytest.raises(BadInput, match=f"is named '{name}' here"):
        Catalog().choose([package])
