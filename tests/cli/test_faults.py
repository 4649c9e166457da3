"""Each accident gives the right result or a clear message. RUNBENCH_SOAK_KILLS=200 runs the full soak."""

import os
import random
import resource
import signal
import subprocess
import time
import warnings
from collections import Counter
from pathlib import Path

import psutil
import pytest

from helpers import RUNBENCH, cli, lines, start, wait_until
from runbench.records.reading import read_own_file


def ladder(engine, *more):
    return (
        "scaling",
        "--engines",
        engine,
        "--sizes",
        "2x1",
        "3x1",
        "2",
        "--steps",
        4,
        "--no-plot",
        "-o",
        "out.jsonl",
        *more,
    )


def stored():
    with warnings.catch_warnings(action="ignore"):
        return read_own_file(Path("out.jsonl")) if Path("out.jsonl").exists() else []


def processes_here():
    here = str(Path.cwd())
    return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == here and p.pid != os.getpid()]


def in_own_mounts(script, *arguments):
    if subprocess.run("unshare -m mount -t tmpfs none /proc", shell=True, capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    command = ["unshare", "-m", "sh", "-c", script, "sh", *RUNBENCH, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.slow
def test_soak_killing_runbench_at_random_moments_loses_nothing(toy):
    draw, command = random.Random(0), ladder(f"{toy}:slow", "--repeats", 2)
    kills_left = int(os.environ.get("RUNBENCH_SOAK_KILLS", 6))
    while kills_left:
        Path("out.jsonl").unlink(missing_ok=True)
        finished = set()
        while kills_left and len(finished) < 6:
            process = start(*command)
            time.sleep(draw.uniform(0.1, 1.2))
            kills_left -= process.poll() is None
            process.send_signal(draw.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGINT]))
            process.wait()
            wait_until(lambda: not processes_here(), seconds=10)
            now = {record.attempt for record in stored() if record.status == "ok"}
            assert finished <= now
            finished = now
        cli(*command)
        final = [record for record in stored() if record.status != "interrupted"]
        assert list(Counter((record.id, record.status, len(record.steps)) for record in final).values()) == [1] * 6
        assert {record.status for record in final} == {"ok"}
        assert finished <= {record.attempt for record in final}
        assert not Path("out.jsonl.work").exists()


def test_a_file_that_cannot_grow_keeps_what_finished_and_resumes(toy):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    assert "finished points are kept" in cli(*ladder(toy), expect=1, preexec_fn=limit_files).stderr
    kept = [record.attempt for record in stored()]
    cli(*ladder(toy))
    finished = [record.attempt for record in stored() if record.status == "ok"]
    assert kept
    assert (finished[: len(kept)], len(finished)) == (kept, 3)


@pytest.mark.parametrize(
    ("script", "status", "message"),
    [
        ('mount -t tmpfs -o size=24k none disk && cd disk && "$@" --repeats 5', 1, "No space left on device"),
        ('mount -t tmpfs -o ro none disk && cd disk && "$@"', 2, "--output: cannot write beside"),
        ('mount -t tmpfs none /proc && "$@"', 2, "/proc is not mounted"),
    ],
    ids=["full disk", "read-only folder", "no proc"],
)
def test_a_hostile_system_gets_a_clear_message(toy, script, status, message):
    Path("disk").mkdir()
    result = in_own_mounts(script, *ladder(toy))
    assert (result.returncode, "Traceback" in result.stderr) == (status, False), result.stderr
    assert message in result.stderr


@pytest.mark.parametrize("content", [b"My thesis\n", b'{"name": "settings"}\n', b"\x89PNG\r\n\x1a\n\0", b"[1, 2]"])
def test_an_output_that_is_some_other_file_is_left_untouched(toy, content):
    Path("out.jsonl").write_bytes(content)
    assert "left untouched" in cli(*ladder(toy), expect=2).stderr
    assert Path("out.jsonl").read_bytes() == content
    assert [path.name for path in Path().iterdir()] == ["out.jsonl"]


def test_a_second_command_on_one_output_is_turned_away(toy):
    first = start(*ladder(f"{toy}:hang"))
    try:
        wait_until(lambda: list(Path().glob("*.work/*.journal")))
        assert "another runbench" in cli(*ladder(toy), expect=2).stderr
    finally:
        first.terminate()
    assert first.wait() == 128 + signal.SIGTERM
    assert [record["status"] for record in lines()] == ["interrupted"]


def test_a_closed_pipe_does_not_stop_the_campaign(toy):
    reader, writer = os.pipe()
    os.close(reader)
    status = subprocess.run([*RUNBENCH, *map(str, ladder(toy))], stdout=writer, stderr=writer).returncode
    os.close(writer)
    assert status == 128 + signal.SIGPIPE
    assert [record["status"] for record in lines()] == ["ok"] * 3


def test_a_folder_with_spaces_and_accents_works(toy):
    output = Path("mes résultats [v2]/é 1.2.jsonl")
    cli("depth", "--engines", toy, "--sizes", 2, "--steps", 2, "-o", output)
    assert output.with_suffix(".depth.pdf").exists()
    assert "1 done" in cli("status", output.parent).stdout


def test_a_report_never_overwrites_results(toy):
    cli(*ladder(toy))
    assert "never overwritten" in cli("report", "out.jsonl", "-o", "out.jsonl", expect=2).stderr
    assert len(lines()) == 3


def test_an_error_after_the_start_is_never_called_bad_input(toy):
    Path("out.scaling.pdf").mkdir()
    arguments = [argument for argument in ladder(toy) if argument != "--no-plot"]
    assert "Is a directory" in cli(*arguments, expect=1).stderr
    assert [record["status"] for record in lines()] == ["ok"] * 3


def test_an_output_that_is_taken_away_in_mid_run_exits_with_1(toy):
    assert "Is a directory" in cli(*ladder(f"{toy}:vandal"), expect=1).stderr
