"""Set-up against a stand-in for Julia, which answers as Julia would and notes how it was called."""

import json
import sys
from pathlib import Path

import pytest

import runbench
from helpers import cli
from runbench.engines import catalog, julia_setup
from runbench.errors import BadInput, BadOption, RunbenchWarning
from runbench.verification import correctness
from runbench_drivers.driver import Unavailable
from runbench_drivers.julia import project

JULIACALL = "0.9.34"
STAND_IN = """
import json, os, sys
from pathlib import Path

here = Path(__file__).parent
facts = json.loads((here / "facts.json").read_text())
options, (script, *packages) = sys.argv[1 : sys.argv.index("-e")], sys.argv[sys.argv.index("-e") + 1 :]
with (here / "calls.jsonl").open("a") as calls:
    print(json.dumps({"script": script, "options": options, "target": os.environ.get("JULIA_CPU_TARGET")}), file=calls)
if "--cpu-target=generic" in options and not facts["portable"]:
    sys.exit(1)
if "BINDIR" in script:
    print(__file__, facts["julia"], sep="\\0", end="")
if "instantiate" in script and any(facts["broken"] in option for option in options):
    sys.exit(1)
if "TOML.print" in script:
    print(f'depots = []\\nmanifest = "{__file__}"')
    for name in packages:
        if facts[name]:
            print(f'[{name}]\\nversion = "{facts[name]}"\\nsource = "{here}"')
"""


class StandIn:
    def __init__(self, folder):
        self.folder, self.path = folder, folder / "julia"
        self.path.write_text(f"#!{sys.executable}{STAND_IN}")
        self.path.chmod(0o755)
        self.answers()

    def answers(self, **facts):
        versions = {"PauliPropagation": "0.9.0", "MajoranaPropagation": "0.5.0", "PythonCall": JULIACALL}
        usual = {"julia": "1.12.5", "portable": True, "broken": "no engine"}
        (self.folder / "facts.json").write_text(json.dumps(versions | usual | facts))

    def calls(self, word):
        calls = map(json.loads, (self.folder / "calls.jsonl").read_text().splitlines())
        return [call for call in calls if word in call["script"]]


