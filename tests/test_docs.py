"""The manual's `sh` and `python` blocks are run. `console` blocks need a cluster, a build or the user's files."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import runbench
from helpers import ROOT, cli
from runbench.cli import app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.parametrize(
    "page", ["first-steps.md", "adding-an-engine.md", "noise-and-sweeps.md", "regression-checks.md"]
)
@pytest.mark.slow
def test_the_commands_run(page, toy):
    shutil.copy(Path(toy).with_name("dictionary_engine.py"), ".")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "monoprop_NUM_THREADS": "1",
    }
    result = subprocess.run(
        ["bash", "-ec", "".join(blocks(page, "sh"))], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert list(Path().rglob("*.jsonl"))


def test_the_model_example_runs():
    Path("ring.py").write_text(blocks("models.md", "python")[0])
    cli(*blocks("models.md", "sh")[0].split()[1:])
    assert [record.status for record in runbench.load("results/local")] == ["ok"] * 4
    assert len(list(Path("results/local").glob("*.sweep-*.png"))) == 2


def test_the_api_example_runs():
    exec(blocks("api.md", "python")[0], {})
    assert Path("ladder.png").exists()


@pytest.mark.filterwarnings("ignore:.*affinity mask")
def test_the_campaign_example_plans():
    Path("example.toml").write_text(blocks("commands.md", "toml")[0])
    assert {item.point.command for item in runbench.plan(runbench.read_campaign("example.toml"))} == {
        "scaling",
        "accuracy",
    }


def test_the_readmes_leaderboard_is_that_of_the_committed_results():
    tables = runbench.report(runbench.load(ROOT / "results/suite.jsonl"), "md", fragment=True).decode()
    assert tables.split("\n\n")[1] in (ROOT / "README.md").read_text()


def test_the_published_schema_is_the_codes():
    assert json.loads((ROOT / "docs/record.schema.json").read_text()) == runbench.json_schema()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    "name", [command.callback.__name__ for command in app.registered_commands if not command.hidden]
)
def test_every_commands_help_has_an_example(name):
    assert f"Example:\n    runbench {name}" in CliRunner().invoke(app, [name, "--help"]).output


def test_version_and_completion():
    assert re.fullmatch(r"runbench \d+\.\d+\.\d+\n", cli("--version", own_process=True).stdout)
    asked = {"_RUNBENCH_COMPLETE": "complete_bash", "COMP_WORDS": "runbench sca", "COMP_CWORD": "1"}
    assert cli(env=os.environ | asked).stdout.split() == ["scaling"]
