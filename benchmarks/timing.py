"""What the benchmark scripts share. Rivals take turns, so that drift hits them alike."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

SCRATCH = tempfile.TemporaryDirectory(prefix="runbench-benchmark-")
FOLDER = Path(os.environ.get("BENCHMARK_OUTPUT") or SCRATCH.name)  # set it to keep the records


def runbench(*arguments):
    return [str(Path(sys.executable).with_name("runbench")), *map(str, arguments)]


def wall(command):
    start = perf_counter()
    subprocess.run(command, check=True, capture_output=True, cwd=FOLDER)
    return perf_counter() - start


def campaign(*arguments):
    """Wall seconds of a fresh campaign, and its records."""
    output = FOLDER / "fresh.jsonl"
    output.unlink(missing_ok=True)
    seconds = wall(runbench(*arguments, "--no-plot", "-o", output))
    records = [json.loads(line) for line in output.read_text().splitlines()]
    assert all(record["status"] == "ok" for record in records)
    return seconds, records


def in_turns(rounds, *measurements):
    """The median of each measurement."""
    samples = [[measure() for measure in measurements] for _ in range(rounds)]
    return [median(column) for column in zip(*samples, strict=True)]


def show(what, figure, target=""):
    print(f"{what:<62} {figure:>34}  {target}", flush=True)
