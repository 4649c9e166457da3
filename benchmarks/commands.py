"""Every command and the API, on a small input and on ten times as much. Usage: python benchmarks/commands.py"""

import json
import random
import subprocess
import sys
from time import perf_counter

from timing import FOLDER, campaign, in_turns, runbench, show, wall

import runbench as api

EMPTY_TYPER = "import typer\napp = typer.Typer()\napp.command('a')(lambda: 0)\napp.command('b')(lambda: 0)\napp()"
# Runs a script, and says at its exit how much memory it took.
WITH_PEAK = (
    "import atexit, runpy, sys\n"
    "atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0], file=sys.stderr))\n"
    "sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
)


def sweep(points):
    sizes = [f"{width}x2" for width in range(2, 2 + points // 20)]
    return api.Sweep(sizes=sizes, steps=20, engines=["monoprop", "qiskit"], threads=1, repeats=10)


def flags(points):
    each = sweep(points)
    return "scaling", "--sizes", *each.sizes, "--steps", 20, "--engines", *each.engines, "--threads", 1, "--repeats", 10


def result_file(points, name="results"):
    """One measured record per engine, copied to every point of the sweep with jittered times."""
    path = FOLDER / f"{name}-{points}.jsonl"
    if not path.exists():
        measured = campaign("scaling", "--sizes", "2", "--steps", 20, "--engines", "monoprop,qiskit", "--threads", 1)[1]
        templates, draw = {record["engine"]: record for record in measured}, random.Random(name)
        with path.open("w") as file:
            for planned in api.plan(api.Campaign(sweeps=[sweep(points)], output=FOLDER / "none.jsonl")):
                point, record = planned.point, templates[planned.engine.name]
                steps = [step | {"wall_s": 1e-3 * draw.uniform(1, 1.02)} for step in record["steps"]]
                own = point.work() | {"id": point.id}
                print(json.dumps(record | own | {"repeat": point.repeat, "steps": steps}), file=file)
    return path


def cost(arguments):
    start = perf_counter()
    result = subprocess.run([sys.executable, "-c", WITH_PEAK, *runbench(*arguments)], capture_output=True, cwd=FOLDER)
    assert result.returncode == 0, result.stderr
    return perf_counter() - start, int(result.stderr.split()[-1]) / 1024


def growth(what, large, arguments):
    (small_s, small_mib), (large_s, large_mib) = cost(arguments(large // 10)), cost(arguments(large))
    figure = f"{large_s:.2f} s ({large_s / small_s:.1f}×), {large_mib:.0f} MiB ({large_mib / small_mib:.1f}×)"
    show(f"{what.format(f'{large:,}')}, over a tenth", figure, "at most 12×")


def seconds(call):
    start = perf_counter()
    call()
    return perf_counter() - start


def main():
    empty, ours = in_turns(
        15, lambda: wall([sys.executable, "-c", EMPTY_TYPER, "--help"]), lambda: wall(runbench("--help"))
    )
    show("--help over an empty Typer program", f"{ours:.3f} s / {empty:.3f} s = {ours / empty:.2f}", "at most 1.5")
    path = result_file(10_000)
    plain, loaded = in_turns(
        5,
        lambda: seconds(lambda: [json.loads(line) for line in path.read_bytes().splitlines()]),
        lambda: seconds(lambda: api.load(path)),
    )
    show(
        "load() of 10,000 records over json.loads",
        f"{loaded:.2f} s / {plain:.2f} s = {loaded / plain:.2f}",
        "at most 3",
    )
    records = api.load(path)
    show("rows() of 10,000 records", f"{seconds(lambda: api.rows(records)):.2f} s")
    for command in (
        ["engines"],
        ["verify"],
        ["scaling", "--quick"],
        ["depth", "--quick"],
        ["accuracy", "--quick"],
        ["ops", "--quick"],
    ):
        show(" ".join(command), f"{wall(runbench(*command)):.2f} s")

    growth("Planning {} points", 10_000, lambda n: (*flags(n), "--dry-run"))
    growth(
        "Writing SLURM scripts for {} points",
        10_000,
        lambda n: (*flags(n), "--slurm", "cluster", "--dry-run", "-o", f"slurm-{n}"),
    )
    growth("Resuming {} points", 10_000, lambda n: (*flags(n), "--no-plot", "-o", result_file(n)))
    growth("status of {} records", 10_000, lambda n: ("status", result_file(n)))
    for form in ("table", "md", "latex", "json", "bmf", "csv", "parquet", "html"):
        growth(
            f"report as {form} of {{}} records",
            10_000,
            lambda n, form=form: ("report", result_file(n), "--format", form, "-o", "report"),
        )
    growth("plot all of {} records", 10_000, lambda n: ("plot", "all", result_file(n)))
    growth("compare of {} records a side", 10_000, lambda n: ("compare", result_file(n), result_file(n, "again")))


if __name__ == "__main__":
    main()
