"""Engines whose errors and times follow formulas, on a simulated clock, so that a whole search takes milliseconds."""

import json
from unittest.mock import patch

import runbench
from fake_executor import FakeExecutor, FakeRun
from helpers import MIB, campaign, catalog
from runbench.engines.catalog import Catalog
from runbench.engines.spec import EngineSpec
from runbench.records.schema import Reference, Step
from runbench_drivers.engines import BUILT_IN

TRUTH = 0.5
STEPS = 6
START_UP_S = 0.1
POLL_S = 0.25


def by_threshold(point):
    """Just under 1e-3 at a threshold of 1e-5."""
    return 99.9 * point.atol


class SimulatedCatalog(Catalog):
    """Every built-in engine counts as installed. Any other name is an outside driver, that declares what `like` does.

    `like` gives a built-in engine's name for each, and `declared` any further declarations.
    """

    def __init__(self, like, declared):
        super().__init__()
        self.like, self.declared = like, declared

    def _look_up(self, spec):
        original = spec.name if spec.name in BUILT_IN else self.like.get(spec.name, "monoprop")
        changes = {"missing": None, "stamps": {}} | self.declared.get(spec.name, {})
        if spec.name != original:
            changes = {"name": spec.name, "title": None, "relative_cost": 1.0} | changes
        return [
            engine.model_copy(update=changes | {"spec": spec.model_copy(update={"variant": engine.variant})})
            for engine in catalog().variants(EngineSpec(name=original))
        ]


class SteppingRun(FakeRun):
    """Each wait takes it to the end of its step, or a short way into a long one, as far as the time limit."""

    def advance(self, executor):
        step, record = self.steps_to_come[0], self.record
        done_s = record.unfinished_s or 0.0
        seconds = min(step.wall_s - done_s, max(POLL_S, done_s / 8))
        executor.seconds += seconds
        record.unfinished_s = done_s + seconds
        if (record.time_s or 0) + done_s + seconds > record.timeout_s:
            self.stop("timeout", "too slow")
        elif step.peak_rss_bytes > record.memory_limit_bytes:
            self.stop("out_of_memory", "too large")
        elif seconds == step.wall_s - done_s:
            record.steps.append(self.steps_to_come.pop(0))
            record.unfinished_s = None
            if not self.steps_to_come:
                self.stop("ok", None)


class SimulatedEngines(FakeExecutor):
    """Each option but `speeds` is a function of the point. `error` is that of the last step, towards which it grows.

    `speeds` is by engine, and `noise` multiplies a run's time. `lost` is the share of the norm that a run loses.
    `edit` may change the steps that a run is about to take.
    """

    def __init__(
        self,
        error=by_threshold,
        speeds=None,
        exact=True,
        lost=lambda point: 0.0,
        noise=lambda point: 1.0,
        crashes=lambda point: False,
        edit=lambda point, steps: None,
        like=None,
        declared=None,
    ):
        super().__init__()
        self.error, self.speeds, self.exact, self.lost, self.noise = error, speeds or {}, exact, lost, noise
        self.crashes, self.edit, self.catalog = crashes, edit, SimulatedCatalog(like or {}, declared or {})
        self.seconds = 0.0
        self.on_start = lambda: None

    def now(self):
        return self.seconds

    def exact_reference(self, problem, solver, tolerance, limits, threads):
        self.references += 1
        return Reference(kind="exact", values=dict.fromkeys(range(1, problem.steps + 1), TRUTH)) if self.exact else None

    def start(self, planned, problem, draft, cores, observer):
        self.on_start()
        run = SteppingRun(draft, list(cores), 1, [run for run in self.runs if not run.finished])
        run.steps_to_come = self._steps(planned, problem.steps)
        draft.gate, draft.startup = "passed", {"import_s": START_UP_S}
        self.seconds += START_UP_S
        self.runs.append(run)
        if self.crashes(planned.point):
            run.stop("crashed", "as the test said")
        return run

    def _steps(self, planned, count):
        point = planned.point
        size = 1 / point.atol if point.atol else point.truncation or (point.bond_dimension or 1) ** 3 * 10
        seconds = 1e-5 * size * self.speeds.get(point.engine.name, 1) * self.noise(point)
        steps = []
        for number in range(1, count + 1):
            share = number / count
            terms = max(1, round(size * share)) if point.atol else None
            value = TRUTH + self.error(point) * share
            steps.append(Step(number, seconds / count, seconds / count, None, value, terms, None, 30 * MIB))
            steps[-1].peak_rss_bytes += 100 * (terms or 0)
        if planned.engine.witness and (point.atol or point.purpose):
            steps[-1].kept_norm = 1 - self.lost(point)
        self.edit(point, steps)
        if planned.engine.stepped or point.purpose == "replay":
            return steps
        steps[-1].wall_s = steps[-1].cpu_s = seconds
        return steps[-1:]

    def wait(self):
        for run in self.runs:
            if not run.finished:
                run.advance(self)

    def run(self, whole_campaign=None, **options):
        with patch("runbench.execution.local.Catalog", lambda **_: self.catalog), patch("os.fsync"):
            return super().run(whole_campaign, **options)

    def search(self, **options):
        """The JSON report of one `accuracy` command."""
        options = {"command": "accuracy", "engines": "monoprop", "sizes": 2, "steps": STEPS} | options
        return json.loads(runbench.report(self.run(campaign(**options)), "json"))

    def verdict(self, **options):
        """The one entry of that report's `accuracy`, with the Answer's sentence under `answer`."""
        report = self.search(**options)
        (verdict,) = report["accuracy"]
        return verdict | {"answer": report["answers"][0], "checks": report["checks"]}

    def records_of(self, engine):
        return [run.record for run in self.runs if run.record.engine == engine]

    def thresholds_of(self, engine):
        """In the order in which they were first run."""
        return list(dict.fromkeys(record.atol for record in self.records_of(engine)))


def credits(verdict, setting="atol"):
    return {series: run and run[setting] for series, run in verdict["cheapest"].items()}
