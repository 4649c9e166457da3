"""The orchestrator never imports an engine, and the worker nothing but the standard library and its engine."""

import json
import subprocess
import sys
from pathlib import Path

from runbench.problems.specifying import specify
from runbench.supervision.launcher import worker_command
from runbench_drivers import Settings, wire
from runbench_drivers.protocol import RunJob

ENGINES = {"monoprop", "ppvm", "pauli_prop", "paulistrings", "propaq", "juliacall", "cuquantum", "cupy"}


def imported_by(program):
    ending = "\nimport sys; print(*{name.partition('.')[0] for name in sys.modules})"
    return set(subprocess.check_output([sys.executable, "-c", program + ending], text=True).split())


def test_running_and_reporting_import_no_engine():
    program = (
        "import runbench\n"
        "records = runbench.run(runbench.Campaign(sweeps=[runbench.Sweep(sizes=2, steps=1, threads=1)]))\n"
        "assert {record.status for record in records} == {'ok'}\n"
        "runbench.report(records)"
    )
    assert imported_by(program).isdisjoint(ENGINES | {"qiskit", "matplotlib"})


def test_help_imports_nothing_heavy():
    assert imported_by("import runbench.cli").isdisjoint({"numpy", "pydantic", "psutil", "rich"})


def test_the_worker_runs_without_any_site_packages(toy):
    job = RunJob(toy, None, specify("tfim", "2", 1).build(), Settings(0, None, "weight", 1, 2**30))
    Path("job.json").write_text(wire.encode(job))
    python, launch = worker_command(sys.executable)
    events = subprocess.check_output([python, "-S", launch, "job.json"], text=True).splitlines()
    assert [json.loads(event)["type"] for event in events] == ["Ready", "Stepped", "Done"]
