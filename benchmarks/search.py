"""The search of `accuracy` against a ladder of thresholds, repeats included.

Usage: python benchmarks/search.py
"""

import json
import subprocess
from time import perf_counter

from timing import FOLDER, runbench, show, wall

LADDER = ("--atol", 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7)
PROBLEMS = (
    "--steps 15",
    "--sizes 5x3 --steps 10 --set hx=1.4 dt=0.06",
    "--sizes 14x1 --steps 12 --set dt=0.15 --target-error 3e-3",
    "--model hubbard --sizes 7 --steps 10 --cutoff none --set u=3",
    "--sizes 7x6 --steps 12",
)


def verdict(name, *options):
    """Seconds, and the quickest run that was credited."""
    output = FOLDER / f"{name}.jsonl"
    output.unlink(missing_ok=True)
    command = runbench("accuracy", *options, "--threads", 1, "--timeout", 20, "--no-plot", "--json", "-o", output)
    start = perf_counter()
    (answer,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["accuracy"]
    seconds = perf_counter() - start
    return seconds, min(cell["time_s"]["median"] for cell in answer["cheapest"].values() if cell)


if __name__ == "__main__":
    subprocess.run(runbench("verify"), capture_output=True)  # the correctness checks are then cached for both
    for number, problem in enumerate(PROBLEMS):
        one_run = ("--engines", "monoprop", "--atol", 0.5, "--budget", 5, "-o", "-")
        wall(runbench("accuracy", *problem.split(), *one_run))  # and so is an exact reference
        search_s, found = verdict(f"search-{number}", *problem.split())
        ladder_s, listed = verdict(f"ladder-{number}", *problem.split(), *LADDER)
        show(problem, f"{search_s:.1f} s / {ladder_s:.1f} s = {search_s / ladder_s:.2f}", "at most 0.5")
        show("  its quickest run over the ladder's", f"{found:.3f} s / {listed:.3f} s = {found / listed:.2f}")
