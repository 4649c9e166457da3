"""An executor that starts no process, so that scheduling is tested in milliseconds."""

from dataclasses import dataclass

from helpers import campaign
from runbench.execution.executor import Observer
from runbench.execution.local import run_locally
from runbench.records.schema import Record, Reference, Step
from runbench.verification.correctness import Verdict


@dataclass
class FakeRun:
    record: Record
    cores: list
    waits_left: int
    beside: list  # the runs that were going when this one started

    @property
    def finished(self):
        return self.waits_left <= 0

    def stop(self, status, detail):
        self.waits_left, self.record.status, self.record.detail = 0, status, detail

    def result(self, signals):
        return self.record

    def forget(self):
        pass


class FakeExecutor:
    """`status` and `value` are functions of the point, and `checked` of the planned point."""

    def __init__(self, status=lambda point: "ok", value=lambda point: 0.5, checked=lambda planned: "ok"):
        self.status, self.value, self.checked = status, value, checked
        self.runs = []
        self.references = 0

    def check(self, planned):
        return Verdict(self.checked(planned), "as the test said")

    def now(self):
        return 0.0

    def exact_reference(self, problem, solver, tolerance, limits, threads):
        self.references += 1
        return Reference(kind="exact", values={problem.steps: 0.5})

    def start(self, planned, problem, draft, cores, observer):
        draft.status = self.status(planned.point)
        if draft.status == "ok":
            draft.steps = [Step(step=problem.steps, wall_s=1.0, value=self.value(planned.point))]
        self.runs.append(FakeRun(draft, list(cores), 2, [run for run in self.runs if not run.finished]))
        return self.runs[-1]

    def wait(self):
        for run in self.runs:
            run.waits_left -= 1

    def run(self, whole_campaign=None, **options):
        """The campaign's records. By default it has one sweep, of monoprop."""
        whole_campaign = whole_campaign or campaign(**{"engines": "monoprop", "steps": 2} | options)
        return run_locally(whole_campaign, None, Observer(), self)
