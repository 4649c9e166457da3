"""Engines whose errors and times follow formulas, on a simulated clock, so that a whole search takes milliseconds."""

import json

import runbench
from fake_executor import FakeExecutor, FakeRun
from helpers import MIB, campaign
from runbench.records.schema import Reference, Step

TRUTH = 0.5
STEPS = 6
START_UP_S = 0.1


def by_threshold(point):
    """Just under 1e-3 at a threshold of 1e-5."""
    return 99.9 * point.atol


class SteppingRun(FakeRun):
    """A step for each wait, as far as the time limit."""

    def take_step(self, executor):
        step = self.steps_to_come.pop(0)
        executor.seconds += min(step.wall_s, self.record.timeout_s)
        if (self.record.time_s or 0) + step.wall_s > self.record.timeout_s:
            self.stop("timeout", "too slow")
            return
        self.record.steps.append(step)
        if not self.steps_to_come:
            self.stop("ok", None)


class SimulatedEngines(FakeExecutor):
    """`error` is a function of the point: that of the last step, towards which it grows. `speeds` is by engine."""

    def __init__(self, error=by_threshold, speeds=None, exact=True, lost=lambda point: 0.0, noise=lambda point: 1.0):
        super().__init__()
        self.error, self.speeds, self.exact, self.lost, self.noise = error, speeds or {}, exact, lost, noise
        self.seconds = 0.0

    def now(self):
        return self.seconds

    def exact_reference(self, problem, limits, threads):
        self.references += 1
        return Reference(kind="exact", values=dict.fromkeys(range(1, problem.steps + 1), TRUTH)) if self.exact else None

    def start(self, planned, problem, draft, cores, observer):
        point = planned.point
        size = 1 / point.atol if point.atol else (point.bond_dimension or 1) ** 3 * 10
        seconds = 1e-5 * size * self.speeds.get(point.engine.name, 1) * self.noise(point)
        steps = []
        for number in range(1, problem.steps + 1):
            share = number / problem.steps
            terms = round(size * share) if point.atol else None
            value = TRUTH + self.error(point) * share
            step_s = seconds / problem.steps
            steps.append(Step(number, step_s, step_s, None, value, terms, None, 30 * MIB + 100 * (terms or 0)))
        if point.engine.name == "monoprop" or (point.engine.name == "mps" and point.purpose):
            steps[-1].kept_norm = 1 - self.lost(point)
        if not planned.engine.stepped and point.purpose != "replay":
            steps = steps[-1:]
            steps[0].wall_s = steps[0].cpu_s = seconds
        run = SteppingRun(draft, list(cores), 1, [run for run in self.runs if not run.finished])
        run.steps_to_come = steps
        self.seconds += START_UP_S
        self.runs.append(run)
        return run

    def wait(self):
        for run in self.runs:
            if not run.finished:
                run.take_step(self)

    def search(self, **options):
        """The JSON report of one `accuracy` command."""
        options = {"command": "accuracy", "engines": "monoprop", "sizes": 4, "steps": STEPS} | options
        return json.loads(runbench.report(self.run(campaign(**options)), "json"))

    def records_of(self, engine):
        return [run.record for run in self.runs if run.record.engine == engine]
