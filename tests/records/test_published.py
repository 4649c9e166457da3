import pytest

import runbench
from helpers import shared


def published():
    return runbench.load(shared("published"))


def test_published_steps_are_numbered_truly():
    records = {(r.model, r.engine): r for r in published() if len(r.steps) > 1}
    depth, hubbard = records["tfim", "monoprop"], records["hubbard", "monoprop"]
    assert ([step.step for step in depth.steps], depth.steps[0].wall_s) == (list(range(1, 29)), None)
    assert (hubbard.steps[0].step, hubbard.steps[0].terms, hubbard.time_s) == (1, 17, pytest.approx(37.63, abs=0.01))
