"""Mirroring to a real S3 server, and reading from it."""

import os
import subprocess
from pathlib import Path

import pytest

import runbench
from helpers import RUNBENCH, cli, lines, made_up, wait_until, write
from s3_server import PASSWORD, USER, S3Server

pytestmark = pytest.mark.slow
POINTS = ("--steps", "4", "--threads", "1", "--no-plot")


@pytest.fixture(scope="module")
def stopped_server(tmp_path_factory):
    server = S3Server(tmp_path_factory.mktemp("s3"))
    yield server
    server.kill()


@pytest.fixture
def server(stopped_server, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    for name, value in stopped_server.environment().items():
        monkeypatch.setenv(name, value)
    stopped_server.start()
    return stopped_server


@pytest.fixture
def url(server, tmp_path):
    return f"s3://bucket/{tmp_path.name}/mes résultats"


def ladder(url, engines, output="out.jsonl"):
    return ["scaling", "--engines", *engines, "--sizes", "2x1", "2", *POINTS, "--mirror", url, "-o", output]


def attempts(*places):
    return sorted(record.attempt for record in runbench.load(*places))


def test_two_commands_share_a_prefix_and_it_reads_as_their_files_do(server, url):
    commands = [ladder(url, [engine], f"{engine}.jsonl") for engine in ("monoprop", "ppvm")]
    running = [subprocess.Popen([*RUNBENCH, *command], stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in running] == [0, 0]
    files = ("monoprop.jsonl", "ppvm.jsonl")
    assert len(server.client().ls(url)) == 4
    assert cli("report", url, "--format", "md").stdout == cli("report", *files, "--format", "md").stdout
    assert runbench.report(runbench.load(url), "json") == runbench.report(runbench.load(*files), "json")
    cli("plot", "scaling", url, "-o", "figures")
    assert Path("figures/scaling.png").exists()
    sides = ("--baseline", "ppvm", "--candidate", "monoprop", "--json")
    assert cli("compare", url, *sides, expect=1).stdout == cli("compare", *reversed(files), *sides, expect=1).stdout
    everything = b"".join([*server.client().cat(f"{url}/*").values(), *(Path(name).read_bytes() for name in files)])
    assert (USER.encode() in everything, PASSWORD.encode() in everything) == (False, False)


def test_a_server_that_dies_in_mid_campaign_loses_nothing(server, url, toy):
    hold = Path(toy).with_name("hold")
    hold.touch()
    command = ladder(url, [toy, f"{toy}:held"])
    process = subprocess.Popen([*RUNBENCH, *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    try:
        wait_until(lambda: Path("out.jsonl").exists() and lines())
        server.kill()
    finally:
        hold.unlink()
    assert "the same command sends them" in " ".join(process.communicate()[1].split())
    assert (process.returncode, [record["status"] for record in lines()]) == (0, ["ok"] * 4)
    server.start()
    assert len(server.client().find(url)) < 4
    cli(*command)
    assert (len(lines()), attempts(url)) == (4, attempts("out.jsonl"))


def test_a_server_that_comes_back_in_mid_campaign_gets_everything(server, url, toy):
    hold = Path(toy).with_name("hold")
    hold.touch()
    server.kill()
    process = subprocess.Popen([*RUNBENCH, *ladder(url, [toy, f"{toy}:held"])], stdout=subprocess.DEVNULL)
    try:
        wait_until(lambda: Path("out.jsonl").exists() and lines())
        server.start()
    finally:
        hold.unlink()
    assert (process.wait(), len(lines()), attempts(url)) == (0, 4, attempts("out.jsonl"))


@pytest.mark.parametrize(
    ("change", "bucket"),
    [
        ({"AWS_SECRET_ACCESS_KEY": "another-password"}, "bucket"),
        ({"AWS_ACCESS_KEY_ID": "nobody-at-all"}, "bucket"),
        ({}, "absent"),
    ],
)
def test_a_store_that_refuses_us_stops_the_command_before_anything_is_measured(server, change, bucket):
    result = cli(*ladder(f"s3://{bucket}/runs", ["ppvm"]), expect=2, env=os.environ | change)
    assert "refuses records" in result.stderr
    assert not any(secret in result.stderr for secret in (PASSWORD, *change.values()))
    assert not Path("out.jsonl").exists()


def test_a_listing_of_more_than_a_thousand_objects_is_read_whole_and_not_sent_again(server, url):
    records = [made_up(repeat=repeat) for repeat in range(1100)]
    write("out.jsonl", records)
    cli(*ladder(url, ["ppvm"]))
    written = {entry["name"]: entry["LastModified"] for entry in server.client().ls(url, detail=True)}
    assert (len(written), attempts(url)) == (1102, attempts("out.jsonl"))
    cli(*ladder(url, ["ppvm"]))
    assert {entry["name"]: entry["LastModified"] for entry in server.client().ls(url, detail=True)} == written
