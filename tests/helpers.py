import json
import subprocess
import sys
import time
from functools import cache
from itertools import count
from pathlib import Path

import psutil
import pytest

import runbench
from command_line import run_in_this_process
from runbench.engines.catalog import Catalog
from runbench.engines.spec import EngineSpec
from runbench.records.schema import Machine, Record, Step
from runbench.supervision.machine import usable_cores

ROOT = Path(__file__).parent.parent
MIB = 2**20
RUNBENCH = [sys.executable, "-m", "runbench"]
needs_two_cores = pytest.mark.skipif(len(usable_cores()) < 2, reason="needs two cores")

_attempts = count()


def shared(path):
    """Third-party reference data, which is no part of this repository."""
    found = ROOT.parent / "shared/reference" / path
    return found if found.exists() else pytest.skip(f"../shared/reference/{path} is absent")


@cache
def catalog():
    return Catalog()


def installed(name):
    engine = catalog().find(EngineSpec.parse(name))
    return pytest.skip(f"{name}: {engine.missing}") if engine.missing else engine


def cli(*arguments, expect=0, own_process=False, **options):
    """Run a command and check its exit status.

    It runs in this process, which is quicker, unless it has `own_process` or any option of `subprocess.run`.
    """
    words = list(map(str, arguments))
    if own_process or options:
        result = subprocess.run([*RUNBENCH, *words], capture_output=True, text=True, timeout=300, **options)
    else:
        result = run_in_this_process(words)
    assert result.returncode == expect, result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    return result


def start(*arguments):
    return subprocess.Popen([*RUNBENCH, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def campaign(output="out.jsonl", jobs=1, retry=False, **options):
    sweep = runbench.Sweep(**{"threads": 1} | options)
    return runbench.Campaign(sweeps=[sweep], output=output, jobs=jobs, retry=retry)


def run(**options):
    return runbench.run(campaign(**options))


def lines(path="out.jsonl"):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def write(path, records):
    Path(path).write_text("".join(record.line() for record in records))
    return path


def qasm_file(body, name="c.qasm"):
    """An OpenQASM 2 circuit on three qubits."""
    Path(name).write_text(f'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[3];\n{body}\n')
    return name


def wait_until(condition, seconds=60, interval=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(interval)
    return result


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def made_up(engine="monoprop", side=6, seconds=1.0, steps=4, value=0.5, terms=1000, memory=100 * MIB, **fields):
    """A record for testing analysis, whose steps each take a quarter of `seconds`."""
    values = value if isinstance(value, list) else [value] * steps
    step = {"wall_s": seconds / 4, "cpu_s": seconds / 4, "terms": terms, "peak_rss_bytes": memory}
    fields = {"atol": 1e-6, "threads": 1, "repeat": 0, "status": "ok", "model": "tfim", "run_id": "run"} | fields
    identity = [
        engine,
        side,
        *(fields.get(name) for name in ("atol", "threads", "repeat", "label", "model", "operation")),
    ]
    defaults = {
        "id": repr(identity),
        "attempt": str(next(_attempts)),
        "size": f"{side}x{side}",
        "num_qubits": side * side,
        "requested_steps": 4,
        "engine_version": "1.0",
        "rule": engine,
        "memory_exact": True,
        "process_memory_exact": True,
        "process_peak_rss_bytes": memory,
        "baseline_rss_bytes": 30 * MIB,
        "timeout_s": 300,
        "command": "scaling",
        "runbench_version": "0.1.0",
        "machine": Machine(key="test machine"),
        "steps": [Step(step=number, value=values[number - 1], **step) for number in range(1, steps + 1)],
    }
    return Record(engine=engine, **defaults | fields)
