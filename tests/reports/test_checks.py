import pytest

import runbench
from helpers import made_up
from runbench.analysis.gathering import make_cells
from runbench.records.schema import Machine
from runbench.reports.checks import cross_checks


def checks_of(records):
    return list(map(str, cross_checks(make_cells(records))))


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (
            [made_up(), made_up("ppvm", value=0.503), made_up("qiskit", value=0.501)],
            "3.0e-03 at size 6×6 (monoprop against ppvm)",
        ),
        ([made_up(rule="r"), made_up("ppvm", rule="r", terms=770)], "claim the same rule"),
        ([made_up(threads=8)], "kept 1.0 of 8 busy"),
        ([made_up(threaded=False, threads_requested=56)], "Serial, though given several threads"),
        (
            [made_up(side=side, terms=terms) for side, terms in ((6, 9000), (8, 10_000), (10, 10_001), (12, 10_001))],
            "from 8×8 on",
        ),
        ([made_up(), made_up(seconds=2, repeat=1)], "Noisy timings"),
        ([made_up(machine=Machine(other_busy_cores=1.5))], "loaded with other work"),
        ([made_up(memory_exact=False)], "sampled, not exact"),
        ([made_up(operation="propagate"), made_up(operation="energy", value=0.6)], "Operations disagree"),
        ([made_up(), made_up("ppvm", machine=Machine(key="other"))], "different machines"),
    ],
)
def test_a_cross_check_says_what_it_saw(records, message):
    assert message in " ".join(checks_of(records))


def test_a_sound_ladder_raises_no_check():
    assert checks_of([made_up(side=side, terms=100 * side) for side in (4, 6, 8)]) == []


def test_engines_without_terms_raise_no_check_and_can_win():
    records = [made_up(side=side, terms=None, rule="r") for side in (4, 6, 8)]
    records += [made_up("ppvm", side, seconds=2, terms=100 * side, rule="r") for side in (4, 6, 8)]
    (check,) = checks_of(records)
    assert check.startswith("Largest disagreement")
    assert "monoprop is quickest" in runbench.report(records).decode()


@pytest.mark.parametrize("declared", [True, False])
def test_term_counts_are_held_only_to_a_declared_rule_whatever_its_wording(declared):
    rule = {"rule": "undeclared" if declared else "not stated", "rule_declared": declared}
    checks = checks_of([made_up(**rule), made_up("ppvm", terms=770, **rule)])
    assert ("claim the same rule" in " ".join(checks)) == declared
