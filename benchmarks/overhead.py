"""What runbench adds to the bare engines.

Usage: python benchmarks/overhead.py [ladder] [points] [drivers] [questions] [progress]
"""

import random
import subprocess
import sys
from pathlib import Path

from timing import FOLDER, campaign, in_turns, show, wall

import runbench
from runbench.campaign.planner import first_points
from runbench.engines.catalog import Catalog
from runbench.problems.specifying import specify
from runbench.supervision.launcher import worker_command
from runbench.supervision.outcome import Limits
from runbench.supervision.supervisor import run_to_end
from runbench_drivers import Settings, wire
from runbench_drivers.protocol import RunJob

SIZES, ENGINES = ("6", "8", "10"), ("monoprop", "ppvm", "qiskit")
LADDER = ("scaling", "--sizes", *SIZES, "--steps", 15, "--engines", *ENGINES, "--threads", 1)
ONE_MONOPROP = ("--engines", "monoprop", "--threads", 1)
# Model, size, steps, threshold, threads.
DRIVER_CASES = (
    ("tfim", "7x5", 14, 1e-6, 1),
    ("tfim", "7x5", 14, 1e-6, 2),
    ("hubbard", "14", 9, 1e-8, 1),
    ("tfim", "5x4", 7, 1e-6, 1),
)
QUESTION_CASES = (
    ("tfim", "5x4", 14, 1e-6, {"noise": "depolarizing=0.005"}),
    ("xxz", "20", 9, 1e-5, {"noise": "gate1=0.001,gate2=0.002"}),
    ("tfim", "5x4", 12, 1e-6, {"noise": "damping=0.02"}),
    ("xxz", "24", 8, 1e-5, {"quantity": "autocorrelation"}),
    ("qaoa", "32", 1, 3e-4, {"quantity": "autocorrelation"}),
)


def bare(engine, model, size, steps, atol, threads=1, **asked):
    sweep = runbench.Sweep(model=model, sizes=size, steps=steps, engines=engine, **asked)
    (point,) = first_points(runbench.Campaign(sweeps=[sweep]), Catalog())
    path = FOLDER / f"{point.problem.hash}.json"
    path.write_text(wire.encode(point.problem.build()))
    settings = wire.encode(Settings(atol, None, point.problem.cutoff_kind, threads, 8 * 2**30))
    return [sys.executable, str(Path(__file__).with_name("bare.py").absolute()), engine, str(path), settings]


def stepping(record):
    return sum(step["wall_s"] for step in record["steps"])


def ladder():
    commands = [bare(engine, "tfim", size, 15, 1e-6) for size in SIZES for engine in ENGINES]
    plain, one, two = in_turns(
        3, lambda: sum(map(wall, commands)), lambda: campaign(*LADDER)[0], lambda: campaign(*LADDER, "--jobs", 2)[0]
    )
    show("Ladder over the bare engines", f"{one:.1f} s / {plain:.1f} s = {one / plain:.3f}", "at most 1.05")
    show("Ladder with one job over two", f"{one:.1f} s / {two:.1f} s = {one / two:.2f}", "at least 1.7")


def points():
    def trivial(count):
        return campaign("scaling", "--sizes", *(f"{n}x1" for n in range(2, 2 + count)), "--steps", 1, *ONE_MONOPROP)

    few, many = in_turns(5, lambda: trivial(1)[0], lambda: trivial(21)[0])
    show("Each further trivial monoprop point", f"{(many - few) / 20:.3f} s", "at most 0.16 s")

    def outside_steps(steps):
        seconds, (record,) = campaign("depth", "--sizes", "2x1", "--steps", steps, *ONE_MONOPROP)
        return seconds - stepping(record)

    few, many = in_turns(5, lambda: outside_steps(10), lambda: outside_steps(2010))
    show("Harness cost per step", f"{(many - few) / 2:.2f} ms", "at most 1.2 ms")
    baseline = campaign("depth", "--sizes", 6, "--steps", 1, *ONE_MONOPROP)[1][0]["baseline_rss_bytes"]
    show("monoprop's resident size before step 1", f"{baseline / 2**20:.1f} MiB", "at most 40 MiB")


def against_bare(engine, model, size, steps, atol, threads, target=1.02, **asked):
    """The best of each, in shuffled order: on a shared machine, medians differ by more than the target."""
    command, ours, plain = bare(str(engine), model, size, steps, atol, threads, **asked), [], []
    flags = ["--model", model, "--sizes", size, "--steps", steps, "--atol", atol, "--cutoff", "none"]
    flags += [f"--{name.replace('_', '-')}={value}" for name, value in asked.items()]
    for through_runbench in random.sample([True, False] * 11, 22):
        if through_runbench:
            ours.append(campaign("depth", *flags, "--engines", engine, "--threads", threads)[1][0])
        else:
            plain.append(float(subprocess.check_output(command, stderr=subprocess.DEVNULL)))
    best = min(ours, key=stepping)
    reading = sum(step["readout_s"] for step in best["steps"]) / stepping(best)
    what = f"Reported over bare: {engine}, {model} {size}, {', '.join(asked.values()) or f'{threads} thread(s)'}"
    show(what, f"{stepping(best) / min(plain):.3f} of {min(plain):.3f} s, {reading:.1%} reading", f"at most {target}")


def drivers():
    for model, size, steps, atol, threads in DRIVER_CASES:
        for engine in Catalog().choose([]):
            fits = specify(model, size).family in engine.families and (engine.threaded or threads == 1)
            if fits and not engine.missing and engine.truncation == "atol":
                against_bare(engine, model, size, steps, atol, threads)


def questions():
    """Noise and read-outs. The share of the time that reading takes shows whether its call is a quick one."""
    for model, size, steps, atol, asked in QUESTION_CASES:
        for engine in Catalog().choose([]):
            is_able = asked.get("quantity", "expectation") in engine.quantities
            is_able &= all(key.partition("=")[0] in engine.noises for key in asked.get("noise", "").split(",") if key)
            if is_able and not engine.missing and not engine.only_when_named and engine.truncation == "atol":
                against_bare(engine, model, size, steps, atol, 1, target=1.05, **asked)


def progress():
    """Layers of an Ising circuit as one step, cut into stretches as a user's circuit is, and whole."""
    for size, layers, atol in (("4x4", 30, 3e-5), ("8x6", 16, 1e-5)):
        problem = specify("tfim", size, 1).build()
        problem = problem._replace(gates=problem.gates * layers)
        for engine in Catalog().choose([]):
            if (
                not engine.missing
                and "pauli" in engine.families
                and engine.truncation == "atol"
                and engine.name != "propaq"
            ):
                cut_against_whole(engine, problem, atol, f"{size}, {len(problem.gates):,} gates")


def cut_against_whole(engine, problem, atol, what):
    job = RunJob(engine.source, engine.variant, problem, Settings(atol, None, "weight", 1, 8 * 2**30))
    seconds = {1: [], 50: []}
    for stretches in random.sample([*seconds] * 11, 22):
        outcome = run_to_end(worker_command(engine.python), job._replace(stretches=stretches), Limits(600, 8 * 2**30))
        seconds[stretches].append(outcome.steps[-1].wall_s)
    whole, cut = min(seconds[1]), min(seconds[50])
    show(f"In stretches over whole: {engine}, {what}", f"{cut / whole:.3f} of {whole:.3f} s", "at most 1.02")


if __name__ == "__main__":
    campaign("scaling", "--sizes", 2, "--steps", 1)  # the correctness check runs once and is then cached
    for part in (ladder, points, drivers, questions, progress):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
