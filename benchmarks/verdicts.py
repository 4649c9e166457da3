"""Whether `accuracy` can be trusted where it has no exact reference.

Usage: python benchmarks/verdicts.py FOLDER [NAME…]

FOLDER holds cases.json: each problem's name, its options, and its exact value after every step. runbench sees only
the options.
"""

import json
import subprocess
import sys
from pathlib import Path
from time import perf_counter

from timing import FOLDER, runbench, show

TARGETS = (1e-2, 1e-3)
LIMITS = ("--budget", 60, "--memory-limit", "4G")


def true_error(record, exact):
    return max(abs(step["value"] - exact[step["step"] - 1]) for step in record["steps"])


def credited_records(report):
    (answer,) = report["accuracy"]
    for cell in filter(None, answer["cheapest"].values()):
        for record in report["records"]:
            if all(record[key] == cell[key] for key in ("engine", "variant", "atol", "bond_dimension", "purpose")):
                yield record


def ask(folder, case, target):
    """Whether it was decided, and whether falsely."""
    output = FOLDER / f"{case['name']}-{target}.jsonl"
    command = runbench("accuracy", *case["options"], "--target-error", target, *LIMITS, "--json", "--no-plot")
    start = perf_counter()
    report = json.loads(subprocess.run([*command, "-o", output], cwd=folder, capture_output=True, check=True).stdout)
    seconds = perf_counter() - start
    (answer,) = report["accuracy"]
    errors = [true_error(record, case["values"]) for record in credited_records(report) if record["status"] == "ok"]
    is_false = any(error > target for error in errors)
    reference = "no reference"
    if answer["reference_values"]:
        off = max(abs(value - case["values"][int(step) - 1]) for step, value in answer["reference_values"].items())
        reference = f"{answer['reference']} ±{answer['uncertainty']:.1e}, truly {off:.1e} off"
    credited = sum(map(bool, answer["cheapest"].values()))
    outcome = "FALSE" if is_false else f"{credited} credited" if answer["decided"] else "undecided"
    show(f"{case['name']} at {target:g}: {reference}", f"{outcome}, {seconds:.0f} s")
    return answer["decided"], is_false


if __name__ == "__main__":
    folder, names = Path(sys.argv[1]), sys.argv[2:]
    cases = [case for case in json.loads((folder / "cases.json").read_text()) if case["name"] in names or not names]
    outcomes = [ask(folder, case, target) for case in cases for target in TARGETS]
    show("Questions decided", f"{sum(decided for decided, _ in outcomes)} of {len(outcomes)}", "at least 18 of 24")
    show("Questions on which a credited run truly misses", str(sum(is_false for _, is_false in outcomes)), "none")
