"""When records are sent, and what a mirror holds, on stores that need no server."""

import json
import threading
from pathlib import Path

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

import runbench
from helpers import campaign, cli, made_up, needs_two_cores, write
from runbench.remote import mirror


def mirrored(url, jobs=1, **options):
    options = {"engines": "monoprop", "sizes": ["2x1", "2", "3x2"], "steps": 2} | options
    return runbench.Campaign(sweeps=campaign(**options).sweeps, output="out.jsonl", mirror=url, jobs=jobs)


class Watched(MemoryFileSystem):
    protocol = "watched"
    before_write = staticmethod(lambda: None)

    def pipe_file(self, path, value, **options):
        if value:
            self.before_write()
        super().pipe_file(path, value, **options)


@pytest.fixture
def watched(tmp_path):
    fsspec.register_implementation("watched", Watched, clobber=True)
    return f"watched://{tmp_path.name}"


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=needs_two_cores)])
def test_nothing_is_sent_while_an_engine_runs(watched, monkeypatch, jobs):
    engines_running = []
    journals = lambda: engines_running.append(len(list(Path().rglob("*.journal"))))  # noqa: E731
    monkeypatch.setattr(Watched, "before_write", staticmethod(journals))
    runbench.run(mirrored(watched, jobs))
    assert engines_running == [0, 0, 0]


def test_a_store_that_hangs_holds_up_no_point(watched, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(Watched, "before_write", staticmethod(release.wait))
    monkeypatch.setattr(mirror, "_PATIENCE_S", 0.2)
    with pytest.warns(UserWarning, match="3 records may be missing"):
        records = runbench.run(mirrored(watched))
    release.set()
    assert [record.status for record in records] == ["ok"] * 3


def test_a_new_target_and_a_torn_object_are_put_right():
    search = {"command": "accuracy", "sizes": 2, "atol": 1e-6}
    runbench.run(mirrored("copy", **search))
    runbench.run(mirrored("copy", target_error=0.25, **search))
    (copy,) = Path("copy").iterdir()
    assert json.loads(copy.read_text())["target_error"] == 0.25
    copy.write_text(copy.read_text()[:100])
    runbench.run(mirrored("copy", target_error=0.25, **search))
    assert runbench.load(f"file://{Path.cwd()}/copy") == runbench.load("out.jsonl")


def test_a_url_may_name_one_file_and_an_empty_one_is_said_to_be():
    write("one.jsonl", [made_up()])
    assert runbench.load(f"file://{Path.cwd()}/one.jsonl") == runbench.load("one.jsonl")
    assert "no records" in cli("report", "memory://nothing", expect=2).stderr


@pytest.mark.parametrize("url", ["s3://name:hunter22@bucket/runs", "s3://bucket/runs?secret=hunter22"])
def test_a_url_with_a_credential_is_refused_without_being_repeated(url):
    for command in (["depth", "--mirror", url], ["report", url]):
        message = cli(*command, expect=2).stderr
        assert ("environment" in message, "hunter22" in message) == (True, False)


def test_a_campaign_file_names_its_mirror_from_its_own_folder():
    Path("study").mkdir()
    Path("study/c.toml").write_text('mirror = "copy"\n')
    assert runbench.read_campaign("study/c.toml").mirror == f"file://{Path.cwd()}/study/copy"


@pytest.mark.parametrize(
    "command", [["depth"], ["report", "one.jsonl", "--format", "md"], ["plot", "all", "one.jsonl"]]
)
def test_a_url_is_not_taken_for_a_local_output(command):
    write("one.jsonl", [made_up()])
    assert "--mirror copies records" in cli(*command, "-o", "s3://bucket/runs", expect=2).stderr
    assert not Path("s3:").exists()
