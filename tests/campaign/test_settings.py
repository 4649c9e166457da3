import math
from pathlib import Path

import pytest

import runbench
from helpers import ROOT, shared


def from_file(text, name="campaign.toml", **flags):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [item.point for item in runbench.plan(runbench.read_campaign(name, **flags))]


CAMPAIGN = """
engines = ["monoprop", "qiskit"]
threads = { monoprop = 1 }
set = { dt = 0.1 }

[[sweep]]
sizes = [2, "3x2"]
memory-limit = "1G"

[[sweep]]
command = "depth"
sizes = 3
set = { hx = "pi/2" }
"""


def test_a_file_holds_several_sweeps_and_flags_go_on_top():
    plan = from_file(CAMPAIGN, steps=3, set=["j=2"])
    assert [(point.command, point.problem.size) for point in plan[::2]] == [
        ("scaling", "2x2"), ("scaling", "3x2"), ("depth", "3x3"),
    ]  # fmt: skip
    assert plan[-1].problem.parameters == {"hx": math.pi / 2, "hz": 1, "j": 2, "dt": 0.1}
    assert {(point.problem.steps, point.threads) for point in plan} == {(3, 1)}


def test_a_file_as_windows_saves_it_gives_the_same_points():
    untidy = CAMPAIGN.replace("engines", "  Engines").replace('"depth"', '" Depth "').replace("\n", " \r\n\r\n")
    assert from_file(untidy.encode("utf-8-sig")) == from_file(CAMPAIGN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stpes = 3", "unknown key 'stpes'; did you mean 'steps'"),
        ("[[sweep]]\nrepeat = 3", "did you mean 'repeats'"),
        ("[[sweep]]\njobs = 2", "above the first"),
        ("steps = true", "steps: expected a number"),
        ("\n\nsteps = ", "line 3|end of document"),
        ("steps = 3".encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_a_mistake_in_a_file_names_the_file_and_the_cause(text, message):
    with pytest.raises(runbench.BadInput, match=f"campaign.toml.*({message})"):
        from_file(text)


def test_the_reference_harnesss_observable_holds_only_for_depth_at_its_own_size():
    text = shared("published/settings.json").read_text()

    def problems(**flags):
        plan = from_file(text, "settings.json", engines="monoprop", **flags)
        assert {point.problem.steps for point in plan} == {28}
        return [(point.problem.size, point.problem.observable) for point in plan]

    assert problems(command="depth") == [("12x12", "Z20 Z21")]
    assert problems(command="depth", sizes=[6, 12]) == [("6x6", "Z20 Z21"), ("12x12", "Z20 Z21")]
    assert problems(command="depth", sizes=8) == [("8x8", "Z35 Z36")]
    assert problems(command="scaling")[3] == ("12x12", "Z77 Z78")


@pytest.mark.filterwarnings("ignore::runbench.errors.RunbenchWarning")
@pytest.mark.parametrize(
    "path", sorted(set((ROOT / "settings").glob("*.toml")) - {ROOT / "settings/cluster.toml"}), ids=str
)
def test_every_shipped_campaign_plans_by_name(path):
    assert runbench.plan(runbench.read_campaign(path.stem))