@pytest.fixture
def julia(tmp_path, monkeypatch):
    stand_in = StandIn(tmp_path)
    monkeypatch.setenv("RUNBENCH_JULIA", str(stand_in.path))
    monkeypatch.setenv("RUNBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("JULIA_CPU_TARGET", raising=False)
    monkeypatch.setattr(julia_setup.platform, "machine", lambda: "x86_64")
    for module in (julia_setup, project):
        monkeypatch.setattr(module, "juliacall_version", lambda: JULIACALL)
    monkeypatch.setattr(correctness, "check", lambda *_, **__: correctness.Verdict("ok", "passed"))
    return stand_in


@pytest.fixture
def own_project(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/Project.toml").touch()
    return tmp_path / "own"


@pytest.fixture
def nothing_is_installed(monkeypatch):
    monkeypatch.setattr(catalog, "install_release", lambda *_: pytest.fail("a release was installed"))
    yield
    assert not project.marker_path("juliapp").exists()


def statuses(results):
    return {result.engine: result.status for result in results}


@pytest.mark.parametrize(
    ("version", "option"), [("1.10.4", "4"), ("1.11.9", "4"), ("1.12.0-rc1", "4,0"), ("1.13.1", "4,0")]
)
def test_each_julia_gets_the_thread_option_that_it_understands(julia, version, option):
    julia.answers(julia=version)
    julia_setup.set_up_julia("juliapp")
    assert project.thread_option(project.read_marker("juliapp").julia_version, 4) == option


def test_a_marker_of_the_previous_release_asks_for_setup(julia):
    julia_setup.set_up_julia("juliapp")
    marker = project.read_marker("juliapp")._asdict()
    del marker["julia_version"], marker["cpu_target"]
    project.marker_path("juliapp").write_text(json.dumps(marker))
    with pytest.raises(Unavailable, match="not set up for this version of runbench"):
        project.read_marker("juliapp")


@pytest.mark.parametrize("version", ["0.8.0", "0.8.2", "0.9.0"])
def test_juliapp_adopts_each_supported_release(julia, own_project, version):
    julia.answers(PauliPropagation=version)
    julia_setup.set_up_julia("juliapp", own_project)
    assert project.read_marker("juliapp").version == version


def test_packages_are_precompiled_for_many_cpus_and_a_run_keeps_to_that(julia):
    julia_setup.set_up_julia("juliapp")
    (call,) = julia.calls("compilecache")
    assert call["target"].startswith("generic;sandybridge")
    assert "--cpu-target=generic" in call["options"]
    assert project.read_marker("juliapp").cpu_target == call["target"]


def test_the_users_cpu_target_is_kept(julia, monkeypatch):
    monkeypatch.setenv("JULIA_CPU_TARGET", "haswell,-rdrnd;znver3,clone_all")
    julia_setup.set_up_julia("juliapp")
    (call,) = julia.calls("compilecache")
    assert call["target"] == "haswell,-rdrnd;znver3,clone_all"
    assert "--cpu-target=haswell" in call["options"]


def test_a_julia_that_serves_one_cpu_is_set_up_with_a_warning(julia):
    julia.answers(portable=False)
    with pytest.warns(RunbenchWarning, match="this CPU only"):
        julia_setup.set_up_julia("juliapp")
    assert project.read_marker("juliapp").cpu_target == "native"


@pytest.mark.parametrize(("broken", "other"), [("juliapp", "juliamp"), ("juliamp", "juliapp")])
def test_a_julia_engine_that_fails_to_install_stops_no_other(julia, broken, other):
    julia.answers(broken=f"/{broken}-")
    results = runbench.setup([broken, other, "monoprop"])
    assert statuses(results).items() >= {broken: "error", other: "ok", "monoprop": "ok"}.items()
    (failure,) = [result for result in results if result.status != "ok"]
    assert "Julia could not install" in failure.detail


def test_a_julia_too_old_for_one_engine_serves_the_other(julia):
    julia.answers(julia="1.10.4")
    failure, *others = runbench.setup(["juliamp", "juliapp"])
    assert "juliamp needs Julia 1.11 or later, not 1.10.4" in failure.detail
    assert statuses(others) == {"juliapp": "ok", "juliapp:fused": "ok"}


def test_failures_to_install_exit_with_1_and_the_rest_go_on(tmp_path, monkeypatch):
    monkeypatch.setenv("RUNBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("RUNBENCH_JULIA", str(tmp_path / "absent"))
    monkeypatch.setenv("UV_OFFLINE", "1")
    messages = cli("setup", "--engines", "juliapp", "monoprop@0.0.1", "monoprop", expect=1).stderr
    assert "juliapp, installation: error" in messages
    assert "monoprop@0.0.1, installation: error: uv cannot install monoprop 0.0.1" in messages
    assert "every term matches" in messages


@pytest.mark.parametrize("bad", ["monoprp", "juliapp:fussed", "juliamp@0.5.0"])
def test_a_bad_name_stops_setup_before_anything_is_installed(julia, nothing_is_installed, bad):
    with pytest.raises(BadInput):
        runbench.setup(["monoprop@0.9.0", "juliapp", bad])


def test_a_folder_that_is_no_project_stops_setup(julia, nothing_is_installed):
    with pytest.raises(BadOption, match="not a Julia project"):
        runbench.setup(["monoprop@0.9.0", "juliapp"], Path("absent"))


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"PauliPropagation": None}, "lacks PauliPropagation"),
        ({"PauliPropagation": "0.7.3"}, "needs 0.8 or later"),
        ({"PythonCall": "0.9.1"}, "must equal juliacall's"),
    ],
)
def test_an_unfit_project_stops_setup_before_precompiling(julia, own_project, nothing_is_installed, facts, message):
    julia.answers(**facts)
    with pytest.raises(BadOption, match=message):
        runbench.setup(["monoprop@0.9.0", "juliapp"], own_project)
    assert not julia.calls("compilecache")
