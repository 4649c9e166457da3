"""Leaderboards, profiles and tables for papers: on the suite's results, and on 100 and 1,000 problems.

Usage: python benchmarks/suites.py
"""

import json
from functools import partial
from pathlib import Path

from commands import seconds
from timing import FOLDER, in_turns, runbench, show, wall

import runbench as api

SUITE = Path(__file__).parent.parent / "results/suite.jsonl"
REPORTS = {
    "a terminal's report": {"form": "table"},
    "LaTeX": {"form": "latex"},
    "a LaTeX fragment, engines as columns": {"form": "latex", "fragment": True, "engines_as_columns": True},
}


def with_problems(count):
    """The suite's smallest search, once for each of so many values of a parameter."""
    searches = {}
    for line in SUITE.read_text().splitlines():
        record = json.loads(line)
        searches.setdefault((record["model"], record["size"], record["requested_steps"]), []).append(record)
    smallest = min((records for records in searches.values() if records[0]["parameters"]), key=len)
    path = FOLDER / f"problems-{count}.jsonl"
    with path.open("w") as file:
        for number in range(count):
            for record in smallest:
                own = {"id": f"{record['id']}{number}", "parameters": record["parameters"] | {"dt": 1 + number}}
                print(json.dumps(record | own), file=file)
    return path


def as_command(path, form, **switches):
    flags = [f"--{name.replace('_', '-')}" for name in switches]
    return wall(runbench("report", path, "--format", form, *flags, "-o", "report"))


def through_api(path, **options):
    return seconds(lambda: api.report(api.load(path), **options))


def compare(what, measure, paths):
    suite, small, large = in_turns(3, *(partial(measure, path) for path in paths))
    show(what, f"{suite:.2f} s; {large:.1f} s / {small:.2f} s = {large / small:.1f}", "growth at most 12")


if __name__ == "__main__":
    paths = SUITE, with_problems(100), with_problems(1_000)
    for name, options in REPORTS.items():
        compare(f"{name}, as a command", partial(as_command, **options), paths)
        compare(f"{name}, through the API", partial(through_api, **options), paths)
    compare("plot profile, as a command", lambda path: wall(runbench("plot", "profile", path)), paths)
    compare("plot profile, through the API", lambda path: seconds(lambda: api.figure("profile", api.load(path))), paths)
