"""hubbard's cutoff bounds the modes that a string touches. Bounding the unpaired ones is another problem."""

import json
from pathlib import Path

import pytest

import runbench
from fake_executor import FakeExecutor
from helpers import campaign, made_up, run
from runbench.engines.abilities import Needs
from runbench.verification.correctness import Checker

HUBBARD = {"model": "hubbard", "sizes": 4, "steps": 8, "atol": 0}


@pytest.mark.parametrize(("cutoff", "terms", "value"), [(2, 29, 0.47143), (4, 1701, 0.44908)])
def test_monoprop_bounds_the_support_and_its_record_says_so(cutoff, terms, value):
    (record,) = run(engines="monoprop", cutoff=cutoff, **HUBBARD)
    assert (record.steps[-1].terms, record.steps[-1].value) == (terms, pytest.approx(value, abs=1e-5))
    assert (record.cutoff_kind, record.other_problem) == ("support", None)
    assert "support cutoff" in record.rule


def test_juliamp_is_unsupported_and_its_variant_is_marked_as_another_problem():
    plain, variant = runbench.plan(campaign(engines=["juliamp", "juliamp:unpaired"], **HUBBARD))
    assert (plain.refusal.status, "juliamp:unpaired" in plain.refusal.detail) == ("unsupported", True)
    assert variant.needs.cutoff_kind == "unpaired"


def bounding(declared, applied):
    Path(f"{declared}_{applied}.py").write_text(
        "from runbench_drivers.engines.monoprop import Monoprop\n"
        "class Other(Monoprop):\n"
        f"    name, cutoffs = 'other', ({declared!r},)\n"
        "    def build(self):\n"
        f"        self.settings = self.settings._replace(cutoff_kind={applied!r})\n"
        "        super().build()\n"
    )
    return f"{declared}_{applied}.py"


@pytest.mark.parametrize(
    ("declared", "applied"), [("unpaired", "support"), ("support", "length"), ("length", "support")]
)
def test_no_kind_of_cutoff_passes_for_another(declared, applied):
    (engine,) = runbench.engines(bounding(declared, applied))
    assert Checker().check(engine, Needs("majorana", cutoff_kind=declared)).status == "wrong"


def test_a_driver_that_bounds_unpaired_modes_is_shown_marked_and_never_wins():
    records = FakeExecutor().run(engines=[bounding("unpaired", "support"), "monoprop"], cutoff=2, **HUBBARD)
    records[0].steps[0].wall_s = 0.01
    report = runbench.report(records).decode()
    assert [record.cutoff_kind for record in records] == ["unpaired", "support"]
    assert "‡ other solves a different problem" in report
    assert "is quickest" not in report


def test_stored_records_get_the_true_name():
    def stored(engine):
        fields = json.loads(made_up(engine, model="hubbard", cutoff=10, rule="its rule; unpaired cutoff").line())
        fields |= {"rule": "its rule; unpaired cutoff"}
        return json.dumps(
            {name: value for name, value in fields.items() if name not in ("cutoff_kind", "other_problem")}
        )

    Path("old.jsonl").write_text(f"{stored('monoprop')}\n{stored('juliamp')}\n")
    monoprop, juliamp = runbench.load("old.jsonl")
    assert (monoprop.rule, monoprop.cutoff_kind, monoprop.other_problem) == (
        "its rule; support cutoff",
        "support",
        None,
    )
    assert (juliamp.cutoff_kind, bool(juliamp.other_problem)) == ("unpaired", True)
