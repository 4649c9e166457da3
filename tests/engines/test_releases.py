import sys

import pytest

from helpers import cli, run
from runbench.engines.catalog import Catalog
from runbench.engines.spec import EngineSpec


@pytest.mark.slow
def test_a_pinned_release_and_a_developers_interpreter_run_beside_the_installed_build():
    spec = EngineSpec.parse("monoprop@0.9.0")
    assert "runbench setup --engines monoprop@0.9.0" in Catalog().find(spec).absence
    assert "every term matches" in cli("setup", "--engines", "monoprop@0.9.0").stderr
    old, own, installed = run(engines=["monoprop@0.9.0", f"monoprop@{sys.executable}", "monoprop"], sizes=3, steps=3)
    assert (old.engine, old.engine_version, old.status) == ("monoprop", "0.9.0", "ok")
    assert old.build_hash != own.build_hash == installed.build_hash
    assert old.steps[-1].terms == installed.steps[-1].terms
