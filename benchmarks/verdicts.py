"""Whether `accuracy` can be trusted on problems whose true values it is not told.

Usage: python benchmarks/verdicts.py CASES.json [NAME…]

Each case has a name, its options, and its true value after every step. It may also have a `target`, and the `accuracy`
of those values. runbench sees only the options, whose files lie beside CASES.json.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from time import perf_counter

from timing import FOLDER, runbench, show

TARGETS = (1e-2, 1e-3)
LIMITS = ("--budget", 60, "--memory-limit", "4G")
ROUNDING = 1e-11


def credited_values(report):
    """The values by step of each run that is credited."""
    (answer,) = report["accuracy"]
    for run in filter(None, answer["cheapest"].values()):
        for record in report["records"]:
            if all(record[key] == run[key] for key in ("engine", "variant", "atol", "bond_dimension", "purpose")):
                yield {step["step"]: step["value"] for step in record["steps"]}


def ask(folder, case, target):
    """Return the outcome: decided, provisional, undecided, or FALSE."""

    def true_error(values):
        errors = [abs(value - case["values"][int(step) - 1]) for step, value in values.items()]
        return max(errors, default=0.0) - case.get("accuracy", ROUNDING)

    output = FOLDER / f"{case['name']}-{target}.jsonl"
    command = runbench("accuracy", *case["options"], "--target-error", target, *LIMITS, "--json", "--no-plot")
    start = perf_counter()
    report = json.loads(subprocess.run([*command, "-o", output], cwd=folder, capture_output=True, check=True).stdout)
    seconds = perf_counter() - start
    (answer,) = report["accuracy"]
    off = true_error(answer["reference_values"] or {})
    outcome = "decided" if answer["decided"] else answer["status"]
    reference = answer["source"]
    if answer["uncertainty"] is not None:
        reference += f" ±{answer['uncertainty']:.1e}"
        if off > answer["uncertainty"] or any(true_error(values) > target for values in credited_values(report)):
            outcome = "FALSE"
    ranking = f"{answer['status']}, {len(answer['ranking'])} ranked {' '.join(answer['doubts'])}".strip()
    show(f"{case['name']} at {target:g}: {reference}, {max(off, 0):.1e} off", f"{outcome} ({ranking}), {seconds:.0f} s")
    return outcome


if __name__ == "__main__":
    path, names = Path(sys.argv[1]).absolute(), sys.argv[2:]
    cases = [case for case in json.loads(path.read_text()) if case["name"] in names or not names]
    outcomes = Counter(
        ask(path.parent, case, target)
        for case in cases
        for target in ([case["target"]] if "target" in case else TARGETS)
    )
    show("Questions decided", f"{outcomes['decided']} of {outcomes.total()}", "at least two thirds")
    show("Credited runs that truly miss, or error bars that do", str(outcomes["FALSE"]), "none")
