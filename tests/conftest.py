import compileall
import os
import re
import shutil
from contextlib import suppress
from unittest import mock

import pytest
from hypothesis import settings

from helpers import ROOT
from runbench.engines import catalog
from runbench.garbage import collect_rarely
from runbench_drivers.engines import BUILT_IN

pytest_plugins = ["expected_skips"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure():
    """Compile the checkout, which under PYTHONDONTWRITEBYTECODE every worker and command would do again."""
    collect_rarely()
    for folder in ("src", "drivers"):
        compileall.compile_dir(ROOT / folder, quiet=1)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory, worker_id):
    """Give the tests a cache of their own, which still finds Julia engines that were set up.

    Parallel workers share it, so that each correctness check runs once.
    """
    from runbench_drivers.places import cache_folder

    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "cache"
    folder.mkdir(exist_ok=True)
    if (cache_folder() / "julia").exists():
        with suppress(FileExistsError):
            (folder / "julia").symlink_to(cache_folder() / "julia")
    os.environ["RUNBENCH_CACHE"] = str(folder)
    for name in [name for name in os.environ if name.startswith("SLURM_") or name.endswith("_NUM_THREADS")]:
        del os.environ[name]


@pytest.fixture(scope="session", autouse=True)
def engines_described_once(toy):
    """Hash each engine that no test changes only once, since hashing them all takes most of a second.

    Tests do change the Julia engines' set-up, other interpreters and their own drivers, so those are described afresh.
    """
    unchanging = {toy, *(name for name in BUILT_IN if not name.startswith("julia"))}
    describe, descriptions = catalog._drivers, {}

    def remembered(spec, source, python):
        if spec.pin or spec.name not in unchanging:
            return describe(spec, source, python)
        if source not in descriptions:
            descriptions[source] = describe(spec, source, python)
        return descriptions[source]

    with mock.patch.object(catalog, "_drivers", remembered):
        yield


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """The path of a copy of toy_engine.py, beside the example engine as the manual prints it."""
    folder = tmp_path_factory.mktemp("engines")
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/adding-an-engine.md").read_text(), re.DOTALL)[1]
    (folder / "dictionary_engine.py").write_text(example)
    return str(shutil.copy(ROOT / "tests/toy_engine.py", folder / "toy.py"))


@pytest.fixture
def on_loopback(monkeypatch):
    """For MPICH. Its other transport, UCX, now and then fails to start on a busy machine."""
    settings = {"HYDRA_IFACE": "lo", "MPIR_CVAR_CH4_NETMOD": "ofi", "FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo"}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
